#include "tuner/measure/worker_process.hpp"

#include <fcntl.h>
#include <sys/socket.h>

#include <array>
#include <cstdint>
#include <fstream>
#include <sstream>
#include <utility>

#include "tuner/support/error.hpp"
#include "tuner/support/files.hpp"
#include "tuner/support/text.hpp"

namespace cltune {
namespace {

constexpr std::size_t kKeptOutputBytes = 2000;

/// The folder of the program or shared library that holds this code. Unlike dladdr(), the kernel's
/// map has a path that is absolute and free of links.
std::filesystem::path folder_of_this_code() {
  const auto address = reinterpret_cast<std::uintptr_t>(&folder_of_this_code);
  std::ifstream maps("/proc/self/maps");
  for (std::string line; std::getline(maps, line);) {
    std::istringstream fields(line);
    fields.imbue(std::locale::classic());
    std::uintptr_t start = 0;
    std::uintptr_t end = 0;
    char dash = 0;
    fields >> std::hex >> start >> dash >> end;
    const std::size_t path = line.find('/');
    if (start <= address && address < end && path != std::string::npos)
      return std::filesystem::path(line.substr(path)).parent_path();
  }
  return {};
}

std::string worker_program() {
  if (std::string chosen = environment_variable("CLTUNE_WORKER"); !chosen.empty()) return chosen;
  std::error_code ignored;
  const std::filesystem::path ours = folder_of_this_code();
  const auto hosts = std::filesystem::read_symlink("/proc/self/exe", ignored).parent_path();
  for (const auto& folder : {ours, ours / CLTUNE_LIBRARY_TO_PROGRAMS, hosts}) {
    const std::filesystem::path worker = folder / "cltune-worker";
    if (worker.is_absolute() && std::filesystem::exists(worker, ignored)) return worker;
  }
  return "cltune-worker";
}

}  // namespace

WorkerProcess::WorkerProcess(bool show_output, const std::vector<std::string>& environment) {
  std::array<int, 2> sockets{-1, -1};
  std::array<int, 2> pipe{-1, -1};
  const bool opened = ::socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, sockets.data()) == 0 &&
                      ::pipe2(pipe.data(), O_CLOEXEC) == 0;
  channel_ = std::make_unique<Channel>(Descriptor(sockets[0]));
  output_pipe_ = Descriptor(pipe[0]);
  const Descriptor their_socket(sockets[1]);
  const Descriptor their_pipe(pipe[1]);
  if (!opened) throw Error("cannot start a worker: {}", last_system_error());
  ::fcntl(output_pipe_.get(), F_SETFL, O_NONBLOCK);
  const bool shown = show_output || !environment_variable("CLTUNE_SHOW_WORKERS").empty();
  const int output = shown ? STDERR_FILENO : their_pipe.get();
  process_ = std::make_unique<ChildProcess>(
      ChildProcess::Options{.arguments = {worker_program(), std::to_string(::getpid())},
                            .descriptors = {{their_socket.get(), kWorkerDescriptor},
                                            {output, STDOUT_FILENO},
                                            {output, STDERR_FILENO}},
                            .environment = environment});
}

void WorkerProcess::read_output() {
  if (!output_pipe_) return;
  std::string block(1 << 16, '\0');
  const ssize_t count = ::read(output_pipe_.get(), block.data(), block.size());
  if (count == 0) output_pipe_ = Descriptor();
  if (count > 0) output_.append(block, 0, count);
  if (output_.size() > kKeptOutputBytes) output_.erase(0, output_.size() - kKeptOutputBytes);
}

std::string WorkerProcess::take_output() {
  read_output();
  return std::string(trim(std::exchange(output_, {})));
}

void WorkerProcess::watch(WaitList& list) {
  list.add(channel_->descriptor());
  list.add(output_pipe_.get(), [this] { read_output(); });
}

void WorkerProcess::wait(int milliseconds) {
  WaitList list{std::chrono::milliseconds(milliseconds)};
  watch(list);
  list.wait();
}

}  // namespace cltune

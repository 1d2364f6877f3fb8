#include "tuner/runtime/prebuilt.hpp"

#include <fcntl.h>

#include <algorithm>
#include <cctype>
#include <thread>

#include "tuner/runtime/profile_rules.hpp"
#include "tuner/runtime/runtime.hpp"
#include "tuner/support/child_process.hpp"
#include "tuner/support/descriptor.hpp"
#include "tuner/support/files.hpp"
#include "tuner/support/hash.hpp"
#include "tuner/support/shell.hpp"
#include "tuner/support/text.hpp"

namespace cltune {
namespace {

std::string folder_name_of(const Target& target) {
  std::string name;
  for (const char letter : to_lower(target.hardware_name() + " " + target.runtime)) {
    if (std::isalnum(static_cast<unsigned char>(letter)) != 0) {
      name += letter;
    } else if (!name.empty() && !name.ends_with('-')) {
      name += '-';
    }
  }
  if (name.ends_with('-')) name.pop_back();
  return name;
}

bool has_contents(const std::filesystem::path& path) {
  std::error_code failure;
  return std::filesystem::file_size(path, failure) > 0 && !failure;
}

std::string contents_or_nothing(const std::filesystem::path& path) {
  return has_contents(path) ? read_file(path) : "";
}

struct CompilerAnswer {
  ExitStatus status;
  std::string log;
  std::string binary;

  [[nodiscard]] bool has_failed() const { return status.code != 0 || status.signal != 0; }
};

CompilerAnswer run_compiler(const std::string& command, const Program& program,
                            const std::string& device_name) {
  const TemporaryFolder folder;
  write_file(folder / "program.cl", program.text());
  const Descriptor log(::open((folder / "log").c_str(), O_WRONLY | O_CREAT | O_CLOEXEC, 0600));
  ChildProcess compiler({.arguments = {"/bin/sh", "-c", command},
                         .descriptors = {{log.get(), 1}, {log.get(), 2}},
                         .environment = {"CLTUNE_SOURCE=" + (folder / "program.cl").string(),
                                         "CLTUNE_BINARY=" + (folder / "program.bin").string(),
                                         "CLTUNE_OPTIONS=" + std::string(trim(program.options)),
                                         "CLTUNE_DEVICE=" + device_name}});
  while (!compiler.poll()) std::this_thread::sleep_for(std::chrono::milliseconds(5));
  return {compiler.kill(), std::string(trim(contents_or_nothing(folder / "log"))),
          contents_or_nothing(folder / "program.bin")};
}

}  // namespace

PrebuiltProgram::PrebuiltProgram(const std::filesystem::path& binaries, const Target& target,
                                 const Program& program)
    : source_(binaries / folder_name_of(target) /
              (fingerprint(fmt::format("{}\n{}", trim(program.options), program.text())) + ".cl")) {
}

std::filesystem::path PrebuiltProgram::file(const char* extension) const {
  return std::filesystem::path(source_).replace_extension(extension);
}

Program PrebuiltProgram::program() const {
  return {.source = read_file(source_), .options = read_file(file(".options"))};
}

bool PrebuiltProgram::is_built() const {
  return has_contents(file(".bin"));
}

bool PrebuiltProgram::is_settled() const {
  return is_built() || has_contents(file(".failed"));
}

std::optional<std::string> PrebuiltProgram::find() const {
  if (std::string binary = contents_or_nothing(file(".bin")); !binary.empty()) return binary;
  const std::string log = contents_or_nothing(file(".failed"));
  if (!log.empty()) throw BuildError(log);
  return std::nullopt;
}

void PrebuiltProgram::write(const char* extension, const std::string& bytes) const {
  try {
    std::filesystem::create_directories(source_.parent_path());
    write_file(file(extension), bytes);
  } catch (const std::runtime_error& error) {
    throw MissingBinary("cannot add to the folder of binaries: {}", error.what());
  }
}

void PrebuiltProgram::request(const Program& program) const {
  // The source goes last, since whoever fills the folder looks for that.
  write(".options", std::string(trim(program.options)));
  write(".cl", program.text());
}

void PrebuiltProgram::keep(const std::string& binary) const {
  write(".bin", binary);
  std::error_code ignored;
  std::filesystem::remove(file(".failed"), ignored);
}

void PrebuiltProgram::keep_failure(const std::string& log) const {
  write(".failed", log);
}

std::vector<PrebuiltProgram> programs_in(const std::filesystem::path& folder) {
  namespace fs = std::filesystem;
  std::vector<PrebuiltProgram> programs;
  std::error_code failure;
  for (fs::recursive_directory_iterator file(fs::weakly_canonical(folder, failure), failure), end;
       !failure && file != end; file.increment(failure)) {
    if (file.depth() > 0) file.disable_recursion_pending();
    const PrebuiltProgram program(file->path());
    std::error_code ignored;
    if (file->path().extension() == ".cl" && fs::exists(program.file(".options"), ignored)) {
      programs.push_back(program);
    }
  }
  if (failure)
    throw InputError("cannot read the folder {}: {}", folder.string(), failure.message());
  std::ranges::sort(programs, {}, [](const PrebuiltProgram& one) { return one.file(".cl"); });
  return programs;
}

std::string compile_offline(const std::string& command, const Program& program,
                            const std::string& device_name) {
  CompilerAnswer answer = run_compiler(command, program, device_name);
  if (!answer.has_failed()) {
    if (!answer.binary.empty()) return std::move(answer.binary);
    throw MissingBinary("the offline compiler wrote nothing to $CLTUNE_BINARY\n{}", answer.log);
  }
  // Exit codes do not tell a bad program from a lost connection or a missing tool, and this does.
  const CompilerAnswer simplest = run_compiler(
      command, {.source = "kernel void nothing(global int* output) { *output = 0; }\n"},
      device_name);
  if (simplest.has_failed()) {
    throw MissingBinary("the offline compiler fails even on a trivial kernel: it {}\n{}",
                        simplest.status.describe(), simplest.log);
  }
  throw BuildError(answer.log.empty() ? "the offline compiler " + answer.status.describe()
                                      : answer.log);
}

bool builds_directly(const Device& device) {
  return device.target.has_compiler && device.target.imposed_profile.empty() &&
         device.binaries.empty() && device.offline_compiler.empty();
}

std::string obtain_binary(const Device& device, const Program& program,
                          const std::function<std::string()>& compile) {
  const Target& target = device.target;
  if (!device.can_get_programs()) {
    throw MissingBinary("{} has no compiler; give --offline-compiler or --binaries", target.name);
  }
  std::optional<PrebuiltProgram> entry;
  if (!device.binaries.empty()) {
    entry.emplace(device.binaries, target, program);
    if (auto binary = entry->find()) return std::move(*binary);
    entry->request(program);
    if (!target.has_compiler && device.offline_compiler.empty()) {
      throw MissingBinary(
          "{} has no compiler, and {} is not built yet\nbuild it with \"cltune compile {}\" on a "
          "machine that can, and repeat this command",
          target.name, entry->file(".cl").string(), shell_word(device.binaries));
    }
  }
  std::string binary;
  try {
    binary = device.offline_compiler.empty()
                 ? compile()
                 : compile_offline(device.offline_compiler, program, folder_name_of(target));
  } catch (const BuildError& error) {
    // The sweep stores this failure, and may be asked to retry it, so the folder does not.
    throw BuildError(explain_profile_failure(error.what()));
  }
  if (binary.empty()) throw MissingBinary("the driver of {} gives no binaries", target.name);
  if (entry) entry->keep(binary);
  return binary;
}

std::string explain_refused_binary(const Device& device, const Program& program,
                                   const std::string& cause) {
  std::string text = fmt::format("{} refuses a binary: {}", device.target.name, cause);
  if (!device.binaries.empty()) {
    text +=
        fmt::format("\nif {} is damaged or for another driver, remove it",
                    PrebuiltProgram(device.binaries, device.target, program).file(".bin").string());
  }
  if (!device.offline_compiler.empty()) text += "\nthe offline compiler must be for this driver";
  return text;
}

}  // namespace cltune

// A user's shell command, which prints one reading and is run again, or keeps printing.

#include <fcntl.h>
#include <poll.h>

#include <algorithm>
#include <array>
#include <thread>

#include "tuner/energy/meter_kinds.hpp"
#include "tuner/energy/meter_line.hpp"
#include "tuner/support/child_process.hpp"
#include "tuner/support/clock.hpp"
#include "tuner/support/descriptor.hpp"
#include "tuner/support/text.hpp"

namespace cltune {
namespace {

/// A child's output, of which we hold the end that never blocks.
struct OutputPipe {
  Descriptor ours;
  Descriptor theirs;

  OutputPipe() {
    std::array<int, 2> ends{-1, -1};
    if (::pipe2(ends.data(), O_CLOEXEC) != 0) {
      throw MeterError("cannot be started: {}", last_system_error());
    }
    ours = Descriptor(ends[0]);
    theirs = Descriptor(ends[1]);
    ::fcntl(ours.get(), F_SETFL, O_NONBLOCK);
  }

  [[nodiscard]] std::string take() const {
    std::string bytes(1 << 16, '\0');
    bytes.resize(std::max<ssize_t>(0, ::read(ours.get(), bytes.data(), bytes.size())));
    return bytes;
  }
};

/// One execution of the command. The messages of its errors are to follow "the command".
class CommandRun {
 public:
  CommandRun(const std::string& command, const std::vector<std::string>& environment,
             double timeout_s)
      : process_({.arguments = {"/bin/sh", "-c", command},
                  .descriptors = {{output_.theirs.get(), STDOUT_FILENO},
                                  {errors_.theirs.get(), STDERR_FILENO}},
                  .environment = environment}),
        timeout_s_(timeout_s) {}

  /// The newest reading since the last call, after waiting a moment for one.
  std::optional<MeterLine> next() {
    constexpr std::size_t kLongestLine = 1000;
    pollfd watched{output_.ours.get(), POLLIN, 0};
    ::poll(&watched, 1, 5);
    // Before reading, so that all is read of a command that has ended.
    const std::optional<ExitStatus> status = process_.poll();
    has_ended_ = status.has_value();
    pending_ += output_.take();
    complaint_ += errors_.take();
    if (complaint_.size() > kLongestLine) complaint_.erase(0, complaint_.size() - kLongestLine);
    if (status && (status->code != 0 || status->signal != 0)) fail(status->describe());

    const std::size_t line_end = pending_.find_last_of("\r\n") + 1;
    const bool takes_all = has_ended_ || pending_.size() - line_end > kLongestLine;
    std::string lines = pending_.substr(0, takes_all ? pending_.size() : line_end);
    pending_.erase(0, lines.size());
    std::ranges::replace(lines, '\r', '\n');
    std::optional<MeterLine> newest;
    for (const std::string& line : split(lines, '\n')) {
      if (line.empty()) continue;
      newest = parse_meter_line(line);
      ++readings_;
      last_heard_ = std::chrono::steady_clock::now();
    }
    if (has_ended_ && readings_ == 0) fail("exited without printing a reading");
    if (!has_ended_ && seconds_since(last_heard_) > timeout_s_) {
      fail(fmt::format("printed no reading for {:g} s; it must exit after one, or flush each line",
                       timeout_s_));
    }
    return newest;
  }

  [[nodiscard]] bool has_ended() const { return has_ended_; }
  [[nodiscard]] std::size_t readings() const { return readings_; }

 private:
  [[noreturn]] void fail(const std::string& what) const {
    const std::string_view said = trim(complaint_);
    if (said.empty()) throw MeterError(what);
    throw MeterError("{}: {}", what, said.substr(said.rfind('\n') + 1));
  }

  OutputPipe output_;
  OutputPipe errors_;
  ChildProcess process_;
  double timeout_s_;
  std::chrono::steady_clock::time_point last_heard_ = std::chrono::steady_clock::now();
  std::string pending_;
  std::string complaint_;
  std::size_t readings_ = 0;
  bool has_ended_ = false;
};

class CommandMeter final : public Meter {
 public:
  CommandMeter(const Device& device, std::string command, double timeout_s)
      : command_(std::move(command)),
        environment_{
            "CLTUNE_DEVICE_NAME=" + device.target.name, "CLTUNE_DEVICE_TYPE=" + device.target.type,
            "CLTUNE_DEVICE_PCI_ADDRESS=" + device.pci_address, "CLTUNE_DEVICE_UUID=" + device.uuid},
        timeout_s_(timeout_s) {
    try_once();
  }

  [[nodiscard]] std::string name() const override { return "command"; }
  /// Nothing tells what it is wired to.
  [[nodiscard]] bool is_shared() const override { return true; }

  /// A command that is run again may be asking a sensor that updates only once a second.
  [[nodiscard]] MeterTraits traits() const override {
    const bool counts_energy = counts_energy_.value_or(false);
    return {.counts_energy = counts_energy,
            .pause_s = 0.001,
            .patience_s = counts_energy ? timeout_s_ : 1.2};
  }

  [[nodiscard]] std::optional<Reading> read() override {
    if (run_ && run_->has_ended()) {
      // Starting processes without a break would be a load of its own.
      std::this_thread::sleep_for(std::chrono::milliseconds(10));
      release();
    }
    try {
      if (!run_) run_.emplace(command_, environment_, timeout_s_);
      const std::optional<MeterLine> line = run_->next();
      if (!line) return std::nullopt;
      if (counts_energy_.value_or(line->is_energy) != line->is_energy) {
        throw MeterError("printed both power and energy; it must keep to one");
      }
      counts_energy_ = line->is_energy;
      return Reading{.value = line->value, .is_fresh = run_->readings() > 1};
    } catch (const Error& error) {
      release();
      throw MeterError("the meter command `{}` {}", command_, error.what());
    }
  }

  void release() override { run_.reset(); }

 private:
  /// Waits for a reading, and a little for the exit that may follow it.
  void try_once() {
    while (!read()) {
    }
    const auto first = std::chrono::steady_clock::now();
    while (!run_->has_ended() && seconds_since(first) < 0.05) static_cast<void>(read());
    if (run_->has_ended() && run_->readings() > 1) {
      throw MeterError(
          "the meter command `{}` printed {} readings at once and exited; it must print only the "
          "device's, which CLTUNE_DEVICE_PCI_ADDRESS and CLTUNE_DEVICE_UUID identify",
          command_, run_->readings());
    }
    release();
  }

  std::string command_;
  std::vector<std::string> environment_;
  double timeout_s_;
  std::optional<bool> counts_energy_;
  std::optional<CommandRun> run_;
};

}  // namespace

std::unique_ptr<Meter> open_command_meter(const Device& device, const std::string& command,
                                          double timeout_s) {
  return std::make_unique<CommandMeter>(device, command, timeout_s);
}

}  // namespace cltune

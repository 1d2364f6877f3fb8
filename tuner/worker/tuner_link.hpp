#pragma once

#include <chrono>
#include <functional>
#include <optional>

#include "tuner/measure/channel.hpp"

namespace cltune {

/// The worker's side of the channel. Its reports tell the tuner which time-out applies, and whom
/// to blame if the worker dies.
class TunerLink {
 public:
  TunerLink() : channel_(Descriptor(kWorkerDescriptor)) {}

  /// Ends the process if the tuner is gone.
  [[nodiscard]] Json receive();
  void send_result(const Json& result, bool fit);

  /// The candidate that the next reports are about; empty for the reference and the harness.
  void work_on(std::optional<std::size_t> candidate) { candidate_ = candidate; }
  void report_building();
  void report_running();

  /// Runs the action to its end even if the tuner dies.
  static void without_interruption(const std::function<void()>& action);

  /// Returns once this worker alone may use the device, with the best time so far. The right
  /// lasts until the result is sent.
  std::optional<double> wait_for_device();

 private:
  void report(const char* phase);

  Channel channel_;
  std::optional<std::size_t> candidate_;
  bool has_device_ = false;
  std::optional<double> best_ms_;
  // The last report, if it was "running".
  std::optional<std::optional<std::size_t>> running_;
  std::chrono::steady_clock::time_point running_since_;
};

}  // namespace cltune

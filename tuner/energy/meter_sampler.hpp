#pragma once

#include <chrono>
#include <condition_variable>
#include <exception>
#include <mutex>
#include <thread>
#include <vector>

#include "tuner/energy/meter.hpp"
#include "tuner/energy/window.hpp"

namespace cltune {

/// Watches a meter from a thread of its own, and notes each update.
class MeterSampler {
 public:
  explicit MeterSampler(Meter& meter);
  ~MeterSampler();
  MeterSampler(const MeterSampler&) = delete;
  MeterSampler& operator=(const MeterSampler&) = delete;

  /// Since construction, like the times of the updates.
  [[nodiscard]] double seconds() const;

  /// Empty until the updates meet the demand. Throws the meter's error, if it has failed.
  [[nodiscard]] std::optional<PowerWindow> window(const WindowDemand& demand);

 private:
  void watch();
  void note(const Reading& reading, double now_s);
  [[nodiscard]] double pause_s() const;

  Meter& meter_;
  MeterTraits traits_;
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
  std::mutex mutex_;
  std::condition_variable stop_signal_;
  bool stopping_ = false;
  std::exception_ptr failure_;
  /// The last update, or before any the first reading, whose age is unknown.
  std::optional<MeterUpdate> last_;
  std::vector<MeterUpdate> updates_;
  std::thread thread_;
};

}  // namespace cltune

#include "tuner/energy/meter_sampler.hpp"

#include <algorithm>

#include "tuner/support/clock.hpp"

namespace cltune {

MeterSampler::MeterSampler(Meter& meter)
    : meter_(meter), traits_(meter.traits()), thread_([this] { watch(); }) {}

MeterSampler::~MeterSampler() {
  {
    const std::lock_guard lock(mutex_);
    stopping_ = true;
  }
  stop_signal_.notify_one();
  thread_.join();
  meter_.release();
}

double MeterSampler::seconds() const {
  return seconds_since(start_);
}

std::optional<PowerWindow> MeterSampler::window(const WindowDemand& demand) {
  const std::lock_guard lock(mutex_);
  if (failure_) std::rethrow_exception(failure_);
  return find_power_window(updates_, demand);
}

void MeterSampler::watch() {
  try {
    while (true) {
      const std::optional<Reading> reading = meter_.read();
      const double now_s = seconds();
      std::unique_lock lock(mutex_);
      if (reading) note(*reading, now_s);
      const std::chrono::duration<double> pause(pause_s());
      if (stop_signal_.wait_for(lock, pause, [this] { return stopping_; })) return;
    }
  } catch (...) {
    const std::lock_guard lock(mutex_);
    failure_ = std::current_exception();
  }
}

void MeterSampler::note(const Reading& reading, double now_s) {
  if (!last_) {
    last_ = {now_s, reading.value};
    return;
  }
  if (traits_.counts_energy && reading.value < last_->value) {
    throw MeterError("the energy counter of the meter \"{}\" went back from {:g} J to {:g} J",
                     meter_.name(), last_->value, reading.value);
  }
  const bool is_new = reading.value != last_->value || (reading.is_fresh && !traits_.counts_energy);
  if (!is_new && now_s - last_->seconds < traits_.patience_s) return;
  if (!is_new && !(traits_.counts_energy ? traits_.may_rest : traits_.may_repeat)) {
    throw MeterError("the meter \"{}\" did not move in {:g} s", meter_.name(), traits_.patience_s);
  }
  last_ = {now_s, reading.value, !is_new};
  updates_.push_back(*last_);
}

/// A hundredth of the meter's period places an update well enough. The upper limit is far below
/// the minutes that a counter takes to wrap around.
double MeterSampler::pause_s() const {
  const double period_s = seconds() / static_cast<double>(updates_.size() + 1);
  return std::max(traits_.pause_s, std::min(period_s / 100, 0.05));
}

}  // namespace cltune

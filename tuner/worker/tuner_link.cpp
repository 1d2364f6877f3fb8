#include "tuner/worker/tuner_link.hpp"

#include <sys/prctl.h>

#include <csignal>
#include <cstdlib>

#include "tuner/support/json.hpp"

namespace cltune {

Json TunerLink::receive() {
  while (true) {
    if (auto message = channel_.take()) return std::move(*message);
    if (!channel_.read(true)) std::_Exit(0);
  }
}

void TunerLink::send_result(const Json& result, bool fit) {
  has_device_ = false;
  running_.reset();
  channel_.send({{"result", result}, {"fit", fit}});
}

void TunerLink::report(const char* phase) {
  Json message{{"phase", phase}};
  if (candidate_) message["candidate"] = *candidate_;
  channel_.send(message);
  running_.reset();
}

void TunerLink::report_building() {
  report("building");
}

void TunerLink::report_running() {
  // Each report restarts the time-out, but also wakes the tuner.
  constexpr std::chrono::milliseconds kInterval{20};
  const auto now = std::chrono::steady_clock::now();
  if (running_.has_value() && *running_ == candidate_ && now - running_since_ < kInterval) return;
  report("running");
  running_.emplace(candidate_);
  running_since_ = now;
}

void TunerLink::without_interruption(const std::function<void()>& action) {
  const pid_t tuner = ::getppid();
  ::prctl(PR_SET_PDEATHSIG, 0);
  action();
  ::prctl(PR_SET_PDEATHSIG, SIGKILL);
  if (::getppid() != tuner) std::_Exit(0);
}

std::optional<double> TunerLink::wait_for_device() {
  if (!has_device_) {
    report("waiting");
    const Json best = receive().at("best_ms");
    best_ms_ = best.is_null() ? std::nullopt : std::optional(best.get<double>());
    has_device_ = true;
  }
  return best_ms_;
}

}  // namespace cltune

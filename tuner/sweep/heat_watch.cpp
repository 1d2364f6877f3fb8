#include "tuner/sweep/heat_watch.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <thread>
#include <utility>

#include "tuner/support/clock.hpp"
#include "tuner/support/text.hpp"
#include "tuner/support/turns.hpp"

namespace cltune {
namespace {

constexpr double kAlarmingSlowdown = 1.2;
constexpr double kHarmlessSlowdown = 1.1;
constexpr std::size_t kReferenceRepeats = 3;
constexpr std::chrono::milliseconds kHeatTick{50};

/// Noise only adds time, whereas a throttled device has no fast run.
std::optional<double> fastest_run_ms(const Outcome& outcome) {
  const std::optional<double> time_ms = outcome.time_ms();
  return time_ms ? outcome.find("run", "fastest_ms").value_or(*time_ms) : time_ms;
}

}  // namespace

HeatWatch::Settings HeatWatch::Settings::of(const Target& target, const SweepOptions& options,
                                            const Pacer& pacer) {
  if (target.emulated) return {};
  // A board without a fan heats up in seconds, and takes a minute or two to cool.
  Settings settings = target.embedded ? Settings{3, 120} : Settings{10, 10};
  if (options.heat_check_s) settings = {*options.heat_check_s, 120};
  settings.longest_pause_s =
      std::min(settings.longest_pause_s, pacer.case_share_s().value_or(HUGE_VAL) / 5);
  return settings;
}

HeatWatch::HeatWatch(Settings settings, Evaluator& evaluator, Pacer& pacer)
    : settings_(settings), evaluator_(evaluator), pacer_(pacer) {}

void HeatWatch::check(bool is_last) {
  const bool is_due = settings_.interval_s > 0 && !in_doubt_.empty() &&
                      seconds_since(checked_at_) > settings_.interval_s / (is_last ? 3 : 1);
  if (!is_due || !reference_ || is_checking_ || is_alarmed_ || evaluator_.free_slots() == 0) return;
  evaluator_.submit(*reference_);
  is_checking_ = true;
}

bool HeatWatch::takes(const Evaluation& done) {
  if (is_checking_ && done.config == reference_) {
    is_checking_ = false;
    checked_at_ = std::chrono::steady_clock::now();
    const std::optional<double> time_ms = fastest_run_ms(done.outcome);
    is_alarmed_ = time_ms > kAlarmingSlowdown * usual_ms_;
    if (time_ms && !is_alarmed_) in_doubt_.clear();
    return true;
  }
  if (const std::optional<double> time_ms = done.outcome.time_ms(); time_ms && !reference_) {
    reference_ = done.config;
    usual_ms_ = *time_ms;
    checked_at_ = std::chrono::steady_clock::now();
  } else if (settings_.interval_s > 0 && (time_ms || done.outcome.status == Status::timed_out)) {
    in_doubt_.push_back(done);
  }
  return false;
}

std::vector<Evaluation> HeatWatch::evaluate(const std::vector<Config>& configs) {
  std::vector<Evaluation> evaluated;
  for (auto next = configs.begin(); next != configs.end() || evaluator_.pending() > 0;) {
    for (; next != configs.end() && evaluator_.free_slots() > 0; ++next) evaluator_.submit(*next);
    pacer_.tick("timing again");
    for (Evaluation& done : evaluator_.poll(kHeatTick)) evaluated.push_back(std::move(done));
  }
  return evaluated;
}

double HeatWatch::slowdown() {
  double least = HUGE_VAL;
  for (std::size_t i = 0; i < kReferenceRepeats && least > kHarmlessSlowdown; ++i) {
    // A reference that fails says nothing of heat.
    const Outcome outcome = evaluate({reference_.value()}).at(0).outcome;
    least = std::min(least, fastest_run_ms(outcome).value_or(usual_ms_) / usual_ms_);
  }
  return least;
}

void HeatWatch::pause(double seconds) {
  for (const auto start = std::chrono::steady_clock::now(); seconds_since(start) < seconds;) {
    pacer_.tick("cooling down");
    // With nothing pending, this only lets other devices go on.
    (void)evaluator_.poll({});
    while_others_run([&] {
      using Seconds = std::chrono::duration<double>;
      std::this_thread::sleep_for(std::min<Seconds>(kHeatTick, Seconds(seconds)));
    });
  }
}

std::vector<Evaluation> HeatWatch::cool_down() {
  is_alarmed_ = false;
  std::map<Config, std::optional<double>> doubted_ms;
  std::vector<Config> doubted;
  for (const Evaluation& trial : std::exchange(in_doubt_, {})) {
    doubted_ms[doubted.emplace_back(trial.config)] = trial.outcome.time_ms();
  }
  const double at_first = slowdown();
  if (at_first <= kAlarmingSlowdown) return {};

  double now = at_first;
  double paused_s = 0;
  while (now > kHarmlessSlowdown && paused_s < settings_.longest_pause_s) {
    // Each look heats the device, so they become rarer.
    const double seconds = std::min(std::max(paused_s, settings_.interval_s / 3),
                                    settings_.longest_pause_s - paused_s);
    pause(seconds);
    paused_s += seconds;
    now = slowdown();
  }
  const std::string finding = fmt::format(
      "a reference run took {:.2f} times as long as before, as on a device that is hot or busy",
      at_first);
  checked_at_ = std::chrono::steady_clock::now();
  if (now > kAlarmingSlowdown) {
    pacer_.note(fmt::format(
        "{}, and a pause of {:.2g} s did not help\ntrials from here on look slower than earlier "
        "ones; cool the device, and sweep again with --fresh",
        finding, paused_s));
    usual_ms_ *= now;
    return {};
  }
  pacer_.note(fmt::format("{}; paused for {:.2g} s, and timing {} again", finding, paused_s,
                          count_of(doubted.size(), "trial")));
  std::vector<Evaluation> again = evaluate(doubted);
  // These may have heated the device again, so the lesser time stands.
  std::erase_if(again, [&](const Evaluation& done) {
    const std::optional<double> time_ms = done.outcome.time_ms();
    return !time_ms || *time_ms >= doubted_ms.at(done.config).value_or(HUGE_VAL);
  });
  // What follows may be the confirmation, which should not start hot.
  pause(paused_s);
  checked_at_ = std::chrono::steady_clock::now();
  return again;
}

}  // namespace cltune

#include "tuner/sweep/pacer.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "tuner/support/clock.hpp"
#include "tuner/support/error.hpp"
#include "tuner/support/files.hpp"
#include "tuner/support/text.hpp"

namespace cltune {
namespace {

double confirmation_limit_s() {
  constexpr double kDefaultSeconds = 5;
  const std::string text = environment_variable("CLTUNE_CONFIRM_MS");
  if (text.empty()) return kDefaultSeconds;
  const std::int64_t milliseconds = parse_integer(text).value_or(-1);
  if (milliseconds < 0 || milliseconds > 5000) {
    throw InputError("CLTUNE_CONFIRM_MS takes 0 to 5000; it is \"{}\"", text);
  }
  return static_cast<double>(milliseconds) / 1000;
}

}  // namespace

Pacer::Pacer(const SweepOptions& options, SweepObserver& observer, std::size_t case_count)
    : options_(options), observer_(observer), progress_{.case_count = case_count} {
  // A bad value is refused before the search, not after it.
  confirmation_limit_s();
}

double Pacer::elapsed_s() const {
  return seconds_since(start_);
}

void Pacer::start_case(const Space& space) {
  const auto cases_left = static_cast<double>(progress_.case_count - progress_.case_number);
  progress_ = {
      .subject = fmt::format("{} on {}", describe_values(space.the_case()), space.target().name),
      .case_number = progress_.case_number + 1,
      .case_count = progress_.case_count};
  case_start_s_ = elapsed_s();
  held_back_ = 0;
  if (options_.time_budget_s) {
    case_share_s_ = std::max(0.0, *options_.time_budget_s - case_start_s_) / cases_left;
  }
}

void Pacer::start_step(const std::string& subject) {
  progress_ = {.subject = subject};
  trials_run_ = 0;
  probing_s_ = elapsed_s();
}

bool Pacer::is_sweep_time_up() const {
  return options_.time_budget_s && elapsed_s() > *options_.time_budget_s;
}

void Pacer::plan_trials(std::optional<std::size_t> planned) {
  progress_.trials_planned = planned;
}

void Pacer::count_trial(std::optional<double> time_ms, bool reused) {
  ++progress_.trials_done;
  if (!reused) ++trials_run_;
  if (time_ms) progress_.best_ms = std::min(progress_.best_ms.value_or(*time_ms), *time_ms);
}

void Pacer::estimate_remainder() {
  if (options_.time_budget_s) {
    progress_.fraction_done = std::min(1.0, elapsed_s() / *options_.time_budget_s);
    progress_.seconds_left = std::max(0.0, *options_.time_budget_s - elapsed_s());
    return;
  }
  const auto planned =
      static_cast<double>(std::max<std::size_t>(1, progress_.trials_planned.value_or(1)));
  const double cases_done =
      static_cast<double>(std::max<std::size_t>(progress_.case_number, 1) - 1) +
      std::min(1.0, static_cast<double>(progress_.trials_done) / planned);
  const auto cases = static_cast<double>(std::max<std::size_t>(progress_.case_count, 1));
  progress_.fraction_done = cases_done / cases;
  constexpr std::size_t kTrialsForAGuess = 4;
  if (trials_run_ >= kTrialsForAGuess && progress_.trials_planned) {
    progress_.seconds_left = (cases - cases_done) * planned * (elapsed_s() - probing_s_) /
                             static_cast<double>(trials_run_);
  }
}

void Pacer::tick(const std::string& activity) {
  if (options_.stop != nullptr && *options_.stop) throw Interrupted();
  if (progress_.activity == "probing") probing_s_ += elapsed_s() - last_tick_s_;
  last_tick_s_ = elapsed_s();
  progress_.activity = activity;
  estimate_remainder();
  observer_.on_progress(progress_);
}

double Pacer::confirmation_allowance_s() const {
  constexpr double kUsualSeconds = 1;
  return std::min(kUsualSeconds, longest_confirmation_s());
}

double Pacer::longest_confirmation_s() const {
  const double limit_s = confirmation_limit_s();
  return case_share_s_ ? std::min(limit_s, 0.1 * *case_share_s_) : limit_s;
}

bool Pacer::is_search_time_up() const {
  // A confirmation also builds and verifies, which takes about as long again as its timing.
  return case_share_s_ && elapsed_s() - case_start_s_ >
                              *case_share_s_ * (1 - held_back_) - 2 * confirmation_allowance_s();
}

}  // namespace cltune

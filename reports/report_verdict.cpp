#include "reports/report_verdict.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "reports/report_energy.hpp"
#include "reports/report_words.hpp"
#include "tuner/support/json.hpp"

namespace cltune::reporting {
namespace {

std::optional<Score> score_of(const Contender& contender, Measure measure) {
  const Result& result = contender.result();
  if (measure == Measure::energy) return energy_score(*contender.entry);
  Score score = time_score(result);
  if (measure == Measure::measured_only && score.source != Source::measured) return std::nullopt;
  if (measure == Measure::with_transfers) {
    if (!result.transfer_ms) return std::nullopt;
    score.value += *result.transfer_ms;
    score.low += contender.least_transfer_ms;
    score.high += contender.most_transfer_ms;
  }
  return score;
}

std::string lead_in_words(const Verdict& verdict) {
  const bool is_energy = verdict.measure == Measure::energy;
  const char* unit = is_energy ? "mJ" : "ms";
  std::vector<double> values;
  values.reserve(verdict.leaders.size());
  for (const Score& leader : verdict.leaders) values.push_back(leader.value);
  const std::string amount = figure_range(values) + " " + unit;
  const std::string names = verdict.leader_names();
  if (!verdict.is_contested()) {
    return fmt::format("{} takes {}, with nothing to compare it with", names, amount);
  }
  std::string text =
      values.size() > 1
          ? fmt::format("{} tie at {}", names, amount)
          : fmt::format("{} is {} at {}", names, is_energy ? "the most frugal" : "fastest", amount);
  if (!verdict.runner_up) return text;
  const std::string factor = figure(verdict.factor().value());
  const std::string next = verdict.runner_up->name();
  if (is_energy) return text + fmt::format("; {} takes {} times the energy", next, factor);
  return text +
         fmt::format(", {}{} times as fast as {}", values.size() > 1 ? "up to " : "", factor, next);
}

}  // namespace

std::string Score::name() const {
  if (source != Source::measured) return fmt::format("{} ({})", contender->label, name_of(source));
  return contender->label + (contender->result().time_low_ms ? "" : " (unconfirmed)");
}

std::optional<double> Verdict::factor() const {
  return runner_up ? std::optional(runner_up->value / leaders.front().value) : std::nullopt;
}

Source Verdict::source() const {
  return std::min(std::ranges::min(leaders, {}, &Score::source).source,
                  runner_up ? runner_up->source : Source::measured);
}

std::vector<std::size_t> Verdict::leading_devices() const {
  std::vector<std::size_t> devices;
  devices.reserve(leaders.size());
  for (const Score& leader : leaders) devices.push_back(leader.contender->device);
  return devices;
}

std::string Verdict::leader_names() const {
  std::vector<std::string> names;
  names.reserve(leaders.size());
  for (const Score& leader : leaders) names.push_back(leader.name());
  return listed(names);
}

std::string Verdict::text() const {
  const char* opening = measure == Measure::with_transfers  ? "With transfers, "
                        : measure == Measure::measured_only ? "Among measured results, "
                                                            : "";
  std::string sentences = opening + lead_in_words(*this) + ".";
  if (source() != Source::measured) {
    sentences += fmt::format(" This rests on a {} figure.", name_of(source()));
  }
  if (measure == Measure::energy) {
    std::vector<const Contender*> named;
    named.reserve(leaders.size() + 1);
    for (const Score& leader : leaders) named.push_back(leader.contender);
    if (runner_up) named.push_back(runner_up->contender);
    sentences += " " + describe_energy_winners(named);
  }
  if (!unknown.empty() && measure != Measure::measured_only) {
    sentences +=
        fmt::format(" {} not known for {}.",
                    measure == Measure::energy ? "Energy is" : "Transfers are", listed(unknown));
  }
  return sentences;
}

Score time_score(const Result& result) {
  const double time = result.time_ms.value();
  return {nullptr, time, std::min(time, result.time_low_ms.value_or(time)),
          std::max(time, result.time_high_ms.value_or(time)), result.source};
}

std::optional<Verdict> judge(const Row& row, Measure measure) {
  Verdict verdict{measure};
  std::vector<Score> scores;
  for (const Contender& contender : row.contenders) {
    if (const std::optional<Score> score = score_of(contender, measure)) {
      scores.emplace_back(*score).contender = &contender;
    } else {
      verdict.unknown.push_back(contender.label);
    }
  }
  if (scores.empty()) return std::nullopt;
  std::ranges::stable_sort(scores, {}, &Score::value);
  // Not the best's own bound: a model's wide range would tie it with one that a third has beaten.
  const double bar = std::ranges::min(scores, {}, &Score::high).high;
  for (const Score& score : scores) {
    if (score.low <= bar) {
      verdict.leaders.push_back(score);
    } else if (!verdict.runner_up) {
      verdict.runner_up = score;
    }
  }
  return verdict;
}

Json verdict_json(const std::optional<Verdict>& verdict) {
  if (!verdict) return nullptr;
  return {{"leaders", verdict->leading_devices()},
          {"runner_up", verdict->runner_up ? Json(verdict->runner_up->contender->device) : Json()},
          {"factor", json_or_null(verdict->factor())},
          {"source", name_of(verdict->source())},
          {"text", verdict->text()}};
}

}  // namespace cltune::reporting

#include "reports/report_summary.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "reports/report_verdict.hpp"
#include "reports/report_words.hpp"
#include "tuner/support/text.hpp"

namespace cltune::reporting {
namespace {

/// By row, leaving out the rows in which nobody has a rival.
using Contests = std::map<std::size_t, Verdict>;

Contests contests_of(const Comparison& comparison, Measure measure) {
  Contests contests;
  for (std::size_t i = 0; i < comparison.rows.size(); ++i) {
    const std::optional<Verdict> verdict = judge(comparison.rows[i], measure);
    if (verdict && verdict->is_contested()) contests[i] = *verdict;
  }
  return contests;
}

std::set<std::size_t> lead_of(const Verdict& verdict) {
  const std::vector<std::size_t> devices = verdict.leading_devices();
  return {devices.begin(), devices.end()};
}

std::string place_in_words(const Comparison& comparison, const std::vector<std::size_t>& rows) {
  if (comparison.axis.empty()) return "";
  if (rows.size() > 2 && rows.size() == comparison.rows.size()) {
    return fmt::format(
        " at all {} {} shown ({} to {})", rows.size(),
        comparison.axis == "filter" ? "filter sizes" : "values of " + comparison.axis,
        comparison.rows.front().x, comparison.rows.back().x);
  }
  return " at " + (comparison.axis == "filter" ? "" : comparison.axis + " ") +
         describe_rows(comparison, rows);
}

/// The rows all have the same leaders.
std::string reign_in_words(const Comparison& comparison, const Contests& contests,
                           const std::vector<std::size_t>& rows) {
  const Verdict* weakest = &contests.at(rows.front());
  std::vector<double> factors;
  std::set<std::string> rivals;
  for (const std::size_t row : rows) {
    const Verdict& verdict = contests.at(row);
    if (verdict.source() < weakest->source()) weakest = &verdict;
    if (!verdict.runner_up) continue;
    factors.push_back(verdict.factor().value());
    rivals.insert(verdict.runner_up->name());
  }
  const std::string names = weakest->leader_names();
  const std::string place = place_in_words(comparison, rows);
  if (weakest->leaders.size() > 1) return names + " tie" + place;
  const std::string rival =
      rivals.size() <= 2 ? join({rivals.begin(), rivals.end()}, " or ") : "the runner-up";
  if (weakest->measure == Measure::energy) {
    return fmt::format("{} is the most frugal{}, where {} takes {} times the energy", names, place,
                       rival, figure_range(factors));
  }
  return fmt::format("{} is fastest{}, {} times as fast as {}", names, place, figure_range(factors),
                     rival);
}

std::string contests_in_words(const Comparison& comparison, const Contests& contests) {
  constexpr std::size_t kMostReigns = 4;
  std::map<std::set<std::size_t>, std::vector<std::size_t>> rows_by_lead;
  for (const auto& [row, verdict] : contests) rows_by_lead[lead_of(verdict)].push_back(row);
  std::vector<std::vector<std::size_t>> reigns;
  reigns.reserve(rows_by_lead.size());
  for (const auto& [lead, rows] : rows_by_lead) reigns.push_back(rows);
  std::ranges::sort(reigns, {},
                    [](const auto& rows) { return std::pair(-std::ssize(rows), rows[0]); });
  std::vector<std::string> clauses;
  std::size_t others = 0;
  for (const std::vector<std::size_t>& rows : reigns) {
    if (clauses.size() < kMostReigns) {
      clauses.push_back(reign_in_words(comparison, contests, rows));
    } else {
      others += rows.size();
    }
  }
  if (others > 0) clauses.push_back("others lead in " + count_of(others, "case"));
  return join(clauses, "; ") + ".";
}

std::string lone_results_in_words(const Comparison& comparison) {
  std::set<std::size_t> devices;
  std::vector<double> times;
  std::vector<double> speed_ups;
  std::vector<std::size_t> rows;
  Score weakest = judge(comparison.rows.front(), Measure::kernel).value().leaders.front();
  for (const Row& row : comparison.rows) {
    const Score score = judge(row, Measure::kernel).value().leaders.front();
    if (score.source < weakest.source) weakest = score;
    devices.insert(score.contender->device);
    rows.push_back(times.size());
    times.push_back(score.value);
    if (const auto baseline = score.contender->result().baseline_ms) {
      speed_ups.push_back(*baseline / score.value);
    }
  }
  if (devices.size() > 1) return "No case was swept on two devices, so there is nothing to rank.";
  return fmt::format(
      "Only {} has results: it takes {} ms{}{}. Sweep another device to compare.", weakest.name(),
      figure_range(times),
      comparison.axis.empty()
          ? ""
          : fmt::format(" at {} {}", comparison.axis, describe_rows(comparison, rows)),
      speed_ups.empty() ? "" : ", " + figure_range(speed_ups) + " times as fast as its baseline");
}

/// A sentence to append; empty if all verdicts are measured.
std::string reliance_in_words(const Contests& contests) {
  Source source = Source::measured;
  bool is_lead_measured = true;
  for (const auto& [row, verdict] : contests) {
    source = std::min(source, verdict.source());
    for (const Score& leader : verdict.leaders)
      is_lead_measured &= leader.source == Source::measured;
  }
  if (source == Source::measured) return "";
  return fmt::format(" {} rests on {} figures.", is_lead_measured ? "The margin" : "This",
                     name_of(source));
}

bool takes_part(const Row& row, const Score& score) {
  return std::ranges::count(row.contenders, score.contender->device, &Contender::device) > 0;
}

}  // namespace

std::vector<std::string> answers_of(const Comparison& comparison) {
  const Contests kernel = contests_of(comparison, Measure::kernel);
  if (kernel.empty()) return {lone_results_in_words(comparison)};
  std::vector<std::string> answers{contests_in_words(comparison, kernel)};
  if (const std::string reliance = reliance_in_words(kernel); !reliance.empty()) {
    answers[0] += reliance;
    const Contests measured = contests_of(comparison, Measure::measured_only);
    answers.push_back(measured.empty()
                          ? "No two devices were measured in the same case."
                          : "Among measured results, " + contests_in_words(comparison, measured));
  }
  for (const Measure measure : {Measure::with_transfers, Measure::energy}) {
    const Contests contests = contests_of(comparison, measure);
    if (contests.empty()) continue;
    answers.push_back((measure == Measure::energy ? "" : "With transfers, ") +
                      contests_in_words(comparison, contests) + reliance_in_words(contests));
  }
  return answers;
}

std::vector<std::string> handovers_of(const Comparison& comparison) {
  constexpr std::size_t kMostHandovers = 8;
  const auto holder = [](const Verdict& verdict) {
    return (verdict.leaders.size() > 1 ? "a tie of " : "") + verdict.leader_names();
  };
  const Contests contests = contests_of(comparison, Measure::kernel);
  std::vector<std::string> sentences;
  for (auto later = contests.begin(); later != contests.end(); ++later) {
    if (later == contests.begin()) continue;
    const auto& [from_row, from] = *std::prev(later);
    const auto& [to_row, to] = *later;
    if (lead_of(from) == lead_of(to)) continue;
    std::string sentence =
        fmt::format("Between {} and {} the lead passes from {} to {}", comparison.rows[from_row].x,
                    comparison.rows[to_row].x, holder(from), holder(to));
    for (const auto& [verdict, other] : {std::pair(&from, to_row), std::pair(&to, from_row)}) {
      const Score& leader = verdict->leaders.front();
      if (takes_part(comparison.rows[other], leader)) continue;
      sentence += fmt::format("; {} has no result at {}", leader.contender->label,
                              comparison.rows[other].x);
    }
    sentences.push_back(sentence + ".");
  }
  if (const std::size_t count = sentences.size(); count > kMostHandovers) {
    sentences.resize(kMostHandovers - 1);
    sentences.push_back(fmt::format("It changes hands {} more times.", count - sentences.size()));
  }
  return sentences;
}

}  // namespace cltune::reporting

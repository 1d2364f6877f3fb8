#include "reports/report_trials.hpp"

#include <algorithm>
#include <cmath>
#include <set>

#include "reports/report_importance.hpp"
#include "reports/report_words.hpp"
#include "tuner/support/json.hpp"
#include "tuner/support/text.hpp"

namespace cltune::reporting {
namespace {

/// A trial that has a time.
struct Step {
  std::int64_t id = 0;
  /// From 1, among all of the search's trials.
  std::size_t number = 0;
  double time_ms = 0;
  Source source = Source::measured;
  /// An FPGA design's largest share of a resource.
  double area = 0;
};

/// Up to `most` at even steps, with the first and the last.
template <typename Item>
std::vector<Item> thinned(const std::vector<Item>& items, std::size_t most) {
  if (items.size() <= most) return items;
  std::vector<Item> kept;
  kept.reserve(most);
  for (std::size_t i = 0; i < most; ++i) {
    kept.push_back(items[i * (items.size() - 1) / std::max<std::size_t>(most - 1, 1)]);
  }
  return kept;
}

/// Without those that were run afterwards, only as other devices' winners.
std::vector<const TrialScan::Mark*> search_trials(const Result& result, const TrialScan& scan) {
  std::set<std::int64_t> guests;
  for (const TrialScan::Guest& guest : scan.guests) guests.insert(guest.id);
  std::vector<const TrialScan::Mark*> marks;
  marks.reserve(scan.trials.size());
  for (const TrialScan::Mark& mark : scan.trials) {
    if (!guests.contains(mark.id) || mark.moment <= moment_of(result.created_at))
      marks.push_back(&mark);
  }
  return marks;
}

/// A compiler's first error without its temporary file, or else the message without its numbers.
std::string failure_cause(const Outcome& outcome) {
  constexpr std::size_t kLongestCause = 120;
  const std::vector<std::string> lines = split(trim(outcome.message), '\n');
  const auto error = std::ranges::find_if(
      lines, [](const std::string& line) { return contains_ignoring_case(line, "error"); });
  std::string line = error != lines.end() ? *error : lines.empty() ? "" : lines.front();
  if (const std::size_t file = line.find(".cl:"); file != std::string::npos) {
    line.erase(0, line.find_first_not_of("0123456789: ", file + 3));
  }
  if (outcome.status != Status::wrong) return shortened(line, kLongestCause);
  std::string cause;
  for (std::size_t at = 0; at < line.size();) {
    const bool is_number = std::isdigit(static_cast<unsigned char>(line[at])) != 0;
    if (is_number && cause.ends_with('-')) cause.pop_back();
    cause += is_number ? 'N' : line[at];
    at = is_number ? line.find_first_not_of("0123456789.e+-", at) : at + 1;
  }
  return shortened(cause, kLongestCause);
}

/// Takes each figure from the last stage that gave one.
Step design_step(const Trial& trial, const FpgaSummary& winner, std::size_t number) {
  Step step{trial.id, number};
  std::map<std::string, double> shares;
  for (const std::string_view stage : {"model", "estimate", "compile", "run"}) {
    for (const Observation& item : trial.outcome.observations) {
      if (item.stage != stage) continue;
      if (item.metric == "time_ms") step = {trial.id, number, item.value, item.source};
      const auto share = winner.shares.find(item.metric);
      const auto amount = winner.figures.find(item.metric);
      if (share != winner.shares.end() && amount != winner.figures.end() && amount->second > 0) {
        shares[item.metric] = item.value * share->second / amount->second;
      }
    }
  }
  for (const auto& [resource, share] : shares) step.area = std::max(step.area, share);
  return step;
}

Json progress_of(const std::vector<Step>& steps, std::size_t last_number) {
  constexpr std::size_t kMostRecords = 40;
  std::vector<std::pair<std::size_t, double>> records;
  for (const Step& step : steps) {
    if (!records.empty() && step.time_ms >= records.back().second) continue;
    records.emplace_back(step.number, step.time_ms);
  }
  records = thinned(records, kMostRecords);
  const auto [number, best_ms] = records.back();
  if (number < last_number) records.emplace_back(last_number, best_ms);
  return records;
}

Json spread_of(const std::vector<Step>& steps, const Counts& counts) {
  constexpr double kMostBins = 24;
  const auto [fastest, slowest] = std::ranges::minmax(steps, {}, &Step::time_ms);
  const double least = fastest.time_ms;
  const double span = std::max(std::log(slowest.time_ms) - std::log(least), 0.01);
  const double bins = std::min(std::ceil(std::sqrt(std::ssize(steps))), kMostBins);
  std::vector<std::size_t> heights(static_cast<std::size_t>(bins));
  for (const Step& step : steps) {
    const double place = (std::log(step.time_ms) - std::log(least)) / span * bins;
    ++heights[std::min(static_cast<std::size_t>(place), heights.size() - 1)];
  }
  Json edges = Json::array();
  for (std::size_t i = 0; i <= heights.size(); ++i) {
    edges.push_back(rounded(least * std::exp(span * static_cast<double>(i) / bins)));
  }
  const bool is_whole = counts.space > 0 && !counts.estimated &&
                        counts.tried + counts.reused + counts.pruned() >= counts.space;
  return {{"edges_ms", edges}, {"counts", heights}, {"whole_space", is_whole}};
}

Json front_of(std::vector<Step> designs) {
  constexpr std::size_t kMostOfEach = 60;
  std::ranges::sort(designs, {},
                    [](const Step& one) { return std::tie(one.area, one.time_ms, one.id); });
  std::vector<Step> front;
  std::vector<Step> behind;
  for (const Step& design : designs) {
    (front.empty() || design.time_ms < front.back().time_ms ? front : behind).push_back(design);
  }
  Json points = Json::array();
  for (const std::vector<Step>* group : {&front, &behind}) {
    for (const Step& design : thinned(*group, kMostOfEach)) {
      points.push_back({{"time_ms", rounded(design.time_ms)},
                        {"area", rounded(design.area)},
                        {"on_front", group == &front},
                        {"source", name_of(design.source)}});
    }
  }
  return points;
}

}  // namespace

Json failures_of(const ReportEntry& entry, const TrialScan& scan, std::size_t most_read) {
  constexpr std::size_t kMostCauses = 4;
  const Snapshot locked_once = entry.store->snapshot();
  std::map<Status, std::vector<std::int64_t>> failed;
  for (const TrialScan::Mark* mark : search_trials(entry.result, scan)) {
    if (mark->status != Status::ok) failed[mark->status].push_back(mark->id);
  }
  Json failures = Json::array();
  for (const Status status : kStoredStatuses) {
    if (status == Status::ok) continue;
    const std::vector<std::int64_t>& ids = failed[status];
    std::map<std::string, std::pair<std::size_t, NamedValues>> by_cause;
    for (const std::int64_t id : thinned(ids, most_read)) {
      Trial trial = entry.store->trial_by_id(id, false);
      auto& [count, example] = by_cause[failure_cause(trial.outcome)];
      if (count++ == 0) example = std::move(trial.config);
    }
    std::vector<std::pair<std::string, std::pair<std::size_t, NamedValues>>> causes(
        by_cause.begin(), by_cause.end());
    std::ranges::stable_sort(causes, std::greater(),
                             [](const auto& one) { return one.second.first; });
    causes.resize(std::min(causes.size(), kMostCauses));
    std::size_t rest = std::max(ids.size(), entry.result.counts.of(status));
    const auto add = [&](const std::string& cause, std::size_t count, const NamedValues& example) {
      failures.push_back({{"status", name_of(status)},
                          {"cause", cause},
                          {"count", count},
                          {"example", json_of(example)}});
    };
    for (const auto& [cause, group] : causes) {
      add(cause.empty() ? "no message is stored" : cause, group.first, group.second);
      rest -= group.first;
    }
    if (rest > 0) add("not itemised", rest, {});
  }
  return failures;
}

Json detail_of(const ReportEntry& entry, const TrialScan& scan, std::size_t most_read) {
  const Snapshot locked_once = entry.store->snapshot();
  const Result& result = entry.result;
  const std::vector<const TrialScan::Mark*> marks = search_trials(result, scan);
  // A results file holds trials at even steps, so their numbers scale up to the search's.
  const std::size_t tried = std::max(marks.size(), result.counts.tried + result.counts.reused);
  std::vector<Step> steps;
  for (std::size_t i = 0; i < marks.size(); ++i) {
    if (marks[i]->status != Status::ok) continue;
    const auto stride = static_cast<double>(tried) / static_cast<double>(marks.size());
    const auto number = 1 + static_cast<std::size_t>(static_cast<double>(i) * stride);
    steps.push_back({marks[i]->id, number, marks[i]->time_ms.value_or(0)});
  }
  if (result.fpga) {
    steps = thinned(steps, most_read);
    for (Step& step : steps) {
      step = design_step(entry.store->trial_by_id(step.id), *result.fpga, step.number);
    }
  }
  std::erase_if(steps,
                [](const Step& step) { return step.time_ms <= 0 || !std::isfinite(step.time_ms); });
  if (steps.empty()) return nullptr;

  Json detail{{"trials", steps.size()},
              {"tried", tried},
              {"sampled", tried > marks.size()},
              {"source", name_of(std::ranges::min(steps, {}, &Step::source).source)},
              {"progress", progress_of(steps, tried)},
              {"spread", spread_of(steps, result.counts)}};
  std::vector<Step> read = thinned(steps, most_read);
  const Step& fastest = *std::ranges::min_element(steps, {}, &Step::time_ms);
  if (std::ranges::count(read, fastest.id, &Step::id) == 0) read.push_back(fastest);
  std::vector<TimedConfig> configs;
  configs.reserve(read.size());
  for (const Step& step : read) {
    configs.push_back({entry.store->trial_by_id(step.id, false).config, step.time_ms});
  }
  add_importance(configs, detail);
  detail["front"] = result.fpga ? front_of(steps) : Json();
  return detail;
}

void add_portability(std::size_t comparison, const Row& row, const Contender& host,
                     const TrialScan& scan, Json& portability) {
  // Not the confirmed time: that was taken in another way than the guests'.
  const std::optional<double> own_ms = host.result().winner.value().outcome.time_ms();
  for (const Contender& home : row.contenders) {
    const auto guest = std::ranges::find(scan.guests, home.result().winner.value().plan_key,
                                         &TrialScan::Guest::home_plan);
    if (&home == &host || guest == scan.guests.end() || !own_ms) continue;
    portability.push_back(
        {{"comparison", comparison},
         {"x", row.x},
         {"home", home.device},
         {"host", host.device},
         {"share", guest->time_ms > 0 ? Json(rounded(*own_ms / *guest->time_ms)) : Json()},
         {"exact", guest->is_exact},
         {"status", name_of(guest->status)}});
  }
}

}  // namespace cltune::reporting

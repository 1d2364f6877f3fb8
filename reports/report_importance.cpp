#include "reports/report_importance.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>

#include "reports/report_words.hpp"
#include "tuner/support/json.hpp"
#include "tuner/support/text.hpp"

namespace cltune::reporting {
namespace {

/// One parameter's values in the trials.
struct Factor {
  std::string name;
  /// Rising.
  std::vector<Value> levels;
  /// Each trial's index into those.
  std::vector<std::size_t> level_of;
  double share = 0;
};

bool is_lower_level(const Value& left, const Value& right) {
  if (left.is_number() != right.is_number()) return left.is_number();
  if (left.is_number()) return left.as_real() < right.as_real();
  if (left.kind() == Value::Kind::string && right.kind() == left.kind()) {
    return comes_before(left.as_string(), right.as_string());
  }
  return comes_before(left.describe(), right.describe());
}

Factor factor_of(const std::string& name, const std::vector<TimedConfig>& trials) {
  // A parameter that was added to the problem later is absent from the earlier trials.
  const Value absent("unset");
  std::map<Value, std::vector<std::size_t>, decltype(&is_lower_level)> members(is_lower_level);
  for (std::size_t i = 0; i < trials.size(); ++i) {
    const Value* value = find_value(trials[i].config, name);
    members[value != nullptr ? *value : absent].push_back(i);
  }
  Factor factor{name, {}, std::vector<std::size_t>(trials.size())};
  for (const auto& [level, indices] : members) {
    for (const std::size_t i : indices) factor.level_of[i] = factor.levels.size();
    factor.levels.push_back(level);
  }
  return factor;
}

/// Epsilon squared of a one-way analysis of variance: the share of the variance that the levels'
/// means explain, less what so many levels would explain by chance. `centred` has the mean 0.
double explained_share(const Factor& factor, const std::vector<double>& centred) {
  const std::size_t levels = factor.levels.size();
  std::vector<double> sums(levels);
  std::vector<double> counts(levels);
  double total = 0;
  for (std::size_t i = 0; i < centred.size(); ++i) {
    sums[factor.level_of[i]] += centred[i];
    counts[factor.level_of[i]] += 1;
    total += centred[i] * centred[i];
  }
  constexpr double kRoundingNoise = 1e-18;
  if (centred.size() <= levels || total < kRoundingNoise) return 0;
  double between = 0;
  for (std::size_t level = 0; level < levels; ++level) {
    between += sums[level] * sums[level] / counts[level];
  }
  const double within = (total - between) / static_cast<double>(centred.size() - levels);
  return std::clamp((between - static_cast<double>(levels - 1) * within) / total, 0.0, 1.0);
}

Json heat_map_of(const Factor& x, const Factor& y, const std::vector<TimedConfig>& trials) {
  std::map<std::pair<std::size_t, std::size_t>, std::pair<double, std::size_t>> cells;
  for (std::size_t i = 0; i < trials.size(); ++i) {
    auto& [best_ms, count] = cells[{x.level_of[i], y.level_of[i]}];
    best_ms = count++ == 0 ? trials[i].time_ms : std::min(best_ms, trials[i].time_ms);
  }
  Json map{{"x", x.name}, {"y", y.name}};
  for (const Value& level : x.levels) map["x_values"].push_back(json_of(level));
  for (const Value& level : y.levels) map["y_values"].push_back(json_of(level));
  for (const auto& [place, cell] : cells) {
    map["cells"].push_back({place.first, place.second, cell.first, cell.second});
  }
  return map;
}

}  // namespace

void add_importance(const std::vector<TimedConfig>& trials, Json& detail) {
  constexpr std::size_t kFewestTrials = 8;
  constexpr std::size_t kMostParameters = 16;
  constexpr std::size_t kMostMappedLevels = 24;
  detail["importance"] = Json::array();
  detail["heat_map"] = nullptr;
  if (trials.size() < kFewestTrials) return;
  std::vector<double> centred;
  centred.reserve(trials.size());
  for (const TimedConfig& trial : trials) centred.push_back(std::log(trial.time_ms));
  const double mean =
      std::accumulate(centred.begin(), centred.end(), 0.0) / static_cast<double>(centred.size());
  for (double& value : centred) value -= mean;

  std::vector<Factor> factors;
  for (const NamedValue& parameter : trials.back().config) {
    Factor factor = factor_of(parameter.name, trials);
    factor.share = explained_share(factor, centred);
    if (factor.levels.size() > 1) factors.push_back(std::move(factor));
  }
  std::ranges::stable_sort(factors, std::greater(), &Factor::share);
  factors.resize(std::min(factors.size(), kMostParameters));
  for (const Factor& factor : factors) {
    detail["importance"].push_back({{"parameter", factor.name}, {"share", rounded(factor.share)}});
  }
  std::erase_if(factors, [](const Factor& one) { return one.levels.size() > kMostMappedLevels; });
  if (factors.size() > 1) detail["heat_map"] = heat_map_of(factors[0], factors[1], trials);
}

double rounded(double value) {
  return parse_real(fmt::format("{:.4g}", value)).value_or(value);
}

}  // namespace cltune::reporting

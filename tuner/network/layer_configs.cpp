#include "tuner/network/layer_configs.hpp"

#include <algorithm>
#include <array>

#include "tuner/network/distinct_layers.hpp"
#include "tuner/space/catalogue.hpp"
#include "tuner/support/error.hpp"
#include "tuner/sweep/admission.hpp"
#include "tuner/sweep/config_choice.hpp"
#include "tuner/sweep/device_probe.hpp"
#include "tuner/sweep/known_configs.hpp"

namespace cltune {
namespace {

/// A tile that suits one amount of work fills a device badly at over three times more or less,
/// while the starts follow the sizes.
CaseTest has_sizes_near(const Space& space) {
  return [&space](const Case& other) {
    constexpr double kMostLogDistance = 1.1;
    double distance = 0;
    for (const CaseField& field : space.problem().case_fields) {
      const Value& ours = *find_value(space.the_case(), field.name);
      const Value* theirs = find_value(other, field.name);
      if (theirs == nullptr || (field.name == "precision" && ours != *theirs)) return false;
      if (field.kind != CaseField::Kind::choice) distance += field.log_distance(ours, *theirs);
    }
    return distance <= kMostLogDistance;
  };
}

}  // namespace

std::string name_of(ConfigSource source) {
  constexpr std::array kNames{"tuned", "nearest", "shipped", "default", "baseline"};
  return kNames.at(static_cast<std::size_t>(source));
}

std::size_t untuned_layer_count(const std::vector<LayerChoice>& choices) {
  return std::ranges::count_if(choices, [](const LayerChoice& choice) {
    return choice.is_tunable && choice.source != ConfigSource::tuned;
  });
}

LayerConfigs::LayerConfigs(Space space, Limits limits, std::deque<LayerChoice> wishes)
    : space_(std::move(space)), limits_(limits), wishes_(std::move(wishes)) {
  if (!advance()) {
    throw InputError("no config of {} {} fits {}", space_.problem().name,
                     describe_values(space_.the_case()), space_.target().name);
  }
}

bool LayerConfigs::advance() {
  for (; !wishes_.empty(); wishes_.pop_front()) {
    const LayerChoice& wish = wishes_.front();
    const std::optional<Config> config = nearest_allowed(space_, limits_, wish.config);
    if (!config || std::ranges::count(tried_, *config) > 0) continue;
    const NamedValues values = values_of(space_.axes(), *config);
    if (wish.tuned_for && values != wish.config) continue;
    tried_.push_back(*config);
    plan_ = plan_of(space_, *config);
    choice_ = {values, wish.source, wish.tuned_for, work_of(space_).flops,
               std::ranges::any_of(space_.axes(),
                                   [](const Axis& axis) { return axis.values.size() > 1; })};
    return true;
  }
  return false;
}

LayerConfigFinder::LayerConfigFinder(Target target, const Store& store)
    : target_(std::move(target)), store_(&store), limits_(known_limits(target_, store)) {}

Space LayerConfigFinder::space_of(const Layer& layer) {
  auto found = problems_.find(layer.problem);
  if (found == problems_.end()) {
    found = problems_.emplace(layer.problem, load_problem(layer.problem)).first;
  }
  return {found->second, layer.the_case, target_};
}

const std::vector<Result>& LayerConfigFinder::winners_of(const Problem& problem) {
  const auto [found, is_new] = winners_.try_emplace(problem.name);
  if (is_new) found->second = winners_on(target_, problem, *store_);
  return found->second;
}

LayerConfigs LayerConfigFinder::configs_of(const Layer& layer, bool only_baseline) {
  const Space space = space_of(layer);
  if (const auto reason = reason_to_refuse(space, 1)) {
    throw InputError("layer \"{}\": {}", layer.name, *reason);
  }
  std::deque<LayerChoice> wishes;
  if (!only_baseline) {
    const CaseTest is_near = has_sizes_near(space);
    if (const auto tuned = choose_tuned_config(space, winners_of(space.problem()), is_near)) {
      wishes.push_back({values_of(space.axes(), tuned->config),
                        tuned->distance == 0 ? ConfigSource::tuned : ConfigSource::nearest,
                        tuned->tuned_for});
    } else if (const auto shipped = choose_shipped_config(space, limits_, is_near)) {
      wishes.push_back({values_of(space.axes(), shipped->config), ConfigSource::shipped,
                        shipped->study.the_case});
    }
    for (NamedValues& start : starts_of(space)) wishes.push_back({std::move(start)});
  }
  wishes.push_back({space.problem().baseline, ConfigSource::baseline});
  return {space, limits_, std::move(wishes)};
}

std::optional<double> LayerConfigFinder::expected_ms(const Layer& layer) {
  const Space space = space_of(layer);
  if (space.refusal() != nullptr) return std::nullopt;
  const auto tuned = choose_tuned_config(space, winners_of(space.problem()), has_sizes_near(space));
  return tuned ? std::optional(tuned->expected_ms) : std::nullopt;
}

Device choose_network_device(const Network& network, const std::vector<Device>& devices,
                             const Store& store) {
  std::vector<Device> able = devices;
  std::erase_if(able, [](const Device& device) { return !device.can_get_programs(); });
  if (able.empty()) {
    throw InputError(
        "a network needs a device that builds from source, and none is selected; for one "
        "with no compiler, give --offline-compiler or --binaries");
  }
  if (able.size() == 1) return able.front();
  const std::vector<DistinctLayer> distinct = distinct_layers(network);
  std::vector<std::tuple<bool, bool, double, bool>> ranks;
  ranks.reserve(able.size());
  for (const Device& device : able) {
    LayerConfigFinder finder(device.target, store);
    std::size_t tuned = 0;
    double total_ms = 0;
    for (const auto& [places] : distinct) {
      const std::optional<double> each_ms = finder.expected_ms(network.layers[places.front()]);
      if (!each_ms) continue;
      tuned += places.size();
      total_ms += *each_ms * static_cast<double>(places.size());
    }
    const bool is_tuned = 2 * tuned > network.layers.size();
    ranks.emplace_back(device.target.emulated, !is_tuned,
                       is_tuned ? total_ms / static_cast<double>(tuned) : 0,
                       device.target.type != "gpu");
  }
  return able[std::ranges::min_element(ranks) - ranks.begin()];
}

}  // namespace cltune

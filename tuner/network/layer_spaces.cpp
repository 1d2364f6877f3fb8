#include "tuner/network/layer_spaces.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>

#include "tuner/space/catalogue.hpp"
#include "tuner/space/planner.hpp"
#include "tuner/sweep/admission.hpp"

namespace cltune {
namespace {

/// The output's rows and columns, and the work for each element: the sides of a matrix product.
using WorkSides = std::array<double, 3>;

WorkSides sides_of_work(const Space& space) {
  double count = 1;
  double columns = 1;
  for (const BufferPlan& buffer : buffers_of(space)) {
    if (!buffer.is_output() || buffer.count() == 0) continue;
    count = static_cast<double>(buffer.count());
    columns = buffer.shape.empty() ? 1 : static_cast<double>(buffer.shape.back());
    break;
  }
  const Work work = work_of(space);
  return {count / columns, columns, std::max(1.0, work.flops.value_or(work.bytes) / count)};
}

bool shares_parameters(const Space& one, const Space& other) {
  constexpr double kLeastShare = 0.75;
  const auto shared = std::ranges::count_if(one.axes(), [&](const Axis& axis) {
    return std::ranges::count(other.axes(), axis.name, &Axis::name) > 0;
  });
  const std::size_t most = std::max(one.axes().size(), other.axes().size());
  return static_cast<double>(shared) >= kLeastShare * static_cast<double>(most);
}

/// About 0.7 for each side that doubles, and as much for another problem.
double distance_of_sides(const WorkSides& ours, const WorkSides& theirs, bool is_same_problem) {
  double distance = is_same_problem ? 0 : std::numbers::ln2;
  for (std::size_t i = 0; i < ours.size(); ++i) distance += std::abs(std::log(ours[i] / theirs[i]));
  return distance;
}

void find_kin(std::vector<LayerSpaces::Entry>& entries) {
  std::vector<WorkSides> sides;
  sides.reserve(entries.size());
  for (const LayerSpaces::Entry& entry : entries) sides.push_back(sides_of_work(entry.space));
  for (std::size_t i = 0; i < entries.size(); ++i) {
    LayerSpaces::Entry& entry = entries[i];
    for (std::size_t other = 0; other < entries.size(); ++other) {
      if (other != i && shares_parameters(entry.space, entries[other].space)) {
        entry.kin.push_back(other);
      }
    }
    std::ranges::stable_sort(entry.kin, {}, [&](std::size_t other) {
      return distance_of_sides(sides[i], sides[other],
                               entries[other].layer.problem == entry.layer.problem);
    });
  }
}

}  // namespace

LayerSpaces::LayerSpaces(const Network& network, const Target& target) {
  for (DistinctLayer& distinct : distinct_layers(network)) {
    const Layer& layer = network.layers[distinct.places.front()];
    if (!problems_.contains(layer.problem)) {
      problems_.emplace(layer.problem, load_problem(layer.problem));
    }
    entries_.push_back({layer, std::move(distinct.places),
                        Space(problems_.at(layer.problem), layer.the_case, target)});
  }
  if (!refusal(0)) find_kin(entries_);
}

std::optional<std::string> LayerSpaces::refusal(std::size_t copies) const {
  for (const Entry& entry : entries_) {
    if (const auto reason = reason_to_refuse(entry.space, copies)) {
      return fmt::format("layer \"{}\": {}", entry.layer.name, *reason);
    }
  }
  return std::nullopt;
}

}  // namespace cltune

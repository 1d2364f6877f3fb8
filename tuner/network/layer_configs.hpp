#pragma once

#include <deque>
#include <map>

#include "tuner/device/device.hpp"
#include "tuner/estimate/limits.hpp"
#include "tuner/network/layer_choice.hpp"
#include "tuner/onnx/network.hpp"
#include "tuner/space/planner.hpp"

namespace cltune {

/// The configs that a layer may run, the best bet first, and the plan of the present one.
class LayerConfigs {
 public:
  /// A wish that is not in the space, or not within the limits, gets the nearest that is.
  LayerConfigs(Space space, Limits limits, std::deque<LayerChoice> wishes);

  [[nodiscard]] const Space& space() const { return space_; }
  [[nodiscard]] const LayerChoice& choice() const { return choice_; }
  [[nodiscard]] const Plan& plan() const { return plan_; }

  /// Moves on to the next that has not been tried. False if there is none.
  bool advance();

 private:
  Space space_;
  Limits limits_;
  std::deque<LayerChoice> wishes_;
  std::vector<Config> tried_;
  LayerChoice choice_;
  Plan plan_;
};

/// Finds layers' configs on one target, reading each problem and its winners once. It must outlive
/// what it gives, and the store must outlive its calls.
class LayerConfigFinder {
 public:
  LayerConfigFinder(Target target, const Store& store);

  /// Throws InputError if the target cannot run the layer.
  [[nodiscard]] LayerConfigs configs_of(const Layer& layer, bool only_baseline);

  /// What the layer's tuned config is expected to take; empty if it has none.
  [[nodiscard]] std::optional<double> expected_ms(const Layer& layer);

 private:
  [[nodiscard]] Space space_of(const Layer& layer);
  [[nodiscard]] const std::vector<Result>& winners_of(const Problem& problem);

  Target target_;
  const Store* store_;
  Limits limits_;
  std::map<std::string, Problem> problems_;
  std::map<std::string, std::vector<Result>> winners_;
};

/// The device on which most layers are tuned and those are fastest, else a GPU before a CPU.
/// Throws InputError if none can build from source.
[[nodiscard]] Device choose_network_device(const Network& network,
                                           const std::vector<Device>& devices, const Store& store);

}  // namespace cltune

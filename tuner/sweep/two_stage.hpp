#pragma once

#include <functional>
#include <map>
#include <vector>

#include "tuner/space/space.hpp"

namespace cltune {

inline constexpr const char* kPrunedByFirstStage = "the first stage";

/// The two-stage method of Jin and Finkel (IEEE Big Data 2019): explore one case, then keep only
/// the parameter values that its good configs have. Each precision is explored on its own.
class TwoStage {
 public:
  /// Does nothing if a case of this precision has been explored already.
  void learn(const Space& space, const std::vector<Config>& good);

  /// The test that later cases put their configs to; empty if it would remove none of `configs`, or
  /// all of them.
  [[nodiscard]] std::function<bool(ConfigView)> filter(const Space& space,
                                                       const ConfigList& configs) const;

 private:
  std::map<ElementType, std::map<std::string, std::vector<Value>>> kept_;
};

}  // namespace cltune

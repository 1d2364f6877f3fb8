#pragma once

#include <map>
#include <vector>

#include "tuner/estimate/limits.hpp"

namespace cltune {

inline constexpr const char* kPrunedByFirstStage = "the first stage";

/// The two-stage method of Jin and Finkel (IEEE Big Data 2019): explore one case, then keep only
/// the parameter values that its good configs have. Each precision is explored on its own.
class TwoStage {
 public:
  /// Does nothing if a case of this precision has been explored already.
  void learn(const Space& space, const std::vector<Config>& good);

  /// Prunes the survivors that have any other value, unless that would leave none.
  void narrow(const Space& space, Pruning& pruning) const;

 private:
  std::map<ElementType, std::map<std::string, std::vector<Value>>> kept_;
};

}  // namespace cltune

#pragma once

#include <vector>

#include "tuner/space/config_set.hpp"
#include "tuner/space/space.hpp"

namespace cltune {

/// The values of each axis that the user's settings leave.
class Narrowing {
 public:
  /// Ignores names that are no parameter. Throws InputError for a value that a parameter lacks.
  Narrowing(const Space& space, const std::vector<Setting>& settings);

  [[nodiscard]] bool allows(ConfigView config) const;
  [[nodiscard]] bool allows(std::size_t axis, std::size_t value) const {
    return allowed_[axis][value];
  }

 private:
  std::vector<std::vector<bool>> allowed_;
};

/// The configs that meet the constraints: listed, or where that would take too long or too much
/// memory, sampled. The space must outlive the set. Throws InputError if there are none, naming the
/// constraint at fault.
[[nodiscard]] ConfigSet find_configs(const Space& space, const Narrowing& narrowing);

/// The same for callers that need every config. Throws InputError if there are too many.
[[nodiscard]] ConfigList list_configs(const Space& space, const Narrowing& narrowing);

}  // namespace cltune

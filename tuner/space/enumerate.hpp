#pragma once

#include <vector>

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

/// The configs that meet the constraints, each of which is tested as soon as its parameters are
/// bound. Throws InputError if there are none, naming the constraint at fault, or too many.
[[nodiscard]] ConfigList list_configs(const Space& space, const Narrowing& narrowing);

}  // namespace cltune

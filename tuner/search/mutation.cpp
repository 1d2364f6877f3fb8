#include "tuner/search/mutation.hpp"

#include "tuner/search/neighbours.hpp"

namespace cltune {

std::optional<Config> mutate(const SearchSpace& space, const Config& from, Random& random) {
  std::vector<std::size_t> changeable;
  for (std::size_t axis = 0; axis < space.axes.size(); ++axis) {
    if (space.axes[axis].values.size() > 1) changeable.push_back(axis);
  }
  if (changeable.empty()) return std::nullopt;
  const std::size_t axis = changeable[random.below(changeable.size())];
  // Steps refine. Jumps cross the poor values that lie between good ones, such as powers of two.
  if (random.below(2) == 0) {
    const std::vector<std::size_t> steps = adjacent_values(space.axes[axis], from[axis]);
    return move_to(space, from, axis, steps[random.below(steps.size())], random);
  }
  const std::size_t count = space.axes[axis].values.size();
  return move_to(space, from, axis, (from[axis] + 1 + random.below(count - 1)) % count, random);
}

}  // namespace cltune

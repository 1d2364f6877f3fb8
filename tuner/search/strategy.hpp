#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "tuner/space/config.hpp"

namespace cltune {

/// All that a strategy knows before it starts.
struct SearchSpace {
  std::vector<Axis> axes;
  ConfigList configs;
  /// Members of `configs` that are likely to be good, the likeliest first.
  std::vector<Config> starts;
};

/// Chooses what to measure next. It sees only numbers, so it can be replayed: the same seed and
/// calls give the same proposals.
class Strategy {
 public:
  virtual ~Strategy() = default;

  /// Up to `count` configs that it has neither proposed nor been told of. Empty means "waiting"
  /// while proposals are outstanding, and "finished" otherwise.
  [[nodiscard]] virtual std::vector<Config> ask(std::size_t count) = 0;

  /// Keeps it from proposing a config that is being evaluated for another reason.
  virtual void reserve(const Config& config) = 0;

  /// Reports an outcome, proposed or not, in any order. A failure has no time.
  virtual void tell(const Config& config, std::optional<double> time) = 0;
};

[[nodiscard]] std::vector<std::string> strategy_names();

/// Throws InputError for an unknown name.
void check_strategy_name(const std::string& name);

/// The space must outlive the strategy.
[[nodiscard]] std::unique_ptr<Strategy> make_strategy(const std::string& name,
                                                      const SearchSpace& space, std::uint64_t seed);

}  // namespace cltune

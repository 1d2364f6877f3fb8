#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "tuner/space/config_set.hpp"

namespace cltune {

/// Outcomes of the same parameters elsewhere: on another device, or in another case.
struct Prior {
  /// In the search's own axes. They need not be members of its space.
  std::vector<Config> configs;
  /// One for each config, in a unit of the prior's own. A failure has none.
  std::vector<std::optional<double>> times;
};

/// All that a strategy knows before it starts.
struct SearchSpace {
  std::vector<Axis> axes;
  ConfigSet configs;
  /// Members of `configs` that are likely to be good, the likeliest first.
  std::vector<Config> starts;
  std::vector<Prior> priors;
  /// If set, a guess at a member's time, in a unit of its own. It may be far off, or absent.
  std::function<std::optional<double>(ConfigView)> estimate;
  /// If set, asked of each proposal just before it is made. Its answers may change as trials end.
  std::function<bool(ConfigView)> is_pruned;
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

  /// Whether more trials are unlikely to pay, which ends a search that has no budget. A strategy
  /// that cannot tell never says so.
  [[nodiscard]] virtual bool has_converged() const { return false; }
};

[[nodiscard]] std::vector<std::string> strategy_names();

/// Throws InputError for an unknown name.
void check_strategy_name(const std::string& name);

/// The space must outlive the strategy.
[[nodiscard]] std::unique_ptr<Strategy> make_strategy(const std::string& name,
                                                      const SearchSpace& space, std::uint64_t seed);

}  // namespace cltune

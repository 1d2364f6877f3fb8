#pragma once

#include <map>
#include <set>

#include "tuner/search/strategy.hpp"
#include "tuner/support/random.hpp"

namespace cltune {

/// The bookkeeping shared by strategies that choose one config at a time.
class StepwiseStrategy : public Strategy {
 public:
  StepwiseStrategy(const SearchSpace& space, std::uint64_t seed) : space_(space), random_(seed) {}

  [[nodiscard]] std::vector<Config> ask(std::size_t count) final;
  void reserve(const Config& config) final;
  void tell(const Config& config, std::optional<double> time) override;

 protected:
  /// A config that is free; empty if there is none to propose.
  [[nodiscard]] virtual std::optional<Config> choose() = 0;

  /// In the space, and neither proposed nor told.
  [[nodiscard]] bool is_free(const Config& config) const;
  [[nodiscard]] std::optional<Config> free_start() const;
  [[nodiscard]] std::optional<Config> free_random_config();

  [[nodiscard]] const SearchSpace& space() const { return space_; }
  [[nodiscard]] Random& random() { return random_; }
  /// The configs that worked, the fastest first.
  [[nodiscard]] const std::multimap<double, Config>& ranking() const { return ranking_; }
  /// Proposed or reserved, and not yet told.
  [[nodiscard]] const std::set<Config>& pending() const { return pending_; }

 private:
  const SearchSpace& space_;
  Random random_;
  /// Pending, told, or found to be pruned.
  std::set<Config> taken_;
  std::set<Config> pending_;
  std::multimap<double, Config> ranking_;
};

}  // namespace cltune

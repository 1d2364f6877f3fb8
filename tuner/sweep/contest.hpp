#pragma once

#include "tuner/measure/job_evaluator.hpp"
#include "tuner/sweep/notebook.hpp"
#include "tuner/sweep/pacer.hpp"

namespace cltune {

/// The fresh, interleaved timing that picks a winner from a search's leaders.
struct Contest {
  /// The configs that may win.
  const ConfigSet& eligible;
  std::optional<Config> baseline;
  /// The stored winner, which is among the leaders if it is eligible.
  std::optional<Config> holder;
  /// Of the search's fastest trials.
  std::size_t most_leaders = kUsualLeaders;
  static constexpr std::size_t kUsualLeaders = 4;

  struct Entrants {
    /// The leaders, and then the baseline if it is none of them.
    std::vector<Config> configs;
    std::size_t leader_count = 0;
    /// Equal for contests between the same trials.
    std::string key;
  };
  /// There are no leaders if no config works.
  [[nodiscard]] Entrants entrants(const Notebook& notebook) const;

  /// Fills in the result from the entrants' timing. If one of them failed there, records that
  /// instead and returns false, so that the contest is to be held again.
  bool conclude(const Entrants& entrants, JobResult timed, Notebook& notebook, Store& store,
                Result& result) const;

  /// Fills in the winner, the baseline and their times, unless no config works. Returns false if
  /// they come from a stored contest between the same trials.
  bool decide(JobEvaluator& evaluator, Notebook& notebook, Store& store, Pacer& pacer,
              Result& result) const;
};

}  // namespace cltune

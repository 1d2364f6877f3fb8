#pragma once

#include <deque>
#include <memory>
#include <set>

#include "tuner/search/strategy.hpp"
#include "tuner/sweep/contest.hpp"
#include "tuner/sweep/pruner.hpp"

namespace cltune {

/// The search of one distinct layer, which lasts while other layers take their turns.
class LayerSearch {
 public:
  /// What all layers on a device share.
  struct Context {
    const SweepOptions& options;
    Store& store;
    Timeouts timeouts;
    Limits limits;
    /// Stored trials up to this one guide no search.
    std::int64_t forgotten_trials = 0;
  };
  /// The searches of similar layers, the most alike first.
  using Kin = std::vector<const LayerSearch*>;

  /// `untuned` is what the layer runs with no results. The space and the context must outlive it.
  LayerSearch(const Space& space, const NamedValues& untuned, const Rates& rates,
              const Context& context);

  [[nodiscard]] const Bench& bench() const { return *bench_; }
  /// The times of the trials that count, the oldest first.
  [[nodiscard]] const std::vector<std::optional<double>>& history() const { return history_; }
  [[nodiscard]] std::optional<double> quickest_build_s() const { return quickest_build_s_; }
  [[nodiscard]] bool has_starts() const { return !starts_.empty(); }
  [[nodiscard]] bool has_converged() const;

  /// A start, else a winner of its kin, else the strategy's choice. Empty if nothing is left.
  [[nodiscard]] std::optional<Config> propose(const Kin& kin);
  [[nodiscard]] Job job_of(Job::Kind kind, const std::vector<Config>& configs) const;

  void record(const Config& config, Outcome outcome);

  /// Starts the contest. Gives the configs to time, or none if there is no need.
  [[nodiscard]] std::vector<Config> enter_contest(std::size_t most_leaders);
  /// Stores the winner, or returns false if the contest is to be held again.
  bool conclude_contest(JobResult timed);

  /// The contest's winner, else the fastest trial, unconfirmed.
  [[nodiscard]] Result result();
  /// Why there is no winner, if that is not for lack of time.
  [[nodiscard]] std::optional<std::string> failure() const;

 private:
  void queue_starts();
  void take_in(const Config& config, const Outcome& outcome);
  [[nodiscard]] bool is_untried(const Config& config) const;
  [[nodiscard]] std::optional<Config> borrow(const Kin& kin);
  [[nodiscard]] Prior prior_from(const LayerSearch& other) const;
  void renew_strategy(const Kin& kin);
  [[nodiscard]] Counts counts();
  void complete(Result& result) const;

  const Space& space_;
  const Context& context_;
  Rates rates_;
  TrialPlanner planner_;
  ConfigSet configs_;
  Pruner pruner_;
  Notebook notebook_;
  std::shared_ptr<Bench> bench_;
  SearchSpace search_;
  /// The untuned config stands in it for the baseline, which is slow and runs only once.
  Contest contest_;
  Config baseline_;
  bool had_converged_ = false;

  std::deque<Config> starts_;
  std::set<Config> running_;
  std::multimap<double, Config> ranking_;
  std::vector<std::optional<double>> history_;
  std::size_t reused_ = 0;
  std::optional<double> quickest_build_s_;

  std::unique_ptr<Strategy> strategy_;
  std::optional<std::vector<Prior>> stored_priors_;
  std::size_t next_renewal_ = 0;
  /// The kin's winners that have been looked at, in this layer's axes.
  std::set<Config> offered_;
  std::size_t borrowed_ = 0;
  std::size_t chosen_ = 0;

  Contest::Entrants entrants_;
  std::optional<Result> confirmed_;
  /// Whether that has this sweep's counts.
  bool is_counted_ = false;
};

}  // namespace cltune

#pragma once

#include "results/network_result.hpp"
#include "tuner/network/layer_budget.hpp"
#include "tuner/network/layer_configs.hpp"
#include "tuner/network/layer_search.hpp"
#include "tuner/network/layer_spaces.hpp"
#include "tuner/sweep/device_kinds.hpp"

namespace cltune {

/// Tunes all distinct layers of a network on one kind of device at once. Each worker has a layer of
/// its own set up, and takes whichever promises the most when it is free, so none waits for
/// another.
class LayerTuner {
 public:
  /// `end_s` is when, by the pacer's clock, the whole network should have run too.
  LayerTuner(const LayerSpaces& spaces, const DeviceKind& kind, const SweepOptions& options,
             Store& store, Pacer& pacer, std::optional<double> end_s);

  /// Searches, and confirms the winners. Throws DeviceFailure and Interrupted.
  void tune();

  /// Adds what is known of each layer, however tune() ended.
  void report_to(SweepReport& report);
  [[nodiscard]] const std::vector<Milestone>& milestones() const { return milestones_; }

 private:
  /// A job that a worker has. A contest has no config.
  struct Errand {
    std::size_t layer = 0;
    std::optional<Config> config;
    double start_s = 0;
  };

  void prepare();

  /// Says whether it is worth asking again at once.
  bool start_trial();
  bool start_contest();
  void submit(Job job, Errand errand);
  /// Keeps the workers busy until `is_over`, or until nothing is left to start or to wait for.
  void work(const char* activity, const std::function<bool()>& start,
            const std::function<bool()>& is_over);
  void take_result(JobResult done);

  void open(std::size_t layer);
  void update_standing(std::size_t layer);
  [[nodiscard]] LayerSearch::Kin kin_of(std::size_t layer) const;
  void note_milestone(bool is_last);
  [[nodiscard]] std::size_t trial_count() const;

  [[nodiscard]] bool is_search_over() const;
  [[nodiscard]] double whole_run_s() const;
  [[nodiscard]] double confirmation_s() const;

  const std::vector<LayerSpaces::Entry>& layers_;
  const Device& device_;
  const SweepOptions& options_;
  Pacer& pacer_;
  double start_s_;
  std::optional<double> end_s_;
  LayerSearch::Context context_;
  Store no_results_{{}, Store::Access::read};
  LayerConfigFinder untuned_;

  // These three have an entry for each layer. A search is opened when its turn first comes.
  std::vector<Rates> rates_;
  std::vector<std::unique_ptr<LayerSearch>> searches_;
  std::vector<LayerStanding> standings_;

  /// Trials in all, where the options give no budget.
  std::optional<std::size_t> default_trials_;
  std::vector<std::size_t> unconfirmed_;
  std::map<std::size_t, Errand> errands_;
  std::size_t next_id_ = 0;
  int machine_faults_ = 0;
  std::vector<Milestone> milestones_;
  Crew crew_;
};

}  // namespace cltune

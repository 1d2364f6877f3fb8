#pragma once

#include <functional>
#include <set>

#include "tuner/fpga/compile.hpp"
#include "tuner/sweep/fpga_designs.hpp"
#include "tuner/sweep/fpga_setup.hpp"
#include "tuner/sweep/notebook.hpp"
#include "tuner/sweep/sweep.hpp"
#include "tuner/sweep/two_stage.hpp"

namespace cltune {

/// The designs of one case on one board, and what has become of each.
class FpgaCase {
 public:
  /// All but the space must outlive it.
  FpgaCase(Space space, const FpgaSetup& setup, const SweepOptions& options, Timeouts timeouts,
           Store& store);
  FpgaCase(const FpgaCase&) = delete;
  FpgaCase& operator=(const FpgaCase&) = delete;

  [[nodiscard]] const Space& space() const { return space_; }
  [[nodiscard]] const TrialPlanner& planner() const { return planner_; }
  [[nodiscard]] const Notebook& notebook() const { return notebook_; }
  [[nodiscard]] const Design& design(const Config& config) const;
  /// The user's narrowing of the space.
  [[nodiscard]] const ConfigList& eligible() const { return eligible_; }

  /// Corrects every design by all that the store knows now, and prunes again.
  void refresh();
  void narrow(const TwoStage& two_stage);
  /// The eligible designs that are neither pruned nor failed, the best first.
  [[nodiscard]] std::vector<const Design*> contenders() const;
  /// Those of them that have passed `stage`.
  [[nodiscard]] std::vector<const Design*> contenders_past(std::string_view stage) const;
  [[nodiscard]] bool has_failed(const Config& config) const;
  [[nodiscard]] bool needs_verifying(const Config& config) const;
  [[nodiscard]] bool has_reached(const Config& config, std::string_view stage) const;
  /// How many eligible designs have had the stage, whatever came of it.
  [[nodiscard]] std::size_t count_of_stage(std::string_view stage) const;

  /// Up to `count` contenders that have not had `stage`, and that `is_ready` accepts if it is
  /// given, as the user's strategy proposes them.
  [[nodiscard]] std::vector<Config> propose(
      std::string_view stage, std::size_t count,
      const std::function<bool(const Config&)>& is_ready = {}) const;

  /// Gives each a trial with the model's figures, unless it has one.
  void open_trials(const std::vector<Config>& configs);
  void record(const Config& config, Outcome outcome);
  void record(const Config& config, CompileStage stage, const CompileResult& result);

  [[nodiscard]] CompileRequest request(const Config& config, CompileStage stage) const;

  /// The problem's baseline, or the nearest design that fits.
  [[nodiscard]] const Design* baseline() const;
  [[nodiscard]] Counts counts() const;

 private:
  Space space_;
  const FpgaSetup& setup_;
  const SweepOptions& options_;
  Timeouts timeouts_;
  Store& store_;
  TrialPlanner planner_;
  Notebook notebook_;
  ConfigList configs_;
  ConfigList eligible_;
  /// One for each of configs_.
  std::vector<Design> designs_;
  /// What the first of two stages left, if there was one.
  std::function<bool(ConfigView)> second_stage_;
  /// The configs that this sweep has worked on.
  std::set<Config> tried_;
};

}  // namespace cltune

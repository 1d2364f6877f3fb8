#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "results/energy.hpp"
#include "tuner/space/planner.hpp"
#include "tuner/space/trial.hpp"

namespace cltune {

/// One version of a problem, in one case, on one target. Its trials are comparable.
struct Study {
  std::int64_t id = 0;
  std::int64_t problem_id = 0;
  std::string key;
  std::string problem;
  /// Where the problem file last was; empty if it is built in.
  std::string origin;
  Target target;
  Case the_case;
  Work work;
  Verification verified_by = Verification::reference;
  /// When a sweep last opened it, here or where it came from: "2026-01-31T09:30:00.000Z".
  std::string opened_at;
  /// The file that it was first imported from; empty if it was swept here. In a Result, this says
  /// where that result came from.
  std::string imported_from;
  /// Whether its problem file and sources are stored, which a T4 file does not bring.
  bool has_problem = true;

  /// Whether another tuner made it. Its `work` is then unknown, and no sweep has its key.
  [[nodiscard]] bool is_foreign() const { return key.ends_with(kForeignMark); }
  static constexpr std::string_view kForeignMark = "-foreign";
  /// Whether it came with cltune, and so is none of the user's measurements.
  [[nodiscard]] bool is_shipped() const { return imported_from == kShipped; }
  static constexpr std::string_view kShipped = "shipped";
};

/// "imported from a.db (driver 550.54)"; empty if it was swept here.
[[nodiscard]] std::string describe_import(const Study& study);

struct Trial {
  std::int64_t id = 0;
  NamedValues config;
  /// The fingerprint of what was run.
  std::string plan_key;
  Outcome outcome;
  /// These two are set in a trial that was read from the store.
  std::string created_at;
  std::int64_t problem_id = 0;
};

/// What one sweep did with one case. The statuses cover both `tried` and `reused`.
struct Counts {
  std::size_t space = 0;
  std::size_t tried = 0;
  std::size_t reused = 0;
  std::map<std::string, std::size_t> pruned_by_reason;
  std::map<std::string, std::size_t> by_status;
  /// The space is too large to list, so `space` and the pruned are scaled up from a sample.
  bool estimated = false;
  /// The search ended because more trials were unlikely to pay.
  bool converged = false;

  [[nodiscard]] std::size_t pruned() const;
  [[nodiscard]] std::size_t of(Status status) const;
};

void to_json(Json& json, const Counts& counts);
void from_json(const Json& json, Counts& counts);

/// What running pruned configs showed.
struct Audit {
  struct Finding {
    std::size_t configs = 0;
    std::optional<double> best_ms;
  };
  std::map<std::string, Finding> by_reason;
  Finding pruned;
  /// The fastest trial among the configs that were not pruned.
  std::optional<double> survivor_ms;

  /// How much slower the best survivor is than the best of all: 0.02 is 2%.
  [[nodiscard]] std::optional<double> cost() const;
};

/// What is known of a winning FPGA design. The maps are by figure: "logic", "fmax_mhz", ...
struct FpgaSummary {
  /// How far this design got: "model", "estimate", "compile" or "board".
  std::string level;
  std::map<std::string, double> figures;
  /// The error range of each figure that is not final.
  std::map<std::string, double> low;
  std::map<std::string, double> high;
  /// Each resource as a fraction of the chip.
  std::map<std::string, double> shares;
  std::string logic_unit;
  std::string resource_source;
  std::string fmax_source;
  /// What keeps it from being faster: "memory", or the resource that is nearest its end.
  std::string limited_by;
  /// The device on which its results were checked; empty if they never were.
  std::string verified_on;
  std::string bitstream;
  /// How many of the case's designs were "verified", "estimated", "compiled" and "measured".
  std::map<std::string, std::size_t> designs;
};

void to_json(Json& json, const FpgaSummary& fpga_summary);
void from_json(const Json& json, FpgaSummary& fpga_summary);

/// The end of one sweep of one study.
struct Result {
  Study study;
  /// Equal for results whose leaders and baseline were the same trials.
  std::string contest_key;
  /// Empty if no config worked.
  std::optional<Trial> winner;
  std::optional<double> time_ms;
  /// The 95% confidence interval, or a model's error range; empty if the winner is unconfirmed.
  std::optional<double> time_low_ms;
  std::optional<double> time_high_ms;
  Source source = Source::measured;
  std::optional<Trial> baseline;
  std::optional<double> baseline_ms;
  Source baseline_source = Source::measured;
  std::optional<double> transfer_ms;
  /// The least time that the device's measured bandwidth and arithmetic rate allow.
  std::optional<double> limit_ms;
  Counts counts;
  std::optional<FpgaSummary> fpga;
  /// Not stored, though its trials are.
  std::optional<Audit> audit;
  std::string command;
  std::string created_at;
  Objective objective = Objective::time;
  /// Empty without a meter.
  std::optional<EnergySummary> energy;
};

/// What is known of one study, apart from its problem, outside any database.
struct StudyRecord {
  Study study;
  Supplied supplied;
  /// In any order. Their ids only tell them apart.
  std::vector<Trial> trials;
  /// The confirmed winner. Its trials are among `trials`.
  std::optional<Result> result;
  /// The winners for the objectives that `result` is not for. So are their trials.
  std::vector<Result> other_winners;

  /// Both of the above.
  [[nodiscard]] std::vector<const Result*> winners() const;
};

}  // namespace cltune

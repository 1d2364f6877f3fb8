#pragma once

#include <atomic>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "results/store.hpp"
#include "tuner/device/device.hpp"
#include "tuner/energy/meter_choice.hpp"

namespace cltune {

struct SweepOptions {
  /// Case values, and narrowed parameters. "precision" may be "auto".
  std::vector<Setting> settings;
  std::string strategy = "auto";
  /// Trials per case, reused ones included. With no budget, a search ends when more trials are
  /// unlikely to pay.
  std::optional<std::size_t> trial_budget;
  /// The same as a share of the case's configs.
  std::optional<double> share_budget;
  /// For the whole sweep.
  std::optional<double> time_budget_s;
  std::uint64_t seed = 0;
  /// Workers per device; 0 shares out the cores.
  std::size_t jobs = 0;
  std::optional<double> run_timeout_s;
  std::optional<double> build_timeout_s;
  bool retry_failed = false;
  bool fresh = false;
  /// Also run configs that were pruned on a bet: a sample, or all of them if exhaustive.
  bool audit = false;
  /// The fastest config is stored whatever this is.
  Objective objective = Objective::time;
  MeterChoice meter;
  /// How often a reference run looks for throttling. Empty leaves it to the device; 0 is never.
  std::optional<double> heat_check_s;
  /// Stored with each result, to reproduce it.
  std::string command;
  /// Set it, from a signal handler if need be, to end the sweep early.
  const std::atomic<bool>* stop = nullptr;
};

struct Progress {
  /// "5x5 fp32 1920x1080 zero on NVIDIA H100".
  std::string subject;
  /// "probing", "searching", "confirming", or a stage of the FPGA flow.
  std::string activity;
  std::size_t case_number = 0;
  std::size_t case_count = 0;
  std::size_t trials_done = 0;
  /// Empty under a time budget.
  std::optional<std::size_t> trials_planned;
  std::optional<double> best_ms;
  /// Of the whole sweep.
  double fraction_done = 0;
  std::optional<double> seconds_left;
};

/// How a sweep reports while it runs, since the library never prints.
class SweepObserver {
 public:
  virtual ~SweepObserver() = default;
  virtual void on_note(const std::string& /*text*/) {}
  virtual void on_progress(const Progress& /*progress*/) {}
  /// Asks before work that takes hours, which `plan` describes.
  virtual bool approves(const std::string& /*plan*/) { return false; }
};

struct SweepReport {
  /// One for each case on each kind of device. One in which no config worked has no winner.
  std::vector<Result> results;
  /// Why cases have no winner, or no result at all.
  std::vector<std::string> failures;
  /// Those of the failures that explain a result, by its study's id.
  std::map<std::int64_t, std::string> failure_of_study;
  /// Under `precision=auto`, the results in the precisions that were not chosen.
  std::vector<Result> rejected;
  bool interrupted = false;

  void add(SweepReport more);
};

/// Throws InputError for options that are wrong for the problem on any device.
void check_options(const Problem& problem, const SweepOptions& options);

/// Tunes every case that the options select on every kind of device, and stores what it finds.
/// Identical devices share a search, and kinds that do not disturb each other are tuned at once.
///
/// A case that one device cannot take is skipped with a note. Throws InputError, before anything
/// runs, for a case that none can.
[[nodiscard]] SweepReport sweep(const Problem& problem, const std::vector<Device>& offered,
                                const SweepOptions& options, Store& store, SweepObserver& observer);

}  // namespace cltune

#pragma once

#include <deque>

#include "tuner/fpga/compile_pool.hpp"
#include "tuner/sweep/fpga_checks.hpp"

namespace cltune {

/// Decides which designs the vendor's compiler sees, and in which order.
class CompileCampaign {
 public:
  /// With no verifier, designs are compiled unchecked.
  CompileCampaign(const FpgaSetup& setup, const SweepOptions& options, Timeouts timeouts,
                  DesignVerifier* verifier, Pacer& pacer);

  /// Takes up the case's batch jobs that an earlier sweep left, whatever would be chosen now.
  void pick_up(FpgaCase& fpga_case);

  /// Gets quick estimates until the case has `count`, choosing each batch by what the last taught.
  void estimate(FpgaCase& fpga_case, std::size_t count);

  /// "6 full compiles, 2 at a time: about 12 hours"; empty if none is due.
  [[nodiscard]] std::string describe_due(const std::deque<FpgaCase>& cases) const;

  /// Compiles the best designs of each case, again choosing each by all before it. Without
  /// `may_start`, it only waits for those that were picked up.
  void compile(std::deque<FpgaCase>& cases, bool may_start,
               const std::function<void()>& on_compiled);

  [[nodiscard]] bool has_unfinished() const { return !running_.empty(); }
  /// Says which batch jobs go on without this sweep, and how to cancel them.
  void note_queue();

 private:
  struct Running {
    FpgaCase* fpga_case;
    Config config;
    CompileStage stage;
  };

  [[nodiscard]] std::size_t due(const FpgaCase& fpga_case) const;
  [[nodiscard]] std::size_t running(const FpgaCase* fpga_case, CompileStage stage) const;
  [[nodiscard]] std::optional<Config> next_to_compile(FpgaCase& fpga_case);
  void submit(FpgaCase& fpga_case, const Config& config, CompileStage stage);
  void collect(const std::string& activity, std::chrono::milliseconds patience);
  /// Batch jobs outlive a time budget.
  [[nodiscard]] bool leaves_jobs() const;
  /// Returns false if it leaves them instead.
  bool await_estimates(const FpgaCase& fpga_case);

  const FpgaSetup& setup_;
  const SweepOptions& options_;
  DesignVerifier* verifier_;
  Pacer& pacer_;
  CompilePool pool_;
  std::map<std::size_t, Running> running_;
  std::size_t next_id_ = 0;
};

}  // namespace cltune

#pragma once

#include <chrono>
#include <cstddef>
#include <memory>
#include <vector>

#include "tuner/fpga/compile_cache.hpp"
#include "tuner/fpga/slurm.hpp"

namespace cltune {

struct CompileLimits {
  /// The most compiles at once.
  std::size_t jobs = 1;
  /// What they may use together, at Board::compile_gibibytes for a full one; 0 means what the
  /// machine has available. One compile always runs. Under Slurm, it replaces the board's figure.
  double gibibytes = 0;
  double timeout_s = 24 * 3600;
  /// If set, compiles are Slurm's batch jobs, with these further words for sbatch.
  std::optional<std::vector<std::string>> sbatch_options;
};

/// Runs a vendor's compiler in the background, and keeps what comes of it in the cache.
/// Destroying the pool ends its compiles on this machine, and leaves its batch jobs.
class CompilePool {
 public:
  struct Finished {
    std::size_t id = 0;
    CompileResult result;
  };

  CompilePool(Toolchain toolchain, Board board, CompileCache cache, CompileLimits limits);
  ~CompilePool();
  CompilePool(const CompilePool&) = delete;
  CompilePool& operator=(const CompilePool&) = delete;

  /// How many compiles of the stage the limits allow at once, at least one.
  [[nodiscard]] std::size_t width(CompileStage stage) const;
  [[nodiscard]] std::size_t pending() const;

  /// Queues a compile. What the cache holds is not compiled again, unless it failed and `retry`
  /// is set, or it timed out under a shorter limit.
  void submit(std::size_t id, const CompileRequest& request, bool retry = false);

  /// Whether the cache has a batch job that no sweep has concluded.
  [[nodiscard]] bool has_batch_jobs() const;
  /// Whether it has one for the request that is queued, running or finished, and so not lost.
  [[nodiscard]] bool has_live_batch_job(const CompileRequest& request);
  /// Those of the pending compiles that are in Slurm's queue now.
  [[nodiscard]] std::vector<Slurm::Sighting> queued();
  [[nodiscard]] std::vector<std::string> take_notes();

  /// What has finished, in any order. Waits about `patience` for the first.
  [[nodiscard]] std::vector<Finished> poll(std::chrono::milliseconds patience);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace cltune

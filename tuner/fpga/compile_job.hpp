#pragma once

#include <chrono>
#include <filesystem>
#include <memory>
#include <optional>
#include <string>

#include "tuner/fpga/compile_cache.hpp"
#include "tuner/fpga/compile_verdict.hpp"
#include "tuner/support/child_process.hpp"
#include "tuner/support/descriptor.hpp"

namespace cltune {

/// One compile in its working folder. All its progress is in that folder, so a process that claims
/// the folder can carry on where a killed one stopped. Destruction ends a running compiler.
class CompileJob {
 public:
  /// Empty while another job has the folder. Throws InputError if the cache cannot be written.
  [[nodiscard]] static std::unique_ptr<CompileJob> claim(const CompileCache& cache,
                                                         const CompileRequest& request,
                                                         const Toolchain& toolchain);
  /// Whether any process has begun this compile and not cleared it away.
  [[nodiscard]] static bool was_begun(const CompileCache& cache, const std::string& key);

  CompileJob(CompileCache cache, CompileRequest request, Toolchain toolchain, Descriptor claim);
  ~CompileJob();
  CompileJob(const CompileJob&) = delete;
  CompileJob& operator=(const CompileJob&) = delete;

  /// Takes over what an earlier process left running or finished, if it did.
  [[nodiscard]] bool adopt();
  /// From an empty folder.
  void start();

  /// Empty while it runs. The outcome is in the cache by then, unless the machine was at fault.
  [[nodiscard]] std::optional<CompileVerdict> poll(const Board& board, double timeout_s);

 private:
  [[nodiscard]] std::filesystem::path step_file(const char* extension) const;
  [[nodiscard]] std::optional<int> step_status() const;
  [[nodiscard]] bool step_is_running();
  [[nodiscard]] double seconds() const;
  void start_step();
  /// False if it runs on another machine, out of reach.
  bool end_step();
  [[nodiscard]] CompileVerdict conclude(CompileVerdict verdict);

  CompileCache cache_;
  CompileRequest request_;
  Toolchain toolchain_;
  Descriptor claim_;
  CompileFlow flow_;
  std::filesystem::path folder_;

  /// Whether the folder is started or adopted, and not yet concluded.
  bool active_ = false;
  std::size_t step_ = 0;
  /// Empty for an adopted step.
  std::optional<ChildProcess> child_;
  double earlier_steps_s_ = 0;
  std::chrono::steady_clock::time_point step_began_;
};

}  // namespace cltune

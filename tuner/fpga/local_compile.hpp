#pragma once

#include <chrono>

#include "tuner/fpga/compile_folder.hpp"
#include "tuner/support/child_process.hpp"

namespace cltune {

/// A compile on this machine. It outlives a process that is killed, but destruction ends it.
class LocalCompile final : public CompileJob {
 public:
  /// The folder must outlive it.
  LocalCompile(const CompileFolder& folder, double timeout_s)
      : folder_(folder), timeout_s_(timeout_s) {}
  ~LocalCompile() override;

  [[nodiscard]] bool adopt() override;
  void start() override;
  [[nodiscard]] std::optional<CompileVerdict> poll(const Board& board) override;

 private:
  [[nodiscard]] std::filesystem::path step_file(const char* extension) const;
  [[nodiscard]] std::optional<int> step_status() const;
  [[nodiscard]] bool step_is_running();
  [[nodiscard]] double seconds() const;
  void start_step();
  /// False if it runs on another machine, out of reach.
  bool end_step();

  const CompileFolder& folder_;
  double timeout_s_;
  /// Whether the folder is started or adopted, and not yet concluded.
  bool active_ = false;
  std::size_t step_ = 0;
  /// Empty for an adopted step.
  std::optional<ChildProcess> child_;
  double earlier_steps_s_ = 0;
  std::chrono::steady_clock::time_point step_began_;
};

}  // namespace cltune

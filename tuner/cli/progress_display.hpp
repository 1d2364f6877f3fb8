#pragma once

#include <chrono>

#include "tuner/sweep/sweep.hpp"

namespace cltune::cli {

/// A sweep's progress on stderr: a bar on a terminal, and a plain line now and then elsewhere.
class ProgressDisplay : public SweepObserver {
 public:
  /// With `yes`, it approves without asking. A question is given up once `stop` is set.
  ProgressDisplay(bool yes, const std::atomic<bool>* stop);
  ~ProgressDisplay() override { erase_bar(); }
  ProgressDisplay(const ProgressDisplay&) = delete;
  ProgressDisplay& operator=(const ProgressDisplay&) = delete;

  void on_note(const std::string& text) override;
  void on_progress(const Progress& progress) override;
  bool approves(const std::string& plan) override;

 private:
  void erase_bar();

  bool yes_;
  const std::atomic<bool>* stop_;
  bool on_terminal_;
  bool bar_is_shown_ = false;
  std::string subject_;
  std::chrono::steady_clock::time_point subject_start_;
  std::chrono::steady_clock::time_point last_shown_;
};

}  // namespace cltune::cli

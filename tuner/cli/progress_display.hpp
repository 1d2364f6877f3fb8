#pragma once

#include <chrono>

#include "tuner/sweep/sweep.hpp"

namespace cltune::cli {

/// A sweep's progress on stderr: a bar on a terminal, and a plain line now and then elsewhere.
class ProgressDisplay : public SweepObserver {
 public:
  ProgressDisplay();
  ~ProgressDisplay() override { erase_bar(); }
  ProgressDisplay(const ProgressDisplay&) = delete;
  ProgressDisplay& operator=(const ProgressDisplay&) = delete;

  void on_note(const std::string& text) override;
  void on_progress(const Progress& progress) override;

 private:
  void erase_bar();

  bool on_terminal_;
  bool bar_is_shown_ = false;
  std::size_t case_number_ = 0;
  std::chrono::steady_clock::time_point last_shown_;
};

}  // namespace cltune::cli

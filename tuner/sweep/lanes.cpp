#include "tuner/sweep/lanes.hpp"

#include <algorithm>
#include <deque>
#include <exception>
#include <utility>

#include "tuner/support/text.hpp"
#include "tuner/support/turns.hpp"

namespace cltune {
namespace {

/// What the lanes leave for the calling thread.
struct LaneBoard {
  std::vector<std::string> notes;
  std::exception_ptr failure;

  void guard(const std::function<void()>& action) {
    try {
      action();
    } catch (...) {
      if (!failure) failure = std::current_exception();
    }
  }
};

struct LaneObserver : SweepObserver {
  explicit LaneObserver(LaneBoard& shared) : board(shared) {}

  void on_note(const std::string& text) override { board.notes.push_back(text); }
  void on_progress(const Progress& now) override {
    if (board.failure) throw Interrupted();
    progress = now;
  }

  LaneBoard& board;
  /// Empty before its first report, and once it has ended.
  std::optional<Progress> progress;
};

/// As far as the lane that is furthest behind.
std::optional<Progress> joint_progress(const std::deque<LaneObserver>& lanes) {
  std::vector<Progress> all;
  for (const LaneObserver& lane : lanes) {
    if (lane.progress) all.push_back(*lane.progress);
  }
  if (all.size() < 2) return all.empty() ? std::nullopt : std::optional(all.front());
  Progress joint{.fraction_done = 1};
  std::vector<std::string> subjects;
  std::vector<std::string> activities;
  for (const Progress& progress : all) {
    subjects.push_back(progress.subject);
    if (std::ranges::count(activities, progress.activity) == 0) {
      activities.push_back(progress.activity);
    }
    joint.trials_done += progress.trials_done;
    joint.fraction_done = std::min(joint.fraction_done, progress.fraction_done);
    joint.seconds_left = std::max(joint.seconds_left, progress.seconds_left);
  }
  joint.subject = "at once: " + join(subjects, "; ");
  joint.activity = join(activities, " and ");
  return joint;
}

}  // namespace

void run_lanes(const std::vector<Lane>& lanes, SweepObserver& observer,
               const std::function<void(const Lane&, SweepObserver&)>& work) {
  if (lanes.size() == 1) {
    work(lanes.front(), observer);
    return;
  }
  LaneBoard board;
  std::deque<LaneObserver> observers;
  std::vector<std::function<void()>> tasks;
  tasks.reserve(lanes.size());
  for (const Lane& lane : lanes) {
    tasks.emplace_back([&, own = &observers.emplace_back(board)] {
      board.guard([&] { work(lane, *own); });
      own->progress.reset();
    });
  }
  run_in_turns(tasks, [&] {
    board.guard([&] {
      for (const std::string& note : std::exchange(board.notes, {})) observer.on_note(note);
      const std::optional<Progress> progress = joint_progress(observers);
      if (progress && !board.failure) observer.on_progress(*progress);
    });
  });
  if (board.failure) std::rethrow_exception(board.failure);
}

}  // namespace cltune

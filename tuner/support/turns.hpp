#pragma once

#include <functional>
#include <vector>

namespace cltune {

/// Runs each task in a thread of its own, but only one at a time: the next goes on while this one
/// waits in while_others_run(). So tasks share data without locks. The calling thread takes a turn
/// for `meanwhile` ten times a second. Neither it nor a task may throw.
void run_in_turns(const std::vector<std::function<void()>>& tasks,
                  const std::function<void()>& meanwhile);

/// Calls `wait`, which must touch nothing that other tasks use. Outside a task, that is all.
void while_others_run(const std::function<void()>& wait);

}  // namespace cltune

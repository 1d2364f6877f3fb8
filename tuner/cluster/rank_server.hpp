#pragma once

#include <atomic>

#include "tuner/cluster/launch.hpp"

namespace cltune {

/// The life of every rank but 0: it runs that rank's jobs in workers of its own, and reads no file
/// of the user's. Once `stop` is set, it gives its jobs up and only waits for the end.
///
/// Each message from rank 0 has a verb, "do", and most a "line", which the answers repeat:
///   offer, meter            ask for its devices, and for the meter of one
///   open, close             begin and end a line's WorkerPool
///   reset, cancel, job      are that pool's methods; it answers with a "result" or a "failure"
///   data, bench             bring a bench's files, and then the bench itself
///   end                     is the last, and is answered with "ended"
/// It says "leaving" when it takes no more work.
///
/// If rank 0 falls silent, it calls `report` with the cause and ends the whole job.
void serve_rank(const RankLaunch& launch, const std::atomic<bool>& stop, Notifier report);

}  // namespace cltune

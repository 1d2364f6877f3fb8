// Reduces each segment of an array: segment s is from offsets[s] to before offsets[s + 1].
//
// Problem:  PRECISION, OP
// Tunable:  GROUP         work-items of a work-group
//           TEAM          work-items of a segment
//           VECTOR_WIDTH  elements of a load
//           VECTORS       loads in flight in each work-item
//           TURNS         segments that a team takes, one after the other
//           COLLECTIVES   native or local: how work-items exchange values
// Launch:   TEAM work-items for each TURNS segments

#include "group_kernel.h"

#define SPAN_VECTORS VECTORS
#include "reduce_span.h"

#define TEAMS (GROUP / TEAM)

GROUP_KERNEL segmented_reduce(
    global const Stored* restrict input, global const uint* restrict offsets,
    global Result* restrict output, uint size, uint segments) {
  local Partial scratch[CLTUNE_SCRATCH];
  const uint rank = cltune_item() % TEAM;
  for (uint turn = 0; turn < TURNS; ++turn) {
    const uint segment = (get_group_id(0) * TURNS + turn) * TEAMS + cltune_item() / TEAM;
    // Whatever the offsets hold, nothing outside the input is read.
    const uint end = min(offsets[min(segment + 1, segments)], size);
    const uint first = min(offsets[min(segment, segments)], end);
    Partial partial = reduce_span(input, first, end, rank, TEAM);
#if TEAM > 1
    partial = partial_team_reduce(partial, TEAM, scratch);
#endif
    if (rank == 0 && segment < segments) output[segment] = result_of(partial, first);
  }
}

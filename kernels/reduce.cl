// The sum, the least, the greatest or the place of the greatest of an array.
//
// Problem:  PRECISION, OP
// Tunable:  GROUP         work-items of a work-group
//           VECTOR_WIDTH  elements of a load
//           VECTORS       loads in flight in each work-item
//           COLLECTIVES   native or local: how work-items exchange values
// Launch:   reduce_chunks with a work-group for each `chunk` elements; then, if there are several,
//           reduce_finish with one

#include "group_kernel.h"

#define SPAN_VECTORS VECTORS
#include "reduce_span.h"

GROUP_KERNEL reduce_chunks(
    global const Stored* restrict input, global Result* output, global Partial* partials, uint size,
    uint chunk) {
  local Partial scratch[CLTUNE_SCRATCH];
  const Partial partial = reduce_chunk(input, size, chunk, scratch);
  if (cltune_item() != 0) return;
  if (get_num_groups(0) == 1) {
    *output = result_of(partial, 0);
  } else {
    partials[get_group_id(0)] = partial;
  }
}

GROUP_KERNEL reduce_finish(
    global const Partial* partials, global Result* output, uint count) {
  local Partial scratch[CLTUNE_SCRATCH];
  const Partial partial = reduce_partials(partials, count, scratch);
  if (cltune_item() == 0) *output = result_of(partial, 0);
}

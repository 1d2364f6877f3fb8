// What softmax must give, with one work-item for each row.

#include "rows_reference.h"

kernel void softmax_reference(global const element* input, global element* output, uint columns,
                              uint rows) {
  if (get_global_id(0) >= rows) return;
  const size_t first = get_global_id(0) * columns;
  const size_t end = first + columns;
  real largest = -INFINITY;
  for (size_t at = first; at < end; ++at) largest = fmax(largest, LOAD(input, at));
  Sum sum = {0, 0};
  for (size_t at = first; at < end; ++at) add(&sum, exp(LOAD(input, at) - largest));
  for (size_t at = first; at < end; ++at) {
    STORE(exp(LOAD(input, at) - largest) / sum.value, output, at);
  }
}

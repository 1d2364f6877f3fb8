// What layernorm must give, with one work-item for each row.

#include "rows_reference.h"

kernel void layernorm_reference(global const element* input, global const element* gamma,
                                global const element* beta, global const real* epsilon,
                                global element* output, uint columns, uint rows) {
  if (get_global_id(0) >= rows) return;
  const size_t first = get_global_id(0) * columns;
  Sum sum = {0, 0};
  for (uint x = 0; x < columns; ++x) add(&sum, LOAD(input, first + x));
  const real mean = sum.value / columns;

  // What rounding took from the mean matters where that dwarfs the deviation.
  Sum residue = {0, 0};
  for (uint x = 0; x < columns; ++x) add(&residue, LOAD(input, first + x) - mean);
  const real correction = residue.value / columns;

  Sum squares = {0, 0};
  for (uint x = 0; x < columns; ++x) {
    const real centred = LOAD(input, first + x) - mean - correction;
    add(&squares, centred * centred);
  }
  const real deviation = sqrt(squares.value / columns + *epsilon);
  for (uint x = 0; x < columns; ++x) {
    const real centred = LOAD(input, first + x) - mean - correction;
    STORE(centred / deviation * LOAD(gamma, x) + LOAD(beta, x), output, first + x);
  }
}

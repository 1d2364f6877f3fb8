// Layer normalisation of each row: (x - mean) / sqrt(variance + epsilon) * gamma + beta, where the
// variance is the biased one.
//
// Problem:  PRECISION  fp16 (computed in float), fp32 or fp64
// Tunable:  VARIANT    registers holds the row, which must fit one tile, and reads it once;
//                      streaming reads a row of any length twice, seldom three times
//           and those of rows.h and rows_real.h, which also give the launch
//
// A mean that dwarfs the deviation cannot be held in one number closely enough. So it is kept as a
// pivot near the mean, and the mean of the differences from that pivot.

#include "rows_real.h"

// The sum of the differences, and that of their squares.
typedef PASTE(NUMBER, 2) Moments;

CLTUNE_DEFINE_COLLECTIVES(sum, Number, CLTUNE_ADD, 0)
CLTUNE_DEFINE_COLLECTIVES(moments, Moments, CLTUNE_ADD, (Moments)(0))

// Loads the work-item's share of the tile at `first`, less the pivot; 0 past the row's end.
INLINE void load_differences(global const Stored* row, uint first, uint columns, Number pivot,
                             Vector* held) {
  load_tile(row, first, columns, pivot, held);
  FOR_HELD(slot) held[slot] -= pivot;
}

INLINE void sum_tile(const Vector* held, Vector* sums, Vector* squares) {
  *sums = *squares = 0;
  FOR_HELD(slot) {
    *sums += held[slot];
    *squares += held[slot] * held[slot];
  }
}

// From the moments over the number of columns. Rounding must not make it negative, nor hide a NaN.
INLINE Number variance_of(Moments means) {
  const Number variance = means.y - means.x * means.x;
  return variance < 0 ? 0 : variance;
}

INLINE void store_tile(const Vector* held, Number offset, Number scale, global const Stored* gamma,
                       global const Stored* beta, global Stored* row, uint first, uint columns) {
  // Without tests between them, the loads of gamma and beta can overlap.
  if (first + TILE <= columns) {
    FOR_HELD(slot) {
      const size_t column = (size_t)(first + column_of(0)) + slot * TEAM * VECTOR_WIDTH;
      const Vector normal = (held[slot] - offset) * scale;
      store_whole(normal * load_whole(gamma + column) + load_whole(beta + column), row + column);
    }
    return;
  }
  FOR_HELD(slot) {
    const uint column = first + column_of(slot);
    const Vector gain = load_piece(gamma, column, columns, 0);
    const Vector bias = load_piece(beta, column, columns, 0);
    store_piece((held[slot] - offset) * scale * gain + bias, row, column, columns);
  }
}

ROW_KERNEL layernorm(global const Stored* restrict input, global const Stored* restrict gamma,
                     global const Stored* restrict beta, global const Number* restrict epsilon,
                     global Stored* restrict output, uint row_length, uint rows) {
  local Moments scratch[CLTUNE_SCRATCH];
  const uint columns = team_columns(row_length, rows);
  input += (size_t)team_row() * columns;
  output += (size_t)team_row() * columns;
  const Number share = 1 / (Number)row_length;
  const Number least_variance = *epsilon;
  // With the first element as the first pivot, a constant row has no error at all.
  Number pivot = number_of(input[0]);
  Vector held[HELD];
  Vector sums;
  Vector squares;

#if VARIANT_IS_REGISTERS
  load_tile(input, 0, columns, pivot, held);
  sums = 0;
  FOR_HELD(slot) sums += held[slot] - pivot;
  prefetch_next_row(input, columns, rows);
  local Number sum_scratch[CLTUNE_SCRATCH];
  pivot += TEAM_REDUCE(sum, sum_of(sums), sum_scratch) * share;
  FOR_HELD(slot) held[slot] = column_of(slot) < columns ? held[slot] - pivot : (Vector)(0);
  sum_tile(held, &sums, &squares);
  const Moments own = (Moments)(sum_of(sums), sum_of(squares));
  const Moments means = TEAM_REDUCE(moments, own, scratch) * share;
  const Number scale = rsqrt(variance_of(means) + least_variance);
  store_tile(held, means.x, scale, gamma, beta, output, 0, columns);
#else
  // A work-group is one team or has no barriers, so teams may differ in how often they loop.
  Moments means = 0;
  uint passes = 0;
  do {
    pivot += means.x;
    Vector total = 0, total_excess = 0, total_squares = 0, squares_excess = 0;
    for (uint first = 0; first < columns; first += TILE) {
      load_differences(input, first, columns, pivot, held);
      sum_tile(held, &sums, &squares);
      add_carefully(sums, &total, &total_excess);
      add_carefully(squares, &total_squares, &squares_excess);
    }
    const Moments own = (Moments)(sum_of(total), sum_of(total_squares));
    means = TEAM_REDUCE(moments, own, scratch) * share;
    // A pivot three deviations from the mean has cost the variance a digit: try again.
  } while (++passes < 2 && means.x * means.x > 9 * variance_of(means));

  const Number scale = rsqrt(variance_of(means) + least_variance);
  // Backwards, since the row's end is likelier to be in a cache still.
  for (uint tile = (columns + TILE - 1) / TILE; tile-- > 0;) {
    load_differences(input, tile * TILE, columns, pivot, held);
    store_tile(held, means.x, scale, gamma, beta, output, tile * TILE, columns);
  }
#endif
}

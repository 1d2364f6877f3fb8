// Softmax of each row: exp(x - the row's maximum) over the row's sum of those.
//
// Problem:  PRECISION  fp16 (computed in float), fp32 or fp64
// Tunable:  VARIANT    registers holds the row, which must fit one tile, and reads it once;
//                      streaming reads a row of any length twice
//           and those of rows.h and rows_real.h, which also give the launch
//
// -inf gives 0. A NaN or +inf makes the sum NaN, and so the whole row; so does a row of only -inf.

#include "rows_real.h"

#if PRECISION_IS_FP64
#define LOG2_E M_LOG2E
#define LARGEST_FINITE DBL_MAX
#else
#define LOG2_E M_LOG2E_F
#define LARGEST_FINITE FLT_MAX
#endif

// Which operand a NaN yields does not matter, and a CPU's own instruction is faster than fmax.
#if ON_CPU
#define LARGER(left, right) ((left) > (right) ? (left) : (right))
#else
#define LARGER fmax
#endif

// The product rounds no worse than the difference that it is given, and exp2 is cheaper than exp.
#define EXP(difference) exp2((difference)*LOG2_E)

CLTUNE_DEFINE_COLLECTIVES(largest, Number, LARGER, -INFINITY)
CLTUNE_DEFINE_COLLECTIVES(sum, Number, CLTUNE_ADD, 0)
DEFINE_FOLD(largest_of, Number, Vector, LARGER)

INLINE Number largest_held(const Vector* held) {
  Vector top = held[0];
  FOR_HELD(slot) top = LARGER(top, held[slot]);
  return largest_of(top);
}

// Replaces each x with exp(x - shift), and returns their sum.
INLINE Vector exponentiate(Vector* held, Number shift) {
  Vector sum = 0;
  FOR_HELD(slot) {
    held[slot] = EXP(held[slot] - shift);
    sum += held[slot];
  }
  return sum;
}

ROW_KERNEL softmax(global const Stored* restrict input, global Stored* restrict output,
                   uint row_length, uint rows) {
  local Number scratch[CLTUNE_SCRATCH];
  const uint columns = team_columns(row_length, rows);
  input += (size_t)team_row() * columns;
  output += (size_t)team_row() * columns;
  Vector held[HELD];

#if VARIANT_IS_REGISTERS
  load_tile(input, 0, columns, -INFINITY, held);
  const Number top = largest_held(held);
  prefetch_next_row(input, columns, rows);
  const Number shift = TEAM_REDUCE(largest, top, scratch);
  const Number sum = sum_of(exponentiate(held, shift));
  const Number scale = 1 / TEAM_REDUCE(sum, sum, scratch);
  FOR_HELD(slot) store_piece(held[slot] * scale, output, column_of(slot), columns);
#else
  // The sum is of exp(x - own_shift). The shift follows the maximum only in steps of over 1: each
  // step rounds the sum, and a slowly rising row would otherwise take one in every tile.
  Number own_shift = -LARGEST_FINITE;
  Vector sums = 0;
  Vector excess = 0;
  for (uint first = 0; first < columns; first += TILE) {
    load_tile(input, first, columns, -INFINITY, held);
    const Number top = largest_held(held);
    if (top - own_shift > 1) {
      const Number rescale = EXP(own_shift - top);
      sums *= rescale;
      excess *= rescale;
      own_shift = top;
    }
    add_carefully(exponentiate(held, own_shift), &sums, &excess);
  }
  const Number shift = TEAM_REDUCE(largest, own_shift, scratch);
  const Number sum = sum_of(sums) * (TEAM == 1 ? 1 : EXP(own_shift - shift));
  const Number scale = 1 / TEAM_REDUCE(sum, sum, scratch);

  // Backwards, since the row's end is likelier to be in a cache still.
  for (uint tile = (columns + TILE - 1) / TILE; tile-- > 0;) {
    load_tile(input, tile * TILE, columns, 0, held);
    exponentiate(held, shift);
    FOR_HELD(slot) store_piece(held[slot] * scale, output, tile * TILE + column_of(slot), columns);
  }
#endif
}

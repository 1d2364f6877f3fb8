// One operation on each element of a tensor, and then an activation. The tensor has blocks of rows
// of columns, and the further operands may repeat along any of the three.
//
// Problem:  OP            see operate()
//           OPERANDS      1 to 3
//           ACTIVATION    none, relu or relu6
// Tunable:  VECTOR_WIDTH  elements in one access
//           GROUP         work-items in a group
//           PER_ITEM      vectors for each work-item
// Launch:   a work-group for each GROUP * PER_ITEM vectors

#include "vector_access.h"

// Comparisons, unlike min() and max(), keep a NaN.
INLINE Vector clipped(Vector x, Vector low, Vector high) {
  x = x < low ? low : x;
  return x > high ? high : x;
}

INLINE Vector quotient(Vector x, Vector y) {
#if IS_FLOATING
  return x / y;
#else
  // A CPU traps on a division by 0, and on that of the lowest number by -1.
  const Vector zero = 0;
  const Vector one = 1;
  const Vector divisor = y == zero || (x == (Vector)LOWEST && y == -one) ? one : y;
  return y == zero ? zero : x / divisor;
#endif
}

INLINE Vector operate(Vector x, Vector y, Vector z) {
#if OP_IS_ADD
  return x + y;
#elif OP_IS_SUBTRACT
  return x - y;
#elif OP_IS_MULTIPLY
  return x * y;
#elif OP_IS_DIVIDE
  return quotient(x, y);
#elif OP_IS_MULTIPLY_ADD
  return x * y + z;
#elif OP_IS_CLIP
  return clipped(x, y, z);
#elif OP_IS_LEAKY_RELU
  return x < (Vector)0 ? x * y : x;
#elif OP_IS_SQRT
  return sqrt(x);
#elif OP_IS_SIGMOID
  return (Vector)1 / ((Vector)1 + exp(-x));
#elif OP_IS_HARD_SIGMOID
  return clipped(x * y + z, 0, 1);
#elif OP_IS_HARD_SWISH
  return x * clipped(x + (Vector)3, 0, 6) * ((Number)1 / 6);
#else
  return x;
#endif
}

INLINE Vector load_operand(global const Stored* operand, uint at, uint column_step) {
  return column_step == 0 ? (Vector)number_of(operand[at]) : load_whole(operand + at);
}

INLINE void store_result(Vector results, global Stored* to) {
#if !IS_FLOATING
  // Narrow integers wrap round before the activation sees them.
  results = vector_of(PASTE(convert_, WIDE(STORED))(results));
#endif
#if ACTIVATION_IS_RELU
  results = clipped(results, 0, HIGHEST);
#elif ACTIVATION_IS_RELU6
  results = clipped(results, 0, 6);
#endif
#if IS_FLOATING
  store_whole(results, to);
#else
  *(global StoredVector*)to = PASTE(convert_, WIDE(STORED))(results);
#endif
}

// `steps` has the further operands' strides for a column, a row and a block.
__attribute__((reqd_work_group_size(GROUP, 1, 1))) kernel void elementwise(
    global const Stored* input, global const Stored* second, global const Stored* third,
    global Stored* restrict output, uint columns, uint rows, uint4 steps, uint count) {
  const uint start = (get_group_id(0) * (GROUP * PER_ITEM) + get_local_id(0)) * VECTOR_WIDTH;
  for (uint turn = 0; turn < PER_ITEM; ++turn) {
    const uint at = start + turn * (GROUP * VECTOR_WIDTH);
    if (at >= count) return;
    Vector y = 0;
    Vector z = 0;
#if OPERANDS > 1
    uint place = at * steps.s0;
    if (columns < count) {
      const uint row = at / columns;
      place = at % columns * steps.s0 + row % rows * steps.s1 + row / rows * steps.s2;
    }
    y = load_operand(second, place, steps.s0);
#endif
#if OPERANDS > 2
    z = load_operand(third, place, steps.s0);
#endif
    store_result(operate(load_whole(input + at), y, z), output + at);
  }
}

// What elementwise must give, with one work-item for each element.

#define VECTOR_WIDTH 1

#include "elements.h"

kernel void elementwise_reference(global const Stored* input, global const Stored* second,
                                  global const Stored* third, global Stored* output, uint4 size,
                                  uint4 operand_size) {
  const uint at = get_global_id(0);
  const uint4 place = (uint4)(at % size.x, at / size.x % size.y, at / size.x / size.y, 0);
  if (place.z >= size.z) return;
  const uint4 kept = place % operand_size;
  const uint other = (kept.z * operand_size.y + kept.y) * operand_size.x + kept.x;
  Number x = number_of(input[at]);
  const Number y = OPERANDS > 1 ? number_of(second[other]) : 0;
  const Number z = OPERANDS > 2 ? number_of(third[other]) : 0;
#if OP_IS_ADD
  x += y;
#elif OP_IS_SUBTRACT
  x -= y;
#elif OP_IS_MULTIPLY
  x *= y;
#elif OP_IS_DIVIDE && IS_FLOATING
  x /= y;
#elif OP_IS_DIVIDE
  x = y != 0 ? x / y : 0;
#elif OP_IS_MULTIPLY_ADD
  x = z + y * x;
#elif OP_IS_CLIP
  if (x < y) x = y;
  if (x > z) x = z;
#elif OP_IS_LEAKY_RELU
  if (x < 0) x *= y;
#elif OP_IS_SQRT
  x = sqrt(x);
#elif OP_IS_SIGMOID
  x = x < 0 ? exp(x) / (1 + exp(x)) : 1 / (1 + exp(-x));
#elif OP_IS_HARD_SIGMOID
  x = clamp(z + y * x, (Number)0, (Number)1);
#elif OP_IS_HARD_SWISH
  x = x <= -3 ? 0 : x >= 3 ? x : x * (x + 3) / 6;
#endif
#if !IS_FLOATING
  x = (Stored)x;
#endif
#if !ACTIVATION_IS_NONE
  if (x < 0) x = 0;
#endif
#if ACTIVATION_IS_RELU6
  if (x > 6) x = 6;
#endif
#if PRECISION_IS_FP16
  vstore_half(x, at, (global half*)output);
#else
  output[at] = x;
#endif
}

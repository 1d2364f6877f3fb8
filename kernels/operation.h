// The operator that OP names, on numbers and on vectors. Integer sums wrap round, and min and max
// give NaN if either side is one.

#pragma once

#include "elements.h"

#if OP_IS_SUM && IS_FLOATING
// Only -0 leaves every number as it is, but a sum of nothing should read 0.
#define IDENTITY ((Number)(MODE_IS_INCLUSIVE ? -0.0f : 0.0f))
#elif OP_IS_SUM
#define IDENTITY ((Number)0)
#elif OP_IS_MIN
#define IDENTITY ((Number)HIGHEST)
#else
#define IDENTITY ((Number)LOWEST)
#endif

#ifndef MODE_IS_INCLUSIVE
#define MODE_IS_INCLUSIVE 0
#endif

#if OP_IS_SUM && IS_FLOATING
#define APPLY(left, right, type, bits) (left + right)
#elif OP_IS_SUM
#define APPLY(left, right, type, bits) \
  PASTE(as_, type)(PASTE(as_, bits)(left) + PASTE(as_, bits)(right))
#elif OP_IS_MIN && IS_FLOATING
#define APPLY(left, right, type, bits) (((right < left) | (right != right)) ? right : left)
#elif OP_IS_MIN
#define APPLY(left, right, type, bits) (right < left ? right : left)
#elif IS_FLOATING
#define APPLY(left, right, type, bits) (((right > left) | (right != right)) ? right : left)
#else
#define APPLY(left, right, type, bits) (right > left ? right : left)
#endif

INLINE Number combine(Number left, Number right) {
  return APPLY(left, right, NUMBER, BITS);
}

INLINE Vector combine_vectors(Vector left, Vector right) {
  return APPLY(left, right, WIDE(NUMBER), WIDE(BITS));
}

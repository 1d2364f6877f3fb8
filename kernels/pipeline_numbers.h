// Turns the user's matrices into the numbers that the stages use, in one work-item.
//
// Every product is an fma, so that no compiler has a choice of rounding.

#pragma once

// Where each stage's numbers start.
#define COLOUR_NUMBERS 0
#define ADJUST_NUMBERS 15
#define WARP_NUMBERS 30

// A colour's row is three factors, an offset added before them and one added after.
#define COLOUR_ROW 5
#define EARLY_OFFSET 3
#define LATE_OFFSET 4

// The inverse warp is six floats, and then what rounding took from each.
#define WARP_REMAINDERS 6

// OpenCV inverts a warp in double precision, which a device may lack. A float and its remainder
// hold 48 bits.
typedef float2 Precise;

static Precise exact_sum(float one, float other) {
  const float sum = one + other;
  const float taken = sum - one;
  return (Precise)(sum, (one - (sum - taken)) + (other - taken));
}

static Precise precise_sum(Precise one, Precise other) {
  const Precise high = exact_sum(one.x, other.x);
  return exact_sum(high.x, high.y + (one.y + other.y));
}

static Precise precise_product(Precise one, Precise other) {
  const float high = fma(one.x, other.x, 0.0f);
  return exact_sum(high, fma(one.x, other.y, fma(one.y, other.x, fma(one.x, other.x, -high))));
}

// Newton's method from a guess made of the bits, since devices divide differently. 0 gives 0.
static Precise precise_reciprocal(Precise value) {
  if (value.x == 0) return 0.0f;
  Precise guess = (Precise)(as_float(0x7EF311C7u - as_uint(value.x)), 0.0f);
  for (int turn = 0; turn < 6; ++turn) {
    const Precise error = precise_sum((Precise)(1.0f, 0.0f), -precise_product(value, guess));
    guess = precise_sum(guess, precise_product(guess, error));
  }
  // So that the reciprocal of a power of two is exact.
  if (fabs(guess.y) < fabs(guess.x) * 0x1p-46f) guess.y = 0;
  return guess;
}

static void invert_warp(const global float* warp, global float* numbers) {
  Precise given[6];
  for (int i = 0; i < 6; ++i) given[i] = (Precise)(warp[i], 0.0f);
  const Precise scale = precise_reciprocal(
      precise_sum(precise_product(given[0], given[4]), -precise_product(given[1], given[3])));
  for (int row = 0; row < 2; ++row) {
    Precise inverse[3];
    inverse[0] = precise_product(row == 0 ? given[4] : -given[3], scale);
    inverse[1] = precise_product(row == 0 ? -given[1] : given[0], scale);
    inverse[2] =
        -precise_sum(precise_product(inverse[0], given[2]), precise_product(inverse[1], given[5]));
    for (int i = 0; i < 3; ++i) {
      numbers[3 * row + i] = inverse[i].x;
      numbers[3 * row + i + WARP_REMAINDERS] = inverse[i].y;
    }
  }
}

// OpenCV rounds only once where the matrix is diagonal, as if the offset came first.
static void lay_out_colours(const float* matrix, global float* numbers) {
  bool is_diagonal = true;
  for (int i = 0; i < 12; ++i) is_diagonal &= i % 4 == 3 || i % 4 == i / 4 || matrix[i] == 0;
  for (int component = 0; component < 3; ++component) {
    global float* row = numbers + component * COLOUR_ROW;
    for (int i = 0; i < 3; ++i) row[i] = matrix[4 * component + i];
    row[EARLY_OFFSET] = is_diagonal ? matrix[4 * component + 3] : 0;
    row[LATE_OFFSET] = is_diagonal ? 0 : matrix[4 * component + 3];
  }
}

// Saturation blends with the luma of BT.601, and contrast scales about level 128.
static void matrix_of_adjustment(float brightness, float contrast, float saturation,
                                 float* matrix) {
  for (int i = 0; i < 12; ++i) {
    const float luma = i % 4 == 0 ? 0.299f : i % 4 == 1 ? 0.587f : 0.114f;
    const float blend = fma(1 - saturation, luma, i % 4 == i / 4 ? saturation : 0.0f);
    matrix[i] = i % 4 == 3 ? fma(1 - contrast, 128.0f, brightness) : fma(contrast, blend, 0.0f);
  }
}

#if HAS_COLOUR || HAS_ADJUST || HAS_WARP
kernel void prepare_numbers(const global float* colour, const global float* adjust,
                            const global float* warp, global float* numbers) {
  float matrix[12];
  if (HAS_COLOUR) {
    for (int i = 0; i < 12; ++i) matrix[i] = colour[i];
    lay_out_colours(matrix, numbers + COLOUR_NUMBERS);
  }
  if (HAS_ADJUST) {
    matrix_of_adjustment(adjust[0], adjust[1], adjust[2], matrix);
    lay_out_colours(matrix, numbers + ADJUST_NUMBERS);
  }
  if (HAS_WARP) invert_warp(warp, numbers + WARP_NUMBERS);
}
#endif

// Reads an image at coordinates that may lie outside it, as BORDER says.
//
// With the `valid` border only discarded outputs look outside, so it reads as `zero` does.

#ifndef CONV2D_BORDER_H
#define CONV2D_BORDER_H

#include "conv2d_vectors.h"

#if defined(BORDER_IS_ZERO) || defined(BORDER_IS_VALID)
#define ZERO_OUTSIDE 1
#else
#define ZERO_OUTSIDE 0
#endif

INLINE bool is_inside(int index, int length) { return (uint)index < (uint)length; }

// Whether `index` stands for a pixel, and not for a zero.
INLINE bool has_source(int index, int length) { return !ZERO_OUTSIDE || is_inside(index, length); }

// The index that `index` stands for, given that it has a source.
INLINE int source_index(int index, int length) {
#if defined(BORDER_IS_REPLICATE)
  return index < 0 ? 0 : index < length ? index : length - 1;
#elif defined(BORDER_IS_REFLECT)
  if (is_inside(index, length)) return index;
  // A filter larger than the image reflects more than once, so fold by the period.
  const uint period = length > 1 ? 2 * (uint)(length - 1) : 1;
  const uint phase = abs(index) % period;
  return phase < (uint)length ? phase : period - phase;
#else
  return index;
#endif
}

INLINE real read_pixel(const global pixel* image, int width, int height, int x, int y) {
  if (!has_source(x, width) || !has_source(y, height)) return 0;
  return load_pixel(image + (size_t)source_index(y, height) * width + source_index(x, width));
}

// The vector that starts at (x, y).
INLINE real_vector read_pixels(const global pixel* image, int width, int height, int x, int y) {
  real lanes[VECTOR_WIDTH];
#if ON_CPU
  if (x >= 0 && x <= width - VECTOR_WIDTH && has_source(y, height)) {
    return load_pixels(image + (size_t)source_index(y, height) * width + x);
  }
#pragma unroll 1
#else
#pragma unroll
#endif
  for (int lane = 0; lane < VECTOR_WIDTH; ++lane) {
    lanes[lane] = read_pixel(image, width, height, x + lane, y);
  }
  return LOAD_REALS(private, lanes);
}

#endif

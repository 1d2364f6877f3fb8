// Where the elements of the left matrix lie in the input. With GATHERS, a row is an output pixel of
// a channels-last image, and k runs through its window's rows, columns and channels.

#pragma once

#if GATHERS

#define GROUP_CHANNELS (CHANNELS / PRODUCTS)

// A row's window, or a k's place within any window. The input's index is the sum of two offsets,
// either of which may wrap round.
typedef struct {
  uint offset;
  int x, y;
} Place;

INLINE Place place_of_row(uint row, uint product) {
  const int x = (int)(row % OUT_W) * STRIDE_X - PAD_LEFT;
  const int y = (int)(row / OUT_W % OUT_H) * STRIDE_Y - PAD_TOP;
  const uint pixel = (row / (OUT_W * OUT_H) * HEIGHT + y) * WIDTH + x;
  const Place place = {pixel * CHANNELS + product * GROUP_CHANNELS, x, y};
  return place;
}

INLINE Place place_of_k(uint k) {
  const uint tap = k / GROUP_CHANNELS;
  const int x = tap % FILTER_W * DILATION_X;
  const int y = tap / FILTER_W * DILATION_Y;
  const Place place = {((uint)y * WIDTH + x) * CHANNELS + k % GROUP_CHANNELS, x, y};
  return place;
}

// False in the padding.
INLINE bool exists(Place row, Place k) {
  return !IS_PADDED || (((uint)(row.x + k.x) < WIDTH) & ((uint)(row.y + k.y) < HEIGHT));
}

#else

#define GROUP_CHANNELS DEPTH

typedef struct {
  uint offset;
} Place;

INLINE Place place_of_row(uint row, uint product) {
  const Place place = {(row * PRODUCTS + product) * DEPTH};
  return place;
}

INLINE Place place_of_k(uint k) {
  const Place place = {k};
  return place;
}

#define exists(row, k) true

#endif

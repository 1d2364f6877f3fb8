// The shape of a work-item's work, and which of its loops are unrolled.
//
// The tile is the outputs that a work-item computes. Its window is the input that they depend on.

#ifndef CONV2D_TILE_H
#define CONV2D_TILE_H

#include "conv2d_filter.h"
#include "conv2d_vectors.h"

// The window is widened to whole vectors, so that its loads can be aligned.
#define WHOLE_VECTORS(pixels) (((pixels) + VECTOR_WIDTH - 1) / VECTOR_WIDTH * VECTOR_WIDTH)
#define MARGIN_LEFT WHOLE_VECTORS(ANCHOR_X)
#define MARGIN_RIGHT WHOLE_VECTORS(FILTER_W - 1 - ANCHOR_X)
#define FIRST_TAP (MARGIN_LEFT - ANCHOR_X)
#define TILE_W (OUTPUTS_X * VECTOR_WIDTH)
#define WINDOW_W (MARGIN_LEFT + TILE_W + MARGIN_RIGHT)
#define WINDOW_H (OUTPUTS_Y + FILTER_H - 1)

#define GROUP_ITEMS (BLOCK_X * BLOCK_Y)

#define UNROLLED _Pragma("unroll")
#define ROLLED _Pragma("unroll 1")

// A CPU indexes private arrays cheaply and compiles slowly. A GPU must keep them in registers.
#if ON_CPU || defined(UNROLL_IS_NONE)
#define EDGE_LOOP ROLLED
#else
#define EDGE_LOOP UNROLLED
#endif

// PoCL compiles a kernel's body three times and gives each work-item a copy of its arrays, but
// does neither to a function that is called. A tile of one vector is too small to repay the call.
// Such a function must not be given local memory: PoCL 3.1 then answers wrongly.
#if ON_CPU && defined(CLANG_FOR_CPU) && OUTPUTS_X * OUTPUTS_Y > 1 && !defined(WEIGHTS_IS_LOCAL)
#define OUT_OF_LINE static __attribute__((noinline))
#else
#define OUT_OF_LINE INLINE
#endif

#if CONSTANT_WEIGHTS
#define FILTER_SPACE constant
#else
#define FILTER_SPACE global
#endif

#ifdef WEIGHTS_IS_LOCAL
// Padded rows let the compiler read four weights at once.
#define WEIGHT_PITCH ((FILTER_W + 3) / 4 * 4)
typedef const local real* weight_pointer;
#else
#define WEIGHT_PITCH FILTER_W
typedef const FILTER_SPACE weight* weight_pointer;
#endif

typedef real_vector tile_row[OUTPUTS_X];

INLINE void clear_tile(tile_row* sums) {
  UNROLLED for (int down = 0; down < OUTPUTS_Y; ++down) {
    UNROLLED for (int across = 0; across < OUTPUTS_X; ++across) sums[down][across] = 0;
  }
}

// Stores as much of the tile at (left, top) as lies in the output. The size is the input's.
INLINE void store_tile(tile_row* sums, global pixel* output, int width, int height, int left,
                       int top) {
  const size_t pitch = OUTPUT_LENGTH(width, FILTER_W);
  const int columns = OUTPUT_LENGTH(width, FILTER_W) - left;
  const int rows = OUTPUT_LENGTH(height, FILTER_H) - top;
  global pixel* to = output + top * pitch + left;
  const bool whole = columns >= TILE_W && rows >= OUTPUTS_Y;
  if (whole && pitch % VECTOR_WIDTH == 0) {
    UNROLLED for (int down = 0; down < OUTPUTS_Y; ++down) {
      UNROLLED for (int across = 0; across < OUTPUTS_X; ++across) {
        store_aligned_pixels(sums[down][across], to + down * pitch + across * VECTOR_WIDTH);
      }
    }
    return;
  }
#if ON_CPU
  if (whole) {
    UNROLLED for (int down = 0; down < OUTPUTS_Y; ++down) {
      UNROLLED for (int across = 0; across < OUTPUTS_X; ++across) {
        store_pixels(sums[down][across], to + down * pitch + across * VECTOR_WIDTH);
      }
    }
    return;
  }
#endif

  real values[OUTPUTS_Y][TILE_W];
  UNROLLED for (int down = 0; down < OUTPUTS_Y; ++down) {
    UNROLLED for (int across = 0; across < OUTPUTS_X; ++across) {
      STORE_REALS(private, sums[down][across], values[down] + across * VECTOR_WIDTH);
    }
  }
  EDGE_LOOP for (int down = 0; down < OUTPUTS_Y; ++down) {
    if (down >= rows) continue;
    int x = 0;
#if ON_CPU
    ROLLED for (; x < TILE_W && x + VECTOR_WIDTH <= columns; x += VECTOR_WIDTH) {
      store_pixels(LOAD_REALS(private, values[down] + x), to + down * pitch + x);
    }
    ROLLED for (; x < TILE_W && x < columns; ++x) {
      store_pixel(values[down][x], to + down * pitch + x);
    }
#else
    EDGE_LOOP for (; x < TILE_W; ++x) {
      if (x < columns) store_pixel(values[down][x], to + down * pitch + x);
    }
#endif
  }
}

#endif

// The shape of a work-item's work, and which of its loops are unrolled.
//
// The tile is the outputs that a work-item computes. Its window is the input that they depend on.

#ifndef CONV2D_TILE_H
#define CONV2D_TILE_H

#include "conv2d_vectors.h"

#ifdef BORDER_IS_VALID
#define ANCHOR_X 0
#define ANCHOR_Y 0
#define OUTPUT_LENGTH(length, filter) ((length) - (filter) + 1)
#else
#define ANCHOR_X (FILTER_W / 2)
#define ANCHOR_Y (FILTER_H / 2)
#define OUTPUT_LENGTH(length, filter) (length)
#endif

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

#ifdef UNROLL_IS_NONE
#define COLUMN_LOOP ROLLED
#else
#define COLUMN_LOOP UNROLLED
#endif

#ifdef UNROLL_IS_ALL
#define ROW_LOOP UNROLLED
#else
#define ROW_LOOP ROLLED
#endif

// A CPU indexes private arrays cheaply and compiles slowly. A GPU must keep them in registers.
#if ON_CPU || defined(UNROLL_IS_NONE)
#define EDGE_LOOP ROLLED
#else
#define EDGE_LOOP UNROLLED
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

// Stores the part of the tile that lies within `columns` by `rows` of `to`.
INLINE void store_tile(tile_row* sums, global pixel* to, size_t pitch, int columns, int rows) {
  const bool whole = columns >= TILE_W && rows >= OUTPUTS_Y;
  if (whole && pitch % VECTOR_WIDTH == 0) {
    UNROLLED for (int down = 0; down < OUTPUTS_Y; ++down) {
      UNROLLED for (int across = 0; across < OUTPUTS_X; ++across) {
        store_aligned_pixels(sums[down][across], to + down * pitch + across * VECTOR_WIDTH);
      }
    }
    return;
  }

  real values[OUTPUTS_Y][TILE_W];
  UNROLLED for (int down = 0; down < OUTPUTS_Y; ++down) {
    UNROLLED for (int across = 0; across < OUTPUTS_X; ++across) {
      STORE_REALS(private, sums[down][across], values[down] + across * VECTOR_WIDTH);
    }
  }
  EDGE_LOOP for (int down = 0; down < OUTPUTS_Y; ++down) {
    if (down >= rows) continue;
    if (ON_CPU && columns >= TILE_W) {
      UNROLLED for (int x = 0; x < TILE_W; x += VECTOR_WIDTH) {
        store_pixels(LOAD_REALS(private, values[down] + x), to + down * pitch + x);
      }
    } else {
      EDGE_LOOP for (int x = 0; x < TILE_W; ++x) {
        if (x < columns) store_pixel(values[down][x], to + down * pitch + x);
      }
    }
  }
}

#endif

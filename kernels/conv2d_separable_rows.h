// The first direction of the separable filter: one tile of row sums, straight from the image.

#ifndef CONV2D_SEPARABLE_ROWS_H
#define CONV2D_SEPARABLE_ROWS_H

#include "conv2d_border.h"
#include "conv2d_edge.h"
#include "conv2d_tile.h"

// The bands that a strip sums before the one that completes its first outputs. They begin
// SPARE_ROWS early, so that each later band completes exactly one tile.
#define LEAD_BANDS ((FILTER_H - 1 + OUTPUTS_Y - 1) / OUTPUTS_Y)
#define SPARE_ROWS (LEAD_BANDS * OUTPUTS_Y - (FILTER_H - 1))

// The input row at which a band begins, in the strip whose outputs begin at row `y`.
INLINE int band_top(int y, int band) { return y - ANCHOR_Y - SPARE_ROWS + band * OUTPUTS_Y; }

INLINE int bands_of_outputs(int height, int y) {
  return (min(ROWS, OUTPUT_LENGTH(height, FILTER_H) - y) + OUTPUTS_Y - 1) / OUTPUTS_Y;
}

INLINE void prefetch_band(const global pixel* input, int width, int height, int x, int top) {
#if PREFETCH
  if (top < 0 || top > height - OUTPUTS_Y || x > width - TILE_W) return;
  const global pixel* from = input + (size_t)top * width + x;
  UNROLLED for (int down = 0; down < OUTPUTS_Y; ++down, from += width) {
#if defined(__NV_CL_C_VERSION)
    __asm__ volatile("prefetch.global.L2 [%0];" : : "l"(from));
#elif defined(CLANG_FOR_CPU)
    // The built-in takes no address space, and a CPU has only one.
    UNROLLED for (int byte = 0; byte < TILE_W * sizeof(pixel); byte += 64) {
      __builtin_prefetch((const char*)((size_t)from + byte));
    }
#else
    prefetch((const global uchar*)from, TILE_W * sizeof(pixel));
#endif
  }
#endif
}

// Adds the row sums of one row of a window, which `values` holds.
INLINE void add_row_sums(real_vector* sums, const real* values, weight_pointer weights) {
  EDGE_LOOP for (int tap = 0; tap < FILTER_W; ++tap) {
    UNROLLED for (int across = 0; across < OUTPUTS_X; ++across) {
      const int x = FIRST_TAP + across * VECTOR_WIDTH + tap;
      sums[across] += LOAD_REALS(private, values + x) * (real)weights[tap];
    }
  }
}

// Works anywhere, at any alignment.
OUT_OF_LINE void sum_edge_band(tile_row* band, const global pixel* input, weight_pointer weights,
                               int width, int height, int x, int top) {
  EDGE_LOOP for (int down = 0; down < OUTPUTS_Y; ++down) {
    real values[WINDOW_W];
    gather_row(values, input, width, height, x - MARGIN_LEFT, top + down);
    real_vector sums[OUTPUTS_X];
    UNROLLED for (int across = 0; across < OUTPUTS_X; ++across) sums[across] = 0;
    add_row_sums(sums, values, weights);
    UNROLLED for (int across = 0; across < OUTPUTS_X; ++across) band[down][across] = sums[across];
  }
}

#if ON_CPU

// The row sums of the tile at (x, top).
INLINE void sum_band(tile_row* band, const global pixel* input, weight_pointer weights, int width,
                     int height, int x, int top) {
  const int left = x - ANCHOR_X;
  if (left < 0 || left > width - (TILE_W + FILTER_W - 1) || top < 0 || top > height - OUTPUTS_Y) {
    // An array that a call sees cannot stay in registers, so `band` is not passed on.
    tile_row edge[OUTPUTS_Y];
    sum_edge_band(edge, input, weights, width, height, x, top);
    UNROLLED for (int down = 0; down < OUTPUTS_Y; ++down) {
      UNROLLED for (int across = 0; across < OUTPUTS_X; ++across) {
        band[down][across] = edge[down][across];
      }
    }
    return;
  }
  const global pixel* from = input + (size_t)top * width + left;
  clear_tile(band);
  COLUMN_LOOP for (int tap = 0; tap < FILTER_W; ++tap) {
    UNROLLED for (int down = 0; down < OUTPUTS_Y; ++down) {
      UNROLLED for (int across = 0; across < OUTPUTS_X; ++across) {
        const global pixel* taps = from + (size_t)down * width + across * VECTOR_WIDTH + tap;
        band[down][across] += load_pixels(taps) * (real)weights[tap];
      }
    }
  }
}

#else

// Whether each vector of the tile's window is aligned, and wholly pixels or wholly zeros.
// Neighbours that run in step answer together, for if they disagreed all would take both paths.
INLINE bool has_whole_vectors(int width, int x) {
  const int in_step = BLOCK_X < 32 ? BLOCK_X : 32;
  const int left = x - MARGIN_LEFT - (int)(get_local_id(0) % in_step) * TILE_W;
  const bool is_interior = left >= 0 && left <= width - WINDOW_W - (in_step - 1) * TILE_W;
  return width % VECTOR_WIDTH == 0 && (ZERO_OUTSIDE || is_interior);
}

// The row sums of the tile at (x, top). All loads come first, so that they overlap.
INLINE void sum_band(tile_row* band, const global pixel* input, weight_pointer weights, int width,
                     int height, int x, int top) {
  if (!has_whole_vectors(width, x)) {
    sum_edge_band(band, input, weights, width, height, x, top);
    return;
  }
  const int left = x - MARGIN_LEFT;
  real values[OUTPUTS_Y][WINDOW_W];
  UNROLLED for (int down = 0; down < OUTPUTS_Y; ++down) {
    const ptrdiff_t start = (ptrdiff_t)source_index(top + down, height) * width + left;
    UNROLLED for (int column = 0; column < WINDOW_W; column += VECTOR_WIDTH) {
      real_vector loaded = 0;
      if (has_source(top + down, height) && has_source(left + column, width)) {
        loaded = load_aligned_pixels(input + (start + column));
      }
      STORE_REALS(private, loaded, values[down] + column);
    }
  }
  clear_tile(band);
  UNROLLED for (int down = 0; down < OUTPUTS_Y; ++down) {
    add_row_sums(band[down], values[down], weights);
  }
}

#endif
#endif

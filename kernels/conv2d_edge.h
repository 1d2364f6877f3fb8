// The general path of STAGING=registers: windows that cross the image's edge or are not aligned.

#ifndef CONV2D_EDGE_H
#define CONV2D_EDGE_H

#include "conv2d_border.h"
#include "conv2d_tile.h"

// Copies the window's row that starts at (left, y), border included, to `values`.
INLINE void gather_row(real* values, const global pixel* input, int width, int height, int left,
                       int y) {
#if ON_CPU
  ROLLED for (int x = 0; x < WINDOW_W; x += VECTOR_WIDTH) {
    STORE_REALS(private, read_pixels(input, width, height, left + x, y), values + x);
  }
#else
  EDGE_LOOP for (int x = FIRST_TAP; x < FIRST_TAP + TILE_W + FILTER_W - 1; ++x) {
    values[x] = read_pixel(input, width, height, left + x, y);
  }
#endif
}

// Sums any window, at any alignment, in little code.
INLINE void add_edge_window(tile_row* sums, const global pixel* input, int width, int height,
                            int left, int top, weight_pointer weights) {
  ROLLED for (int row = 0; row < WINDOW_H; ++row) {
    real values[WINDOW_W];
    gather_row(values, input, width, height, left, top + row);
    UNROLLED for (int down = 0; down < OUTPUTS_Y; ++down) {
      if (!is_inside(row - down, FILTER_H)) continue;
      EDGE_LOOP for (int column = 0; column < FILTER_W; ++column) {
        const real factor = (real)weights[(row - down) * WEIGHT_PITCH + column];
        UNROLLED for (int across = 0; across < OUTPUTS_X; ++across) {
          const int x = FIRST_TAP + across * VECTOR_WIDTH + column;
          sums[down][across] += LOAD_REALS(private, values + x) * factor;
        }
      }
    }
  }
}

OUT_OF_LINE void convolve_edge_tile(const global pixel* input, weight_pointer weights,
                                    global pixel* output, int width, int height, int x, int y) {
  tile_row sums[OUTPUTS_Y];
  clear_tile(sums);
  add_edge_window(sums, input, width, height, x - MARGIN_LEFT, y - ANCHOR_Y, weights);
  store_tile(sums, output, width, height, x, y);
}

#endif

// VARIANT=sliding: a work-item walks down a strip one tile wide, with no local memory.
//
// Its window holds, in place of the last FILTER_H - 1 row sums, the outputs that they have begun.
// A new row sum moves each of those on by one place as it is added, so sliding costs no copies.

#ifndef CONV2D_SEPARABLE_SLIDING_H
#define CONV2D_SEPARABLE_SLIDING_H

#include "conv2d_separable_rows.h"

// About eight rows, which is longer than memory takes to answer.
#define BANDS_AHEAD ((8 + OUTPUTS_Y - 1) / OUTPUTS_Y)

// Replaces a row of row sums by the outputs that it completes. `window[j]` has had j + 1 rows.
INLINE void slide(tile_row* window, real_vector* row, weight_pointer weights) {
  UNROLLED for (int across = 0; across < OUTPUTS_X; ++across) {
    UNROLLED for (int tap = FILTER_H - 1; tap > 0; --tap) {
      window[tap][across] = window[tap - 1][across] + row[across] * (real)weights[tap];
    }
    window[0][across] = row[across] * (real)weights[0];
    row[across] = window[FILTER_H - 1][across];
  }
}

OUT_OF_LINE void filter_strip(const global pixel* input, weight_pointer row_weights,
                              weight_pointer column_weights, global pixel* output, int width,
                              int height, int x, int y) {
  tile_row window[FILTER_H];
  UNROLLED for (int tap = 0; tap < FILTER_H; ++tap) {
    UNROLLED for (int across = 0; across < OUTPUTS_X; ++across) window[tap][across] = 0;
  }
  const int bands = LEAD_BANDS + bands_of_outputs(height, y);
  ROLLED for (int band = 1; band < min(BANDS_AHEAD, bands); ++band) {
    prefetch_band(input, width, height, x, band_top(y, band));
  }
  ROLLED for (int band = 0; band < bands; ++band) {
    if (band + BANDS_AHEAD < bands) {
      prefetch_band(input, width, height, x, band_top(y, band + BANDS_AHEAD));
    }
    tile_row sums[OUTPUTS_Y];
    sum_band(sums, input, row_weights, width, height, x, band_top(y, band));
    UNROLLED for (int down = 0; down < OUTPUTS_Y; ++down) slide(window, sums[down], column_weights);
    if (band >= LEAD_BANDS) {
      store_tile(sums, output, width, height, x, y + (band - LEAD_BANDS) * OUTPUTS_Y);
    }
  }
}

#endif

// VARIANT=staged: a work-group walks down a strip, with its latest row sums in a ring in local
// memory. Each pass adds BLOCK_Y bands to the ring, and then sums as many down the columns.
//
// On a CPU, one work-item with many tiles across reads and writes long runs of each row, and the
// ring stays in the core's cache.

#ifndef CONV2D_SEPARABLE_STAGED_H
#define CONV2D_SEPARABLE_STAGED_H

#include "conv2d_separable_rows.h"

#define STRIP_TILES (BLOCK_X * TILES_X)
#define STRIP_W (STRIP_TILES * TILE_W)
#define RING_BANDS (LEAD_BANDS + BLOCK_Y)
// Bands a power of two apart would compete for the same sets of a CPU's cache.
#define BAND_VECTORS ((STRIP_TILES + ON_CPU) * OUTPUTS_X * OUTPUTS_Y)

// A GPU's neighbouring work-items use neighbouring banks. A CPU's tile is one run of memory.
INLINE int ring_index(uint band, int tile, int down, int across) {
  const int vector = down * OUTPUTS_X + across;
  return band % RING_BANDS * BAND_VECTORS +
         (ON_CPU ? tile * (OUTPUTS_X * OUTPUTS_Y) + vector : vector * STRIP_TILES + tile);
}

INLINE void wait_for_group(void) {
#if GROUP_ITEMS > 1
  barrier(CLK_LOCAL_MEM_FENCE);
#endif
}

INLINE void put_band(local real_vector* ring, tile_row* sums, int band, int tile) {
  UNROLLED for (int down = 0; down < OUTPUTS_Y; ++down) {
    UNROLLED for (int across = 0; across < OUTPUTS_X; ++across) {
      ring[ring_index(band, tile, down, across)] = sums[down][across];
    }
  }
}

// The tile of outputs whose row sums begin in `band`. Each of those is read once.
INLINE void sum_columns(tile_row* sums, const local real_vector* ring, weight_pointer weights,
                        int band, int tile) {
  clear_tile(sums);
  UNROLLED for (int row = 0; row < WINDOW_H; ++row) {
    const int place = SPARE_ROWS + row;
    UNROLLED for (int across = 0; across < OUTPUTS_X; ++across) {
      const real_vector value =
          ring[ring_index(band + place / OUTPUTS_Y, tile, place % OUTPUTS_Y, across)];
      UNROLLED for (int down = 0; down < OUTPUTS_Y; ++down) {
        if (!is_inside(row - down, FILTER_H)) continue;
        sums[down][across] += value * (real)weights[row - down];
      }
    }
  }
}

INLINE void filter_block(local real_vector* ring, const global pixel* input,
                         weight_pointer row_weights, weight_pointer column_weights,
                         global pixel* output, int width, int height) {
  const int left = (int)get_group_id(0) * STRIP_W;
  const int y = (int)get_group_id(1) * ROWS;
  const int tiles = min(STRIP_TILES, (OUTPUT_LENGTH(width, FILTER_W) - left + TILE_W - 1) / TILE_W);
  const int bands = bands_of_outputs(height, y);

  ROLLED for (int first = 0; first < bands; first += BLOCK_Y) {
    const int end = LEAD_BANDS + min(first + BLOCK_Y, bands);
    const int in_ring = first == 0 ? 0 : LEAD_BANDS + first;
    ROLLED for (int band = in_ring + (int)get_local_id(1); band < end; band += BLOCK_Y) {
      ROLLED for (int tile = get_local_id(0); tile < tiles; tile += BLOCK_X) {
        tile_row sums[OUTPUTS_Y];
        sum_band(sums, input, row_weights, width, height, left + tile * TILE_W, band_top(y, band));
        put_band(ring, sums, band, tile);
      }
    }
    wait_for_group();

    const int band = first + (int)get_local_id(1);
    ROLLED for (int tile = get_local_id(0); tile < tiles && band < bands; tile += BLOCK_X) {
      const int x = left + tile * TILE_W;
      if (band + BLOCK_Y < bands) {
        prefetch_band(input, width, height, x, band_top(y, band + RING_BANDS));
      }
      tile_row sums[OUTPUTS_Y];
      sum_columns(sums, ring, column_weights, band, tile);
      store_tile(sums, output, width, height, x, y + band * OUTPUTS_Y);
    }
    wait_for_group();
  }
}

#endif

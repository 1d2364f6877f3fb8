// Copies what a work-group reads to local memory. The caller sets the barrier.

#ifndef CONV2D_STAGE_H
#define CONV2D_STAGE_H

#include "conv2d_border.h"
#include "conv2d_tile.h"

INLINE uint item_in_group(void) { return get_local_id(1) * BLOCK_X + get_local_id(0); }

#define STAGE_W (WINDOW_W + (BLOCK_X - 1) * TILE_W)
#define STAGE_H (WINDOW_H + (BLOCK_Y - 1) * OUTPUTS_Y)
#define STAGE_COLUMNS (STAGE_W / VECTOR_WIDTH)

// The group copies a band of whole rows in each pass, so a work-item keeps to one column.
#define BAND_COLUMNS (GROUP_ITEMS < STAGE_COLUMNS ? GROUP_ITEMS : STAGE_COLUMNS)
#define BAND_ROWS (GROUP_ITEMS / BAND_COLUMNS)
#define PASSES ((STAGE_H + BAND_ROWS - 1) / BAND_ROWS)

// A GPU needs many loads in flight to hide their latency.
#if ON_CPU
#define PASS_LOOP ROLLED
#define EDGE_PASS_LOOP ROLLED
#else
#define PASS_LOOP _Pragma("unroll 24")
#define EDGE_PASS_LOOP _Pragma("unroll 4")
#endif

// Copies the windows of the whole group, border included, to `stage`.
INLINE void fill_stage(local real_vector* stage, const global pixel* input, int width, int height) {
  const int left = (int)get_group_id(0) * (BLOCK_X * TILE_W) - MARGIN_LEFT;
  const int top = (int)get_group_id(1) * (BLOCK_Y * OUTPUTS_Y) - ANCHOR_Y;
  const int band_row = item_in_group() / BAND_COLUMNS;
  if (band_row >= BAND_ROWS) return;

  ROLLED for (int column = item_in_group() % BAND_COLUMNS; column < STAGE_COLUMNS;
              column += BAND_COLUMNS) {
    const int x = left + column * VECTOR_WIDTH;
    if (width % VECTOR_WIDTH == 0 && is_inside(x, width) && top >= 0 && top <= height - STAGE_H) {
      const global pixel* from = input + (size_t)(top + band_row) * width + x;
      PASS_LOOP for (int pass = 0; pass < PASSES; ++pass, from += (size_t)BAND_ROWS * width) {
        const int row = pass * BAND_ROWS + band_row;
        if (pass == PASSES - 1 && row >= STAGE_H) break;
        stage[row * STAGE_COLUMNS + column] = load_aligned_pixels(from);
      }
    } else {
      EDGE_PASS_LOOP for (int pass = 0; pass < PASSES; ++pass) {
        const int row = pass * BAND_ROWS + band_row;
        const real_vector value = read_pixels(input, width, height, x, top + row);
        if (row < STAGE_H) stage[row * STAGE_COLUMNS + column] = value;
      }
    }
  }
}

#define WEIGHTS_PER_ITEM ((FILTER_W * FILTER_H + GROUP_ITEMS - 1) / GROUP_ITEMS)

// The weights are copied in two steps, so that fill_stage can run while they are on their way.
INLINE void fetch_weights(real* share, const FILTER_SPACE weight* filter) {
  EDGE_LOOP for (int index = 0; index < WEIGHTS_PER_ITEM; ++index) {
    const uint tap = index * GROUP_ITEMS + item_in_group();
    share[index] = tap < FILTER_W * FILTER_H ? (real)filter[tap] : (real)0;
  }
}

INLINE void publish_weights(local real* weights, const real* share) {
  EDGE_LOOP for (int index = 0; index < WEIGHTS_PER_ITEM; ++index) {
    const uint tap = index * GROUP_ITEMS + item_in_group();
    if (tap >= FILTER_W * FILTER_H) continue;
    weights[tap / FILTER_W * WEIGHT_PITCH + tap % FILTER_W] = share[index];
  }
}

#endif

// Separable 2D correlation in one launch, one channel, row-major with dense rows:
//
//   output[y][x] = sum of column_weights[j] * row_weights[i]
//                         * input[y + j - FILTER_H / 2][x + i - FILTER_W / 2]
//
// Problem:  FILTER_W, FILTER_H, PRECISION, BORDER  as in conv2d.cl
// Device:   ON_CPU                1 loads each tap unaligned; 0 loads a row once, in whole vectors
// Tunable:  VARIANT               sliding keeps a strip's unfinished outputs in registers; staged
//                                 keeps the group's latest row sums in local memory
//           BLOCK_X, BLOCK_Y      work-group shape
//           VECTOR_WIDTH          pixels in one load, multiply-add or store
//           OUTPUTS_X, OUTPUTS_Y  vectors across and rows down in a tile, which is one step's work
//           TILES_X               tiles that a work-item takes across, when staged
//           ROWS                  height of a strip: taller ones repeat fewer row sums
//           PREFETCH              1 asks the cache for the rows of a later step
//           UNROLL                none or all of the loop over the row's weights
//           STORES                cached, or streaming past the cache
// Launch:   a work-item (sliding) or a work-group (staged) for each strip. Buffers start on a
//           multiple of the vector's size.
//
// A row sum is the input filtered along its row. A band is OUTPUTS_Y rows of them.

#include "conv2d_separable_rows.h"

#ifdef VARIANT_IS_SLIDING
#include "conv2d_separable_sliding.h"
#else
#include "conv2d_separable_staged.h"
#endif

#if ON_CPU && VECTOR_WIDTH > 1
// Stops Intel's CPU compiler from vectorising again, across work-items.
__attribute__((vec_type_hint(real_vector)))
#endif
__attribute__((reqd_work_group_size(BLOCK_X, BLOCK_Y, 1)))
kernel void conv2d_separable(const global pixel* restrict input,
                             const FILTER_SPACE weight* restrict row_weights,
                             const FILTER_SPACE weight* restrict column_weights,
                             global pixel* restrict output, int width, int height) {
#ifdef VARIANT_IS_SLIDING
  const int x = (int)get_global_id(0) * TILE_W;
  const int y = (int)get_global_id(1) * ROWS;
  if (x >= OUTPUT_LENGTH(width, FILTER_W) || y >= OUTPUT_LENGTH(height, FILTER_H)) return;
  filter_strip(input, row_weights, column_weights, output, width, height, x, y);
#else
  local real_vector ring[RING_BANDS * BAND_VECTORS];
  filter_block(ring, input, row_weights, column_weights, output, width, height);
#endif
}

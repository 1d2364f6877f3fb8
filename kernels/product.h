// PRODUCTS matrix products side by side, which is what gemm and every convolution come down to:
//
//   output[row][product][column] = sum over k of left(row, product, k) * weight(product, k, column)
//
// Problem:  DEPTH, COLUMNS   the extents of k and of column
//           GATHERS          1 if a row of the left matrix is a window of an image; with 0 it is
//                            input[row][product][k]
//           FINISHES         0 stores the bare sums, with no bias, residual or activation
//           WEIGHT_AT(product, k, column)  where the user's weight lies
// Tunable:  GROUP_M, GROUP_N  work-items along the rows and the columns
//           ITEM_M, ITEM_N    outputs of a work-item
//           SPLITS            work-groups that share a tile's sum, so that few tiles fill a device
//           JOIN              who adds the splits: a second `launch`, or the `last` group to arrive
// Launch:   pack_weights once; product; and for JOIN=launch with splits, add_splits

#pragma once

#include "layer_output.h"

#define TILE_M (GROUP_M * ITEM_M)
#define TILE_N (GROUP_N * ITEM_N)
#define ITEM_VECTORS (ITEM_N / VECTOR_WIDTH)
#define COLUMN_TILES ((COLUMNS + TILE_N - 1) / TILE_N)
#define COLUMN_VECTORS ((COLUMNS + VECTOR_WIDTH - 1) / VECTOR_WIDTH)

#define FOR_ITEM_ROWS(i) UNROLLED for (uint i = 0; i < ITEM_M; ++i)
#define FOR_ITEM_VECTORS(j) UNROLLED for (uint j = 0; j < ITEM_VECTORS; ++j)

// A work-group's share of the work.
typedef struct {
  uint row, column, product, split;
} Tile;

// Neighbouring groups share their rows, which the cache then serves.
INLINE Tile tile_of_group(void) {
  const uint group = get_group_id(0);
  const Tile tile = {group / (COLUMN_TILES * SPLITS * PRODUCTS) * TILE_M,
                     group % COLUMN_TILES * TILE_N, group / (COLUMN_TILES * SPLITS) % PRODUCTS,
                     group / COLUMN_TILES % SPLITS};
  return tile;
}

#include "product_output.h"
#include "product_weights.h"
#include "product_window.h"

#define PRODUCT_ARGUMENTS                                                        \
  global const Stored *restrict input, global const Weight *restrict packed,     \
      global const float *restrict bias, global const Stored *restrict residual, \
      global Stored *restrict output, global float *partial, global uint *arrivals, \
      uint rows

#if IS_DIRECT
#include "product_direct.h"
#else
#include "product_staged.h"
#endif

// Takes a product's sums to the output, or with splits to partial[split][row][product][vector].

#pragma once

#define OUTPUT_AT(row, product, column) (((row)*PRODUCTS + (product)) * COLUMNS + (column))
#define PARTIAL_AT(split, row, product, vector) \
  ((((size_t)(split)*rows + (row)) * PRODUCTS + (product)) * COLUMN_VECTORS + (vector))

#define IS_RAGGED (COLUMNS % VECTOR_WIDTH != 0)
#define IS_COLUMN(column) (COLUMNS % TILE_N == 0 || (column) < COLUMNS)

// Stores a work-item's sums, whose rows are `row_gap` apart and whose vectors `column_gap`.
INLINE void store_sums(Vector sums[ITEM_M][ITEM_VECTORS], Tile tile, uint first_row, uint row_gap,
                       uint first_column, uint column_gap, global const float* bias,
                       global const Stored* residual, global Stored* output, global float* partial,
                       uint rows) {
#if SPLITS == 1 && FINISHES && !IS_RAGGED
  // No load waits behind a branch or a store here, so all are in flight together.
  FOR_ITEM_ROWS(i) FOR_ITEM_VECTORS(j) {
    const uint row = min(first_row + i * row_gap, rows - 1);
    const uint column = IS_COLUMN(first_column + j * column_gap) ? first_column + j * column_gap : 0;
    sums[i][j] = finished(sums[i][j], bias, tile.product * COLUMNS + column, residual,
                          OUTPUT_AT(row, tile.product, column));
  }
#endif
  FOR_ITEM_ROWS(i) FOR_ITEM_VECTORS(j) {
    const uint row = first_row + i * row_gap;
    const uint column = first_column + j * column_gap;
    if (row >= rows || !IS_COLUMN(column)) continue;
#if SPLITS > 1
    ((global Vector*)partial)[PARTIAL_AT(tile.split, row, tile.product, column / VECTOR_WIDTH)] =
        sums[i][j];
#elif IS_RAGGED
    store_lanes(sums[i][j], COLUMNS - column, bias, tile.product * COLUMNS + column, residual,
                output, OUTPUT_AT(row, tile.product, column));
#else
    store_whole(sums[i][j], output + OUTPUT_AT(row, tile.product, column));
#endif
  }
}

#if SPLITS > 1
// A work-item for each vector of the output.
kernel void add_splits(global const Vector* restrict partial, global const float* restrict bias,
                       global const Stored* restrict residual, global Stored* restrict output,
                       uint rows) {
  const uint index = get_global_id(0);
  const uint row = index / (COLUMN_VECTORS * PRODUCTS);
  const uint product = index / COLUMN_VECTORS % PRODUCTS;
  const uint column = index % COLUMN_VECTORS * VECTOR_WIDTH;
  if (row >= rows) return;
  Vector sums = 0;
  UNROLLED for (uint split = 0; split < SPLITS; ++split) {
    sums += partial[PARTIAL_AT(split, row, product, column / VECTOR_WIDTH)];
  }
  const uint channel = product * COLUMNS + column;
  const uint at = OUTPUT_AT(row, product, column);
#if IS_RAGGED
  store_lanes(sums, COLUMNS - column, bias, channel, residual, output, at);
#else
  store_whole(finished(sums, bias, channel, residual, at), output + at);
#endif
}
#endif

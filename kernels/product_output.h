// Takes a product's sums to the output, or with splits to partial[split][row][product][vector].

#pragma once

#define OUTPUT_AT(row, product, column) (((row)*PRODUCTS + (product)) * COLUMNS + (column))
#define PARTIAL_AT(split, row, product, vector) \
  ((((size_t)(split)*rows + (row)) * PRODUCTS + (product)) * COLUMN_VECTORS + (vector))

#define IS_RAGGED (COLUMNS % VECTOR_WIDTH != 0)
#define IS_COLUMN(column) ((COLUMNS % TILE_N == 0) | ((column) < COLUMNS))

// Where a work-item's sums belong: its rows are `row_gap` apart, and its vectors `column_gap`.
typedef struct {
  uint row, row_gap, column, column_gap;
} Spread;

#define ROW_OF(i) (spread.row + (i)*spread.row_gap)
#define COLUMN_OF(j) (spread.column + (j)*spread.column_gap)

INLINE void store_results(Vector sums[ITEM_M][ITEM_VECTORS], Tile tile, Spread spread,
                          global const float* bias, global const Stored* residual,
                          global Stored* output, uint rows) {
#if FINISHES && !IS_RAGGED
  // No load waits behind a branch or a store here, so all are in flight together.
  FOR_ITEM_ROWS(i) FOR_ITEM_VECTORS(j) {
    const uint row = min(ROW_OF(i), rows - 1);
    const uint column = IS_COLUMN(COLUMN_OF(j)) ? COLUMN_OF(j) : 0;
    sums[i][j] = finished(sums[i][j], bias, tile.product * COLUMNS + column, residual,
                          OUTPUT_AT(row, tile.product, column));
  }
#endif
  FOR_ITEM_ROWS(i) FOR_ITEM_VECTORS(j) {
    if (ROW_OF(i) >= rows || !IS_COLUMN(COLUMN_OF(j))) continue;
    const uint at = OUTPUT_AT(ROW_OF(i), tile.product, COLUMN_OF(j));
#if IS_RAGGED
    store_lanes(sums[i][j], COLUMNS - COLUMN_OF(j), bias, tile.product * COLUMNS + COLUMN_OF(j),
                residual, output, at);
#else
    store_whole(sums[i][j], output + at);
#endif
  }
}

INLINE void store_partial(Vector sums[ITEM_M][ITEM_VECTORS], Tile tile, Spread spread,
                          global float* partial, uint rows) {
  FOR_ITEM_ROWS(i) FOR_ITEM_VECTORS(j) {
    if (ROW_OF(i) >= rows || !IS_COLUMN(COLUMN_OF(j))) continue;
    ((global Vector*)partial)[PARTIAL_AT(tile.split, ROW_OF(i), tile.product,
                                         COLUMN_OF(j) / VECTOR_WIDTH)] = sums[i][j];
  }
}

#if SPLITS > 1
#define STORE_SUMS(sums, tile, spread) store_partial(sums, tile, spread, partial, rows)
#else
#define STORE_SUMS(sums, tile, spread) store_results(sums, tile, spread, bias, residual, output, rows)
#endif

#if SPLITS > 1 && JOIN_IS_LAUNCH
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

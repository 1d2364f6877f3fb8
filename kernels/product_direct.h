// The product straight from global memory into registers, with no local memory and no barrier.
//
// Device:  ON_CPU  1 makes one work-item do all of a group's items in turn, a panel at a time

#pragma once

#define SPLIT_DEPTH ((DEPTH + SPLITS - 1) / SPLITS)

// How many elements from k on are neighbours in memory, for all of an item's rows.
INLINE uint run_length(uint k, bool is_clear_of_sides) {
#if GATHERS
  const bool joins_taps = (DILATION_X == 1) & (PRODUCTS == 1) & is_clear_of_sides;
  return joins_taps ? FILTER_W * CHANNELS - k % (FILTER_W * CHANNELS)
                    : GROUP_CHANNELS - k % GROUP_CHANNELS;
#else
  return DEPTH;
#endif
}

// One k, given the left matrix's element in row i.
#define ADD_PRODUCTS(element)                          \
  Vector right[ITEM_VECTORS];                          \
  FOR_ITEM_VECTORS(j) right[j] = weights[j];           \
  FOR_ITEM_ROWS(i) {                                   \
    const Vector left = (Vector)(element);             \
    FOR_ITEM_VECTORS(j) sums[i][j] += left * right[j]; \
  }

INLINE void multiply_item(Tile tile, uint first_row, uint first_column, global const Stored* input,
                          global const Weight* packed, uint rows,
                          Vector sums[ITEM_M][ITEM_VECTORS]) {
  Place windows[ITEM_M];
  bool is_clear_of_sides = true;
  FOR_ITEM_ROWS(i) {
    windows[i] = place_of_row(min(first_row + i, rows - 1), tile.product);
#if GATHERS
    is_clear_of_sides &= windows[i].x >= 0 && windows[i].x + FILTER_W <= WIDTH;
#endif
    FOR_ITEM_VECTORS(j) sums[i][j] = 0;
  }

  global const Stored* zeros = (global const Stored*)(packed + PACKED_WEIGHTS);
  const uint end = min((tile.split + 1) * SPLIT_DEPTH, (uint)DEPTH);
  uint k = min(tile.split * SPLIT_DEPTH, end);
  global const Vector* weights =
      (global const Vector*)(packed + packed_index(tile.product, k, first_column));
  while (k < end) {
    const Place tap = place_of_k(k);
    const uint length = min(end - k, run_length(k, is_clear_of_sides));
    global const Stored* from[ITEM_M];
    FOR_ITEM_ROWS(i) {
      from[i] = exists(windows[i], tap) ? input + (windows[i].offset + tap.offset) : zeros;
    }
    size_t along = 0;
#if PRECISION_IS_FP16 && ON_CPU
    // A CPU converts eight halves in the time of one.
    for (; along + 8 <= length; along += 8) {
      // Volatile keeps them in memory, from where a broadcast is free.
      volatile float8 widened[ITEM_M];
      FOR_ITEM_ROWS(i) widened[i] = vload_half8(0, (global const half*)(from[i] + along));
#pragma unroll 2
      for (uint lane = 0; lane < 8; ++lane, weights += PANEL / VECTOR_WIDTH) {
        ADD_PRODUCTS(((const volatile float*)widened)[8 * i + lane]);
      }
    }
#endif
#pragma unroll DIRECT_UNROLL
    for (; along < length; ++along, weights += PANEL / VECTOR_WIDTH) {
      ADD_PRODUCTS(number_of(from[i][along]));
    }
    k += length;
  }
}

#if ON_CPU
// The hint keeps Intel's compiler from vectorising across a lone work-item.
kernel __attribute__((reqd_work_group_size(1, 1, 1), vec_type_hint(float8))) void product(
    PRODUCT_ARGUMENTS) {
  const Tile tile = tile_of_group();
  const uint end_row = min(tile.row + TILE_M, rows);
  const uint end_column = min(tile.column + TILE_N, (uint)COLUMNS);
#pragma unroll 1
  for (uint column = tile.column; column < end_column; column += ITEM_N) {
#pragma unroll 1
    for (uint row = tile.row; row < end_row; row += ITEM_M) {
      Vector sums[ITEM_M][ITEM_VECTORS];
      multiply_item(tile, row, column, input, packed, rows, sums);
      const Spread spread = {row, 1, column, VECTOR_WIDTH};
      STORE_SUMS(sums, tile, spread);
    }
  }
}
#else
kernel __attribute__((reqd_work_group_size(GROUP_M * GROUP_N, 1, 1))) void product(
    PRODUCT_ARGUMENTS) {
  const Tile tile = tile_of_group();
  const uint row = tile.row + (uint)get_local_id(0) / GROUP_N * ITEM_M;
  const uint column = tile.column + (uint)get_local_id(0) % GROUP_N * ITEM_N;
  if (row >= rows || !IS_COLUMN(column)) return;
  Vector sums[ITEM_M][ITEM_VECTORS];
  multiply_item(tile, row, column, input, packed, rows, sums);
  const Spread spread = {row, 1, column, VECTOR_WIDTH};
  STORE_SUMS(sums, tile, spread);
}
#endif

// The product through local memory, STEP of its depth at a time: an implicit GEMM, since the left
// matrix of a convolution never exists as a whole.
//
// Each 32 work-items form a block of 8 by 4, which owns 8 * ITEM_M rows and 4 * ITEM_N columns. A
// work-item has every eighth of those rows, and every fourth vector of the columns.

#pragma once

#include "product_join.h"
#include "product_stage.h"

#define BLOCK_ROW(item) ((item) / 32 / (GROUP_N / 4) * (8 * ITEM_M))
#define BLOCK_COLUMN(item) ((item) / 32 % (GROUP_N / 4) * (4 * ITEM_N))

#if VARIANT_IS_TENSOR_CORE
#include "product_tensor_core.h"
#else

// NVIDIA serves a 16-byte read in half the time if pairs of near lanes want the same address. This
// order gives that for both matrices.
#define LANE_ROW(item) (((item) >> 1 & 3) | ((item) >> 2 & 4))
#define LANE_VECTOR(item) (((item)&1) | ((item) >> 2 & 2))

INLINE void multiply_stage(local const uint4* stage, uint item, Vector sums[ITEM_M][ITEM_VECTORS]) {
  // From here on the unit is four elements.
  const uint per_chunk = CHUNK / 4;
  local const Packed* lefts =
      (local const Packed*)(stage + (BLOCK_ROW(item) + LANE_ROW(item)) * LEFT_STRIDE);
  local const Packed* rights =
      (local const Packed*)(stage + RIGHT_START) + BLOCK_COLUMN(item) / 4 + LANE_VECTOR(item);
#pragma unroll STAGE_UNROLL
  for (uint quad = 0; quad < STEP / 4; ++quad) {
    VectorParts left[ITEM_M];
    FOR_ITEM_ROWS(i) left[i].whole = unpack(lefts[8 * i * LEFT_STRIDE * per_chunk + quad]);
    UNROLLED for (uint k = 0; k < 4; ++k) {
      Vector right[ITEM_VECTORS];
      FOR_ITEM_VECTORS(j) {
        right[j] = unpack(rights[(4 * quad + k) * RIGHT_STRIDE * per_chunk + 4 * j]);
      }
      FOR_ITEM_ROWS(i) FOR_ITEM_VECTORS(j) sums[i][j] += left[i].at[k] * right[j];
    }
  }
}

#endif

#define STEPS (PADDED_DEPTH / STEP)

kernel __attribute__((reqd_work_group_size(WORK_ITEMS, 1, 1))) void product(PRODUCT_ARGUMENTS) {
  local uint4 stages[STAGES * STAGE_CHUNKS];
  const uint item = get_local_id(0);
  const Tile tile = tile_of_group();
  const uint first = tile.split * STEPS / SPLITS;
  const uint end = (tile.split + 1) * STEPS / SPLITS;
  global const uint4* panel =
      (global const uint4*)(packed + packed_index(tile.product, 0, tile.column));
  Copier copier;
  start_copier(&copier, tile, item, rows);
  Vector sums[ITEM_M][ITEM_VECTORS];
  FOR_ITEM_ROWS(i) FOR_ITEM_VECTORS(j) sums[i][j] = 0;

#if STAGES == 1
  fetch_stage(&copier, item, first, input, panel, stages);
#pragma unroll 1
  for (uint step = first; step < end; ++step) {
    store_stage(&copier, item, stages);
    barrier(CLK_LOCAL_MEM_FENCE);
    if (step + 1 < end) fetch_stage(&copier, item, step + 1, input, panel, stages);
    multiply_stage(stages, item, sums);
    barrier(CLK_LOCAL_MEM_FENCE);
  }
#else
  UNROLLED for (uint ahead = 0; ahead + 1 < STAGES; ++ahead) {
    if (first + ahead < end) {
      fetch_stage(&copier, item, first + ahead, input, panel, stages + ahead * STAGE_CHUNKS);
      store_stage(&copier, item, stages + ahead * STAGE_CHUNKS);
    }
    __asm__ volatile("cp.async.commit_group;");
  }
  uint full = 0;
  uint free = (STAGES - 1) * STAGE_CHUNKS;
#pragma unroll 1
  for (uint step = first; step < end; ++step) {
    __asm__ volatile("cp.async.wait_group %0;" : : "n"(STAGES - 2) : "memory");
    barrier(CLK_LOCAL_MEM_FENCE);
    const bool has_more = step + STAGES - 1 < end;
    if (has_more) fetch_stage(&copier, item, step + STAGES - 1, input, panel, stages + free);
    __asm__ volatile("cp.async.commit_group;");
    multiply_stage(stages + full, item, sums);
    if (has_more) store_stage(&copier, item, stages + free);
    free = full;
    full = full == (STAGES - 1) * STAGE_CHUNKS ? 0 : full + STAGE_CHUNKS;
  }
#endif

  const Spread spread = {tile.row + BLOCK_ROW(item) + LANE_ROW(item), 8,
                         tile.column + BLOCK_COLUMN(item) + LANE_VECTOR(item) * VECTOR_WIDTH,
                         4 * VECTOR_WIDTH};
  STORE_SUMS(sums, tile, spread);
#if JOIN_IS_LAST
  local uint earlier;
  if (arrives_last(arrivals, &earlier)) {
    load_splits(sums, tile, spread, partial, rows);
    store_results(sums, tile, spread, bias, residual, output, rows);
  }
#endif
}

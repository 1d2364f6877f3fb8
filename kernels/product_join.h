// Lets the last of a tile's work-groups add all its splits, which saves a launch. No group waits for
// another, but one must see what others have written, which OpenCL 1.2 does not promise.

#pragma once

#if JOIN_IS_LAST

INLINE void fence_device(void) {
#if ON_CPU
  mem_fence(CLK_GLOBAL_MEM_FENCE);
#else
  __asm__ volatile("membar.gl;" : : : "memory");
#endif
}

// pack_weights has cleared the counters, and the last group clears its own for the next run.
INLINE bool arrives_last(global uint* arrivals, local uint* earlier) {
  const uint group = get_group_id(0);
  global uint* counter =
      arrivals + group / (COLUMN_TILES * SPLITS) * COLUMN_TILES + group % COLUMN_TILES;
  fence_device();
  barrier(CLK_GLOBAL_MEM_FENCE);
  if (get_local_id(0) == 0) {
    *earlier = atomic_inc(counter);
    if (*earlier == SPLITS - 1) *counter = 0;
    fence_device();
  }
  barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
  return *earlier == SPLITS - 1;
}

// Past the compute unit's own cache, which others' stores do not reach.
INLINE Vector load_fresh(global const float* from) {
#if ON_CPU
  return *(global const Vector*)from;
#else
  VectorParts parts;
  UNROLLED for (uint lane = 0; lane < VECTOR_WIDTH; lane += 4) {
    __asm__ volatile("ld.global.cg.v4.f32 {%0, %1, %2, %3}, [%4];"
                     : "=f"(parts.at[lane]), "=f"(parts.at[lane + 1]), "=f"(parts.at[lane + 2]),
                       "=f"(parts.at[lane + 3])
                     : "l"(from + lane));
  }
  return parts.whole;
#endif
}

// Always in the same order, so that the result does not depend on who was last.
INLINE void load_splits(Vector sums[ITEM_M][ITEM_VECTORS], Tile tile, Spread spread,
                        global const float* partial, uint rows) {
  FOR_ITEM_ROWS(i) FOR_ITEM_VECTORS(j) sums[i][j] = 0;
#pragma unroll 4
  for (uint split = 0; split < SPLITS; ++split) {
    FOR_ITEM_ROWS(i) FOR_ITEM_VECTORS(j) {
      const uint row = min(ROW_OF(i), rows - 1);
      const uint column = IS_COLUMN(COLUMN_OF(j)) ? COLUMN_OF(j) : tile.column;
      sums[i][j] += load_fresh(
          partial + PARTIAL_AT(split, row, tile.product, column / VECTOR_WIDTH) * VECTOR_WIDTH);
    }
  }
}

#endif

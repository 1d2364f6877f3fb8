// The variant for any GPU: no work-group waits for another. The keys are cut into blocks of whole
// tiles, and `table` has a row for each digit with a column for each block, and then a row of
// totals.
//
// Launch:  3 * PASSES times. The steps count with a group for each block, scan with a group for
// each
//          digit, and move with a group for each block.

#include "sort_tile.h"

INLINE void count_block(local tile_memory* tile, route way, uint first, uint end, uint pass,
                        global uint* column, uint blocks) {
  clear_counts(tile);
  barrier(CLK_LOCAL_MEM_FENCE);
  for (uint start = first; start < end; start += TILE) {
    held_items held;
    FOR_ITEMS(item) held.keys[item] = way.from_keys[min(start + item * GROUP + ITEM, end - 1)];
    FOR_ITEMS(item) {
      if (start + item * GROUP + ITEM < end) {
        atomic_add(&tile->places[ITEM / LANES][digit_of(held.keys[item], pass)], 1);
      }
    }
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  uint counts[OWNED];
  sum_counts(tile, counts);
  FOR_OWNED(own, digit) column[digit * blocks] = counts[own];
}

// Replaces each count by the sum of those before it.
INLINE void scan_row(local tile_memory* tile, global uint* row, uint blocks, global uint* total) {
  const uint share = (blocks + GROUP - 1) / GROUP;
  const uint end = min((ITEM + 1) * share, blocks);
  uint mine = 0;
  for (uint block = ITEM * share; block < end; ++block) mine += row[block];
  uint sum;
  uint before = sum_group_scan_exclusive(mine, &sum, tile->scratch);
  for (uint block = ITEM * share; block < end; ++block) {
    const uint count = row[block];
    row[block] = before;
    before += count;
  }
  if (ITEM == 0) *total = sum;
}

INLINE void move_block(local tile_memory* tile, route way, uint first, uint end, uint pass,
                       const global uint* column, uint blocks, const global uint* totals) {
  uint next[OWNED];
  scan_totals(tile, totals, next);
  FOR_OWNED(own, digit) next[own] += column[digit * blocks];
  for (uint start = first; start < end; start += TILE) {
    const uint length = min(end - start, (uint)TILE);
    held_items held;
    uint counts[OWNED], starts[OWNED];
    load_tile(way, start, length, &held);
    clear_counts(tile);
    barrier(CLK_LOCAL_MEM_FENCE);
    count_tile(tile, &held, pass, counts);
    plan_tile(tile, counts, starts);
    regroup_tile(tile, &held, pass);
    FOR_OWNED(own, digit) {
      tile->shifts[digit] = next[own] - starts[own];
      next[own] += counts[own];
    }
    store_tile(tile, way, length, pass);
  }
}

kernel __attribute__((reqd_work_group_size(GROUP, 1, 1))) void sort_multi_pass(
    SORT_BUFFERS, global uint* table, uint size, uint block_size, uint blocks, uint step) {
  local tile_memory tile;
  const uint pass = step / 3;
  const route way = ROUTE(pass);
  const uint group = get_group_id(0);
  const uint first = group * block_size;
  const uint end = min(first + block_size, size);
  global uint* totals = table + DIGITS * blocks;
  if (step % 3 == 0) {
    count_block(&tile, way, first, end, pass, table + group, blocks);
  } else if (step % 3 == 1) {
    scan_row(&tile, table + group * blocks, blocks, totals + group);
  } else {
    move_block(&tile, way, first, end, pass, table + group, blocks, totals);
  }
}

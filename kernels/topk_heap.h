// topk by one work-item for each row, which keeps the best k so far in a heap with the worst on
// top. Most tiles hold nothing better than that, and cost one comparison for each vector.

#pragma once

#include "topk_keys.h"

DEFINE_FOLD(least_of, Bits, BitsVector, min)

// Fills the hole at `parent` so that the heap of `size` entries gains `entry`.
static void sift_down(global Entry* heap, uint size, uint parent, Entry entry) {
  for (uint child = 2 * parent + 1; child < size; child = 2 * parent + 1) {
    child += precedes(heap[child], heap[min(child + 1, size - 1)]);
    if (!precedes(entry, heap[child])) break;
    heap[parent] = heap[child];
    parent = child;
  }
  heap[parent] = entry;
}

ROW_KERNEL topk_heap(global const Raw* restrict input, global Raw* restrict values,
                     global uint* restrict indices, global Entry* restrict heap, uint columns,
                     uint rows, uint k) {
  if (team_row() >= rows) return;
  input += (size_t)team_row() * columns;
  heap += (size_t)team_row() * k;
  heap[0] = NO_ENTRY;

  Entry worst = NO_ENTRY;
  for (uint first = 0; first < columns; first += TILE) {
    KeyParts held[HELD];
    load_key_tile(input, first, columns, held);
    BitsVector least = held[0].whole;
    FOR_HELD(slot) least = min(least, held[slot].whole);
    if (!precedes((Entry)(least_of(least), first), worst)) continue;

    for (uint at = 0; at < min((uint)TILE, columns - first); ++at) {
      const Entry entry = (Entry)(held[at / VECTOR_WIDTH].at[at % VECTOR_WIDTH], first + at);
      if (!precedes(entry, worst)) continue;
      // The first k are built into a heap from its leaves up.
      sift_down(heap, k, first + at < k ? k - 1 - (first + at) : 0, entry);
      worst = heap[0];
    }
  }

  for (uint size = k; size-- > 0;) {
    write_result(heap[0], input, values, indices, (size_t)team_row() * k + size);
    sift_down(heap, size, 0, heap[size]);
  }
}

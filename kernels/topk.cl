// The k largest or smallest elements of each row, in order, and their columns. Of equal elements
// the one in the lower column comes first.
//
// Tunable:  VARIANT  registers holds the row, which must fit one tile, and picks k times;
//                    radix finds the k-th key digit by digit, then gathers and sorts the winners;
//                    heap has one work-item keep the best so far
//           and those of rows.h, which also gives the launch

#include "topk_keys.h"

#if VARIANT_IS_RADIX
#include "topk_radix.h"
#include "topk_sort.h"
#elif VARIANT_IS_HEAP
#include "topk_heap.h"
#else

INLINE Entry earlier_of(Entry left, Entry right) {
  return precedes(right, left) ? right : left;
}

CLTUNE_DEFINE_COLLECTIVES(earliest, Entry, earlier_of, NO_ENTRY)

ROW_KERNEL topk_registers(global const Raw* restrict input, global Raw* restrict values,
                          global uint* restrict indices, uint row_length, uint rows, uint k) {
  local Entry scratch[CLTUNE_SCRATCH];
  const uint columns = team_columns(row_length, rows);
  input += (size_t)team_row() * columns;
  KeyParts held[HELD];
  load_key_tile(input, 0, columns, held);
  // Padding loses every tie by its column.
  FOR_HELD(slot) {
    if (column_of(slot) >= columns) held[slot].whole = LAST_KEY;
  }

  // The least entry that has not been picked yet, or one that is no greater.
  Entry bound = 0;
  for (uint place = 0; place < k; ++place) {
    Entry best = NO_ENTRY;
    FOR_HELD(slot) FOR_LANES(lane) {
      const Entry entry = (Entry)(held[slot].at[lane], column_of(slot) + lane);
      if (!precedes(entry, bound)) best = earlier_of(best, entry);
    }
    best = TEAM_REDUCE(earliest, best, scratch);
    if (team_member() == 0 && columns > 0) {
      write_result(best, input, values, indices, (size_t)team_row() * k + place);
    }
    bound = (Entry)(best.x, best.y + 1);
  }
}

#endif

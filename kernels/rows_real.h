// Loads, stores and sums for the operators on rows of floating-point numbers.
//
// Device:   ROWS_AHEAD  how many rows further on the next team on this compute unit works
// Tunable:  PREFETCH    1 asks an NVIDIA GPU's cache for that row

#pragma once

#include "rows.h"
#include "vector_access.h"

// The vector at `column`, with `fill` for what lies past the row's end.
INLINE Vector load_piece(global const Stored* row, uint column, uint columns, Number fill) {
#if RAGGED
  if (column + VECTOR_WIDTH <= columns) return load_whole(row + column);
  VectorParts parts;
  parts.whole = (Vector)(fill);
  for (uint at = column; at < columns; ++at) parts.at[at - column] = number_of(row[at]);
  return parts.whole;
#else
  return column < columns ? load_whole(row + column) : (Vector)(fill);
#endif
}

INLINE void store_piece(Vector vector, global Stored* row, uint column, uint columns) {
#if RAGGED
  if (column + VECTOR_WIDTH <= columns) {
    store_whole(vector, row + column);
    return;
  }
  VectorParts parts;
  parts.whole = vector;
  for (uint at = column; at < columns; ++at) {
#if PRECISION_IS_FP16
    vstore_half(parts.at[at - column], at, (global half*)row);
#else
    row[at] = parts.at[at - column];
#endif
  }
#else
  if (column < columns) store_whole(vector, row + column);
#endif
}

// Loads the work-item's share of the tile at `first`, with `fill` past the row's end.
INLINE void load_tile(global const Stored* row, uint first, uint columns, Number fill,
                      Vector* held) {
  if (first + TILE <= columns) {
    row += first + column_of(0);
    FOR_HELD(slot) held[slot] = load_whole(row + slot * TEAM * VECTOR_WIDTH);
    return;
  }
#if RAGGED
  FOR_HELD(slot) held[slot] = load_piece(row, first + column_of(slot), columns, fill);
#else
  // All the loads go before the first conversion, which would wait for its own.
  Packed packed[HELD];
  FOR_HELD(slot) {
    const uint column = first + column_of(slot);
    packed[slot] = column < columns ? load_packed(row + column) : (Packed)(0);
  }
  FOR_HELD(slot) {
    const Vector vector = unpack(packed[slot]);
    held[slot] = first + column_of(slot) < columns ? vector : (Vector)(fill);
  }
#endif
}

// A team that fills a compute unit's registers leaves the memory idle while it computes, unless
// the next team's row is on its way meanwhile.
INLINE void prefetch_next_row(global const Stored* row, uint columns, uint rows) {
#if PREFETCH
  const uint line = 128 / sizeof(Stored);
  if (team_row() + ROWS_AHEAD >= rows) return;
  row += (size_t)ROWS_AHEAD * columns;
#pragma unroll
  for (uint first = 0; first < TILE; first += TEAM * line) {
    const uint column = first + team_member() * line;
    if (column < columns) __asm__ volatile("prefetch.global.L2 [%0];" : : "l"(row + column));
  }
#endif
}

DEFINE_FOLD(sum_of, Number, Vector, CLTUNE_ADD)

// Kahan's summation, with which a row of any length is as accurate as a short one.
INLINE void add_carefully(Vector term, Vector* sum, Vector* excess) {
  const Vector corrected = term - *excess;
  const Vector total = *sum + corrected;
  *excess = (total - *sum) - corrected;
  *sum = total;
}

// How a team of work-items shares a row of a dense row-major matrix.
//
// Device:   ON_CPU          1 lets a row start and end within a vector
// Tunable:  TEAM            the work-items of a row: a power of two
//           ROWS_PER_GROUP  the teams of a work-group
//           VECTOR_WIDTH    the elements of a load. Unless RAGGED, it must divide the row's length
//           PER_ITEM        the elements that a work-item holds at once
// Launch:   TEAM work-items for each row, rounded up to whole groups
//
// A team takes a tile of TEAM * PER_ITEM columns at a time. Neighbouring work-items hold
// neighbouring vectors of it.

#pragma once

#define CLTUNE_GROUP_SIZE (TEAM * ROWS_PER_GROUP)
#include "cltune/collectives.h"
#include "elements.h"

#define HELD (PER_ITEM / VECTOR_WIDTH)
#define TILE (TEAM * PER_ITEM)

#if ON_CPU && !VARIANT_IS_REGISTERS && VECTOR_WIDTH > 1
#define RAGGED 1
#else
#define RAGGED 0
#endif

#define ROW_KERNEL kernel __attribute__((reqd_work_group_size(CLTUNE_GROUP_SIZE, 1, 1))) void
#define FOR_HELD(slot) _Pragma("unroll") for (uint slot = 0; slot < HELD; ++slot)

#if TEAM == 1
#define TEAM_REDUCE(name, value, scratch) ((void)(scratch), (value))
#else
#define TEAM_REDUCE(name, value, scratch) name##_team_reduce(value, TEAM, scratch)
#endif

// Defines name(vector), which combines a vector's elements.
#define DEFINE_FOLD(name, Type, VectorType, combine)                                    \
  INLINE Type name(VectorType vector) {                                                 \
    union {                                                                             \
      VectorType whole;                                                                 \
      Type at[VECTOR_WIDTH];                                                            \
    } parts;                                                                            \
    parts.whole = vector;                                                               \
    _Pragma("unroll") for (uint gap = VECTOR_WIDTH / 2; gap > 0; gap /= 2) {            \
      _Pragma("unroll") for (uint lane = 0; lane < VECTOR_WIDTH / 2; ++lane) {          \
        if (lane < gap) parts.at[lane] = combine(parts.at[lane], parts.at[lane + gap]); \
      }                                                                                 \
    }                                                                                   \
    return parts.at[0];                                                                 \
  }

INLINE uint team_member(void) {
  return cltune_item() % TEAM;
}

INLINE uint team_row(void) {
  return (uint)get_group_id(0) * ROWS_PER_GROUP + cltune_item() / TEAM;
}

// Teams past the last row must still reach the barriers, so they get a row of no columns.
INLINE uint team_columns(uint columns, uint rows) {
  return ROWS_PER_GROUP == 1 || team_row() < rows ? columns : 0;
}

// Where a work-item's vector starts in the tile.
INLINE uint column_of(uint slot) {
  return (slot * TEAM + team_member()) * VECTOR_WIDTH;
}

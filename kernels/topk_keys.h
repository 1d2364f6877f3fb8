// The order of topk's results as that of unsigned keys, least first.
//
// Problem:  PRECISION  the elements' type; they are only ever handled as bits
//           ORDER      largest or smallest
// Device:   HAS_INT64  1 compares a key and its column as one integer

#pragma once

#include "rows.h"

#define KEY_BITS (8 * (uint)sizeof(Stored))
#define KEY_SIGN ((Bits)1 << (KEY_BITS - 1))
#define LAST_KEY (KEY_SIGN - 1 + KEY_SIGN)

#if PRECISION_IS_FP16
#define RAW ushort
#define INFINITY_BITS 0x7C00u
#elif PRECISION_IS_FP32
#define RAW uint
#define INFINITY_BITS 0x7F800000u
#else
#define RAW BITS
#define INFINITY_BITS 0x7FF0000000000000ul
#endif

typedef RAW Raw;
typedef WIDE(RAW) RawVector ALIGNED_AS(RAW);

typedef union {
  BitsVector whole;
  Bits at[VECTOR_WIDTH];
} KeyParts;

// A key and its column. No two of a row are equal, so any sort of them is stable.
typedef PASTE(BITS, 2) Entry;
#define NO_ENTRY ((Entry)(LAST_KEY, UINT_MAX))

INLINE bool precedes(Entry left, Entry right) {
#if PRECISION_IS_FP64 || PRECISION_IS_I64 || PRECISION_IS_U64 || !HAS_INT64
  return (left.x < right.x) | ((left.x == right.x) & (left.y < right.y));
#else
  return upsample(left.x, left.y) < upsample(right.x, right.y);
#endif
}

// All NaN share the key above +inf's, and both zeros share one.
INLINE BitsVector keys_of(BitsVector bits) {
#if IS_FLOATING
  const BitsVector magnitude = bits & (KEY_SIGN - 1);
  const BitsVector signed_key = bits == magnitude ? KEY_SIGN + magnitude : KEY_SIGN - magnitude;
  const BitsVector rising = magnitude > INFINITY_BITS ? (BitsVector)(LAST_KEY) : signed_key;
#elif PRECISION_IS_I32 || PRECISION_IS_I64
  const BitsVector rising = bits ^ KEY_SIGN;
#else
  const BitsVector rising = bits;
#endif
#if ORDER_IS_LARGEST
  return LAST_KEY - rising;
#else
  return rising;
#endif
}

// The keys of the vector at `column`. Those past the row's end mean nothing.
INLINE BitsVector load_keys(global const Raw* row, uint column, uint columns) {
  KeyParts bits;
  bits.whole = 0;
  if (RAGGED ? column + VECTOR_WIDTH <= columns : column < columns) {
    bits.whole = PASTE(convert_, WIDE(BITS))(*(global const RawVector*)(row + column));
  } else if (RAGGED) {
    for (uint at = column; at < columns; ++at) bits.at[at - column] = row[at];
  }
  return keys_of(bits.whole);
}

// Loads the work-item's share of the tile at `first`.
INLINE void load_key_tile(global const Raw* row, uint first, uint columns, KeyParts* held) {
  FOR_HELD(slot) held[slot].whole = load_keys(row, first + column_of(slot), columns);
}

#define FOR_LANES(lane) _Pragma("unroll") for (uint lane = 0; lane < VECTOR_WIDTH; ++lane)

INLINE bool is_in_row(uint vector_column, uint lane, uint columns) {
  return vector_column + (RAGGED ? lane : 0) < columns;
}

// Values are fetched again, since keys do not keep a zero's sign or a NaN's payload.
INLINE void write_result(Entry entry, global const Raw* row, global Raw* values,
                         global uint* indices, size_t place) {
  values[place] = row[entry.y];
  indices[place] = (uint)entry.y;
}

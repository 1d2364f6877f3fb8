// Plain references for reduce, segmented-reduce and scan: serial loops over blocks of the input.

#define VECTOR_WIDTH 1
#include "elements.h"

typedef struct {
  Number value;
  // What rounding has taken from a floating sum (Kahan, 1965).
  Number lost;
  uint place;
} Tally;

#if OP_IS_ARGMAX
typedef uint Result;
#define RESULT(tally, first) ((tally).place - (first))
#else
typedef Number Result;
#define RESULT(tally, first) (tally).value
#endif

Tally empty_tally(uint first) {
#if OP_IS_SUM
  const Tally tally = {0, 0, first};
#elif OP_IS_MIN
  const Tally tally = {HIGHEST, 0, first};
#else
  const Tally tally = {LOWEST, 0, first};
#endif
  return tally;
}

void add(Tally* tally, Number value, uint place) {
#if OP_IS_SUM && IS_FLOATING
  const Number term = value + tally->lost;
  const Number sum = tally->value + term;
  tally->lost = isfinite(sum) ? term - (sum - tally->value) : 0;
  tally->value = sum;
#elif OP_IS_SUM
  tally->value = (Number)((Bits)tally->value + (Bits)value);
#else
#if OP_IS_MIN
  const bool keeps = value >= tally->value;
#else
  const bool keeps = value <= tally->value;
#endif
  if (keeps || tally->value != tally->value) return;
  tally->value = value;
  tally->place = place;
#endif
}

Tally tally_of(global const Stored* input, uint first, uint end) {
  Tally tally = empty_tally(first);
  for (uint index = first; index < end; ++index) add(&tally, number_of(input[index]), index);
  return tally;
}

Tally tally_of_blocks(global const Tally* blocks, uint count) {
  Tally tally = empty_tally(0);
  for (uint index = 0; index < count; ++index) add(&tally, blocks[index].value, blocks[index].place);
  return tally;
}

kernel void tally_blocks(global const Stored* input, global Tally* blocks, uint size, uint block) {
  const uint first = get_global_id(0) * block;
  blocks[get_global_id(0)] = tally_of(input, first, min(first + block, size));
}

kernel void reduce_reference(global const Tally* blocks, global Result* output, uint count) {
  *output = RESULT(tally_of_blocks(blocks, count), 0);
}

kernel void segmented_reduce_reference(global const Stored* input, global const uint* offsets,
                                       global Result* output, uint size) {
  const uint segment = get_global_id(0);
  const uint end = min(offsets[segment + 1], size);
  output[segment] = RESULT(tally_of(input, offsets[segment], end), offsets[segment]);
}

kernel void scan_reference(global const Stored* input, global const Tally* blocks,
                           global Number* output, uint size, uint block) {
  const uint first = get_global_id(0) * block;
  Tally tally = tally_of_blocks(blocks, get_global_id(0));
  for (uint index = first; index < min(first + block, size); ++index) {
    output[index] = tally.value;
    add(&tally, number_of(input[index]), index);
#if MODE_IS_INCLUSIVE
    output[index] = tally.value;
#endif
  }
}

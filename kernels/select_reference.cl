// The plain reference for select: serial loops over blocks of the input.

#define VECTOR_WIDTH 1
#include "elements.h"

#define INPUTS global const Stored *input, global const Stored *threshold, global const uchar *flags

bool is_kept(INPUTS, uint index) {
#if KEEP_IS_FLAGGED
  return flags[index] != 0;
#elif KEEP_IS_GREATER
  return number_of(input[index]) > number_of(threshold[0]);
#elif KEEP_IS_LESS
  return number_of(input[index]) < number_of(threshold[0]);
#else
  return number_of(input[index]) != number_of(threshold[0]);
#endif
}

kernel void count_blocks(INPUTS,
                         global uint* counts, uint size, uint block) {
  const uint first = get_global_id(0) * block;
  uint kept = 0;
  for (uint index = first; index < min(first + block, size); ++index) {
    kept += is_kept(input, threshold, flags, index);
  }
  counts[get_global_id(0)] = kept;
}

kernel void select_reference(INPUTS,
                             global const uint* counts, global Stored* output, global uint* count,
                             uint size, uint block) {
  const uint first = get_global_id(0) * block;
  uint place = 0;
  for (uint other = 0; other < get_global_id(0); ++other) place += counts[other];
  for (uint index = first; index < min(first + block, size); ++index) {
    if (is_kept(input, threshold, flags, index)) output[place++] = input[index];
  }
  if (first + block >= size) *count = place;
}

// What concat must give, with one work-item for each row.

#define VECTOR_WIDTH 1

#include "elements.h"

kernel void concat_reference(global const Stored* first, global const Stored* second,
                             global const Stored* third, global const Stored* fourth,
                             global Stored* output, uint4 widths, uint rows) {
  const size_t row = get_global_id(0);
  if (row >= rows) return;
  output += row * (widths.s0 + widths.s1 + widths.s2 + widths.s3);
  for (uint i = 0; i < widths.s0; ++i) *output++ = first[row * widths.s0 + i];
  for (uint i = 0; i < widths.s1; ++i) *output++ = second[row * widths.s1 + i];
  for (uint i = 0; i < widths.s2; ++i) *output++ = third[row * widths.s2 + i];
  for (uint i = 0; i < widths.s3; ++i) *output++ = fourth[row * widths.s3 + i];
}

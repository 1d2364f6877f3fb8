// Writes out a strided view of up to six sides, with a border around it, and converts its elements.
// A stride may be 0, which repeats, or negative, which reverses.
//
// Problem:  PRECISION, RESULT  the input's and the output's type
//           BORDER             none, constant, edge, reflect or wrap
// Tunable:  GROUP              work-items in a group
//           PER_ITEM           elements of one row for each work-item, which share its divisions
// Launch:   ceil(row / PER_ITEM) work-items for each row of the output

#include "conversion.h"

// The place in the view for one in the padded view, counted from the view's first; -1 for the fill.
INLINE int source_of(int place, int side) {
#if BORDER_IS_CONSTANT
  return place >= 0 && place < side ? place : -1;
#elif BORDER_IS_EDGE
  return clamp(place, 0, side - 1);
#elif BORDER_IS_REFLECT
  const uint period = max(2u * (side - 1), 1u);
  const uint phase = abs(place) % period;
  return min(phase, period - phase);
#elif BORDER_IS_WRAP
  return place % side + (place % side < 0 ? side : 0);
#else
  return place;
#endif
}

#define FIND_ALONG(axis)                                                      \
  if (padded.axis > 1) {                                                      \
    const int place = source_of(rest % padded.axis - before.axis, size.axis); \
    rest /= padded.axis;                                                      \
    is_inside &= place >= 0;                                                  \
    start += max(place, 0) * strides.axis;                                    \
  }

// Each vector has the fastest side first.
__attribute__((reqd_work_group_size(GROUP, 1, 1))) kernel void rearrange(
    global const Stored* restrict input, global const Stored* fill, global Result* restrict output,
    int8 size, int8 strides, int8 before, int8 padded, int offset, uint rows) {
  const uint parts = (padded.s0 - 1) / PER_ITEM + 1;
  const uint row = (uint)get_global_id(0) / parts;
  const uint part = (uint)get_global_id(0) % parts;
  if (row >= rows) return;
  int rest = row;
  int start = offset;
  bool is_inside = true;
  FIND_ALONG(s1);
  FIND_ALONG(s2);
  FIND_ALONG(s3);
  FIND_ALONG(s4);
  FIND_ALONG(s5);

  // A CPU's work-item takes a run of elements; on a GPU, neighbours take neighbouring ones.
  const uint first = ON_CPU ? part * PER_ITEM : part;
  const uint end = ON_CPU ? min(first + PER_ITEM, (uint)padded.s0) : padded.s0;
  output += row * padded.s0;
  for (uint column = first; column < end; column += ON_CPU ? 1 : parts) {
    const int place = source_of((int)column - before.s0, size.s0);
#if BORDER_IS_CONSTANT
    store_converted(is_inside && place >= 0 ? input[start + place * strides.s0] : *fill,
                    output + column);
#else
    store_converted(input[start + place * strides.s0], output + column);
#endif
  }
}

// Where in the whole tensor each window's first maximum lies, for planes of up to three sides.
// Each vector has the width first.
//
// Problem:  ORDER  rows, or columns to count a plane's places with the width slowest
// Tunable:  GROUP  work-items in a group
// Launch:   a work-item for each window

#define VECTOR_WIDTH 1

#include "elements.h"

INLINE int4 split(uint at, int4 sides) {
  return (int4)(at % sides.x, at / sides.x % sides.y, at / sides.x / sides.y % sides.z,
                at / sides.x / sides.y / sides.z);
}

INLINE int row_major(int4 place, int4 size) {
  return ((place.w * size.z + place.z) * size.y + place.y) * size.x + place.x;
}

INLINE int counted(int4 place, int4 size) {
#if ORDER_IS_COLUMNS
  return row_major(place.zyxw, size.zyxw);
#else
  return row_major(place, size);
#endif
}

kernel void pooling_indices(global const Stored* input, global long* output, int4 size,
                            int4 windows, int4 filter, int4 stride, int4 dilation, int4 padding,
                            uint count) {
  if (get_global_id(0) >= count) return;
  const int4 corner = split(get_global_id(0), windows) * stride - padding;
  Number largest = 0;
  int found = -1;
  for (int z = 0; z < filter.z; ++z) {
    for (int y = 0; y < filter.y; ++y) {
      for (int x = 0; x < filter.x; ++x) {
        const int4 place = corner + (int4)(x, y, z, 0) * dilation;
        if (any(place < 0 || place >= size)) continue;
        const Number value = number_of(input[row_major(place, size)]);
        if (found >= 0 && !(value > largest)) continue;
        largest = value;
        found = counted(place, size);
      }
    }
  }
  output[get_global_id(0)] = found;
}

// The reference finds the maximum, and then the first tap that has it.
kernel void pooling_indices_reference(global const Stored* input, global long* output, int4 size,
                                      int4 windows, int4 filter, int4 stride, int4 dilation,
                                      int4 padding, uint count) {
  if (get_global_id(0) >= count) return;
  const int4 corner = split(get_global_id(0), windows) * stride - padding;
  Number largest = LOWEST;
  output[get_global_id(0)] = -1;
  for (int pass = 0; pass < 2; ++pass) {
    for (int tap = filter.x * filter.y * filter.z - 1; tap >= 0; --tap) {
      const int4 place = corner + split(tap, filter) * dilation;
      if (!all(place >= 0 && place < size)) continue;
      const Number value = number_of(input[row_major(place, size)]);
      largest = fmax(largest, value);
      if (pass == 1 && value == largest) output[get_global_id(0)] = counted(place, size);
    }
  }
}

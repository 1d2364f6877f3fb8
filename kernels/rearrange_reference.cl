// What rearrange must give, with one work-item for each element.

#include "conversion.h"

kernel void rearrange_reference(global const Stored* input, global const Stored* fill,
                                global Result* output, int8 size, int8 strides, int8 before,
                                int8 padded, int offset, uint count) {
  if (get_global_id(0) >= count) return;
  int sides[8], steps[8], margins[8], extents[8];
  vstore8(size, 0, sides);
  vstore8(strides, 0, steps);
  vstore8(before, 0, margins);
  vstore8(padded, 0, extents);
  int rest = get_global_id(0);
  for (int axis = 0; axis < 6; ++axis) {
    const int last = sides[axis] - 1;
    int place = rest % extents[axis] - margins[axis];
    rest /= extents[axis];
    while (place < 0 || place > last) {
#if BORDER_IS_CONSTANT
      store_converted(*fill, output + get_global_id(0));
      return;
#elif BORDER_IS_REFLECT
      place = last == 0 ? 0 : place < 0 ? -place : last - (place - last);
#elif BORDER_IS_WRAP
      place += place < 0 ? sides[axis] : -sides[axis];
#else
      place = place < 0 ? 0 : last;
#endif
    }
    offset += place * steps[axis];
  }
  store_converted(input[offset], output + get_global_id(0));
}

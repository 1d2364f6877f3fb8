// What transpose must give, with one work-item for each element.

#include "conversion.h"

kernel void transpose_reference(global const Stored* input, global Result* output, uint columns,
                                uint rows, uint count) {
  const uint at = get_global_id(0);
  if (at >= count) return;
  const uint matrix = at / columns / rows;
  store_converted(input[at],
                  output + (matrix * columns + at % columns) * rows + at / columns % rows);
}

// Transposes each matrix of a batch, and converts its elements. With the channels as rows and the
// pixels as columns, that is NCHW to NHWC.
//
// Problem:  PRECISION, RESULT        the input's and the output's type
// Tunable:  TILE_ROWS, TILE_COLUMNS  the part of the input that a work-group moves
//           GROUP                    work-items; several share the tile through local memory, so
//                                    that they both read and write neighbouring addresses
// Launch:   a work-group for each tile

#include "conversion.h"

#define TILE (TILE_ROWS * TILE_COLUMNS)
// Odd, so that a column of the tile lies in different banks.
#define PITCH (TILE_ROWS | 1)

__attribute__((reqd_work_group_size(GROUP, 1, 1))) kernel void transpose(
    global const Stored* restrict input, global Result* restrict output, uint columns, uint rows) {
  const uint across = (columns - 1) / TILE_COLUMNS + 1;
  const uint down = (rows - 1) / TILE_ROWS + 1;
  const uint tile = get_group_id(0);
  const uint left = tile % across * TILE_COLUMNS;
  const uint top = tile / across % down * TILE_ROWS;
  const uint first = tile / across / down * rows * columns;
  const uint width = min(columns - left, (uint)TILE_COLUMNS);
  const uint height = min(rows - top, (uint)TILE_ROWS);
  input += first + top * columns + left;
  output += first + left * rows + top;

#if GROUP == 1
  for (size_t column = 0; column < width; ++column) {
    for (size_t row = 0; row < TILE_ROWS; ++row) {
      if (row < height)
        store_converted(input[row * columns + column], output + column * rows + row);
    }
  }
#else
  local Stored staged[TILE_COLUMNS * PITCH];
#pragma unroll
  for (uint turn = 0; turn < TILE / GROUP; ++turn) {
    const uint at = turn * GROUP + get_local_id(0);
    const uint row = at / TILE_COLUMNS;
    const uint column = at % TILE_COLUMNS;
    // Reading the edge again needs no branch, so all the loads are in flight together.
    staged[column * PITCH + row] = input[min(row, height - 1) * columns + min(column, width - 1)];
  }
  barrier(CLK_LOCAL_MEM_FENCE);
#pragma unroll
  for (uint turn = 0; turn < TILE / GROUP; ++turn) {
    const uint at = turn * GROUP + get_local_id(0);
    const uint row = at % TILE_ROWS;
    const uint column = at / TILE_ROWS;
    if (row < height && column < width) {
      store_converted(staged[column * PITCH + row], output + (column * rows + row));
    }
  }
#endif
}

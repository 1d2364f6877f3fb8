// Transposes a matrix of `rows` by `columns`.
//
// Tunable:  TILE      the side of the square that a work-group moves
//           ROWS      the work-group's height; each work-item moves TILE / ROWS elements
//           PADDING   spare columns in the tile, which spread a column over the memory's banks

#ifndef TILE
#define TILE 16
#endif
#ifndef ROWS
#define ROWS 16
#endif
#ifndef PADDING
#define PADDING 0
#endif

kernel __attribute__((reqd_work_group_size(TILE, ROWS, 1))) void transpose(
    global const float* input, global float* output, int rows, int columns) {
  local float tile[TILE][TILE + PADDING];
  const int x = get_local_id(0);
  const int left = get_group_id(0) * TILE;
  const int top = get_group_id(1) * TILE;

  // Neighbouring work-items touch neighbouring addresses, both when reading and when writing.
  for (int y = get_local_id(1); y < TILE; y += ROWS) {
    if (top + y < rows && left + x < columns) tile[y][x] = input[(top + y) * columns + left + x];
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  for (int y = get_local_id(1); y < TILE; y += ROWS) {
    if (left + y < columns && top + x < rows) output[(left + y) * rows + top + x] = tile[x][y];
  }
}

kernel void transpose_reference(global const float* input, global float* output, int rows,
                                int columns) {
  const int column = get_global_id(0);
  const int row = get_global_id(1);
  if (row < rows && column < columns) output[column * rows + row] = input[row * columns + column];
}

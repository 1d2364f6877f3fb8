// One step of heat spreading over a plate whose edges keep their temperature.
//
// Tunable:  ROWS    the cells, one below the other, that a work-item updates
//           UNROLL  whether that loop is unrolled
// Problem:  PRECISION_IS_FP16, _FP32 or _FP64  the type that temperatures are stored in

#if PRECISION_IS_FP16
typedef half cell;
typedef float real;
#define LOAD(from, index) vload_half(index, from)
#define STORE(to, index, value) vstore_half(value, index, to)
#else
#if PRECISION_IS_FP64
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
typedef double cell;
#else
typedef float cell;
#endif
typedef cell real;
#define LOAD(from, index) (from)[index]
#define STORE(to, index, value) (to)[index] = (value)
#endif

kernel void stencil(global const cell* before, global cell* after, int width, int height,
                    float rate) {
  const int x = get_global_id(0);
  const int top = get_global_id(1) * ROWS;
  if (x >= width || top >= height) return;
  const int left = max(x - 1, 0);
  const int right = min(x + 1, width - 1);

  // Going down the column, two of a cell's five values are already in registers.
  real above = LOAD(before, max(top - 1, 0) * width + x);
  real here = LOAD(before, top * width + x);
#if UNROLL
#pragma unroll
#else
#pragma unroll 1
#endif
  for (int row = 0; row < ROWS; ++row) {
    const int y = top + row;
    if (y >= height) break;
    const real below = LOAD(before, min(y + 1, height - 1) * width + x);
    const real around = above + below + LOAD(before, y * width + left) + LOAD(before, y * width + right);
    const bool is_edge = x == 0 || y == 0 || x == width - 1 || y == height - 1;
    STORE(after, y * width + x, is_edge ? here : here + rate * (around - 4 * here));
    above = here;
    here = below;
  }
}

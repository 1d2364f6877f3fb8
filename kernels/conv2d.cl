// 2D correlation, one channel, row-major with dense rows:
//
//   output[y][x] = sum of weights[j][i] * input[y + j - FILTER_H / 2][x + i - FILTER_W / 2]
//
// Problem:  FILTER_W, FILTER_H    the filter's size, 1 to 31
//           PRECISION             fp16, fp32 or fp64; HALF_ARITHMETIC 0 sums fp16 in float
//           BORDER                zero, replicate, reflect, or valid (no offset, smaller output)
// Device:   ON_CPU                1 keeps the code for the image's edges in short loops
//           ON_FPGA               1 selects the kernel that VARIANT names, in a file of its own
//           CONSTANT_WEIGHTS      1 if the weights fit in constant memory
// Tunable:  BLOCK_X, BLOCK_Y      work-group shape
//           VECTOR_WIDTH          pixels in one load, multiply-add or store
//           OUTPUTS_X, OUTPUTS_Y  vectors across and rows down in a work-item's tile: more reuse,
//                                 more registers
//           STAGING               local copies the group's input to local memory; registers
//                                 reads global memory directly
//           LOADS                 shifted loads a row again, unaligned, for each filter column;
//                                 aligned loads it once and shifts it in registers; masked also
//                                 tests each aligned load, to keep edge tiles on the fast path
//           WEIGHTS               direct from their buffer, or copied to local memory
//           PREFETCH              1 asks an NVIDIA GPU's cache for the input rows in advance
//           UNROLL                none, columns or all of the filter's loops
//           STORES                cached, or streaming past the cache
// Launch:   ceil(output width / (OUTPUTS_X * VECTOR_WIDTH)) by ceil(output height / OUTPUTS_Y),
//           rounded up to whole groups. Buffers start on a multiple of the vector's size.
//
// A work-item computes a tile of outputs from a window of input. It walks the window's rows once,
// adding each to every row of the tile that uses it.

#if ON_FPGA && defined(VARIANT_IS_LINE_BUFFER)
#include "conv2d_fpga_line_buffer.h"
#elif ON_FPGA
#include "conv2d_fpga_ndrange.h"
#else

#include "conv2d_border.h"
#include "conv2d_edge.h"
#include "conv2d_stage.h"
#include "conv2d_tile.h"

#if !defined(LOADS_IS_SHIFTED) && defined(UNROLL_IS_NONE)
#error "Shifting in registers needs constant indices, so UNROLL=none needs LOADS=shifted"
#endif
#if defined(LOADS_IS_MASKED) && defined(STAGING_IS_LOCAL)
#error "Local memory already holds the border, so LOADS=masked needs STAGING=registers"
#endif

#ifdef STAGING_IS_LOCAL
typedef const local real* plane_pointer;
#define LOAD_SHIFTED(from) LOAD_REALS(local, from)
#define LOAD_ALIGNED(from) (*(const local real_vector*)(from))
#else
typedef const global pixel* plane_pointer;
#define LOAD_SHIFTED(from) load_pixels(from)
#define LOAD_ALIGNED(from) load_aligned_pixels(from)
#endif

// A window's place in the image, or in the group's copy of it.
typedef struct {
  plane_pointer plane;
  int width, height;
  int left, top;
} window;

INLINE plane_pointer first_row(const window* source) {
  return source->plane + (ptrdiff_t)source->top * source->width + source->left;
}

// Whether the aligned vector at (x, row) of the window stands for zeros.
INLINE bool is_masked(const window* source, int x, int row) {
#if defined(LOADS_IS_MASKED) && ZERO_OUTSIDE
  // The tile's first vector is known to be inside.
  return (row != ANCHOR_Y && !is_inside(source->top + row, source->height)) ||
         (x != MARGIN_LEFT && !is_inside(source->left + x, source->width));
#else
  return false;
#endif
}

// Adds the window's row `row`, which starts at `from`, to the tile's rows `first` to `last`.
INLINE void add_row(tile_row* sums, const window* source, plane_pointer from,
                    weight_pointer weights, int row, int first, int last) {
#if defined(LOADS_IS_MASKED) && !ZERO_OUTSIDE
  // The border may put another row in this one's place.
  const int y = source_index(source->top + row, source->height);
  from = source->plane + (ptrdiff_t)y * source->width + source->left;
#endif
#ifndef LOADS_IS_SHIFTED
  real values[WINDOW_W];
  UNROLLED for (int x = 0; x < WINDOW_W; x += VECTOR_WIDTH) {
    const real_vector loaded = is_masked(source, x, row) ? (real_vector)0 : LOAD_ALIGNED(from + x);
    STORE_REALS(private, loaded, values + x);
  }
#endif
  COLUMN_LOOP for (int column = 0; column < FILTER_W; ++column) {
    UNROLLED for (int across = 0; across < OUTPUTS_X; ++across) {
      const int x = FIRST_TAP + across * VECTOR_WIDTH + column;
#ifndef LOADS_IS_SHIFTED
      const real_vector taps = LOAD_REALS(private, values + x);
#else
      const real_vector taps = LOAD_SHIFTED(from + x);
#endif
      UNROLLED for (int down = 0; down < OUTPUTS_Y; ++down) {
        if (down < first || down > last) continue;
        sums[down][across] += taps * (real)weights[(row - down) * WEIGHT_PITCH + column];
      }
    }
  }
}

// The fast path. The window's first and last rows feed only part of the tile, and are always
// unrolled so that no test for that is left at run time.
INLINE void add_window(tile_row* sums, const window* source, weight_pointer weights) {
  plane_pointer from = first_row(source);
  UNROLLED for (int row = 0; row < OUTPUTS_Y - 1; ++row) {
    add_row(sums, source, from, weights, row, row - FILTER_H + 1, row);
    from += source->width;
  }
  ROW_LOOP for (int row = OUTPUTS_Y - 1; row < FILTER_H; ++row) {
    add_row(sums, source, from, weights, row, 0, OUTPUTS_Y - 1);
    from += source->width;
  }
  UNROLLED for (int row = FILTER_H < OUTPUTS_Y ? OUTPUTS_Y - 1 : FILTER_H; row < WINDOW_H; ++row) {
    add_row(sums, source, from, weights, row, row - FILTER_H + 1, OUTPUTS_Y - 1);
    from += source->width;
  }
}

#ifdef STAGING_IS_REGISTERS

INLINE bool rows_are_inside(const window* source) {
  return source->top >= 0 && source->top <= source->height - WINDOW_H;
}

// A GPU's neighbouring work-items run in step. They answer together, for if they disagreed all
// would wait for both paths.
INLINE bool columns_are_inside(const window* source) {
  const int in_step = ON_CPU ? 1 : BLOCK_X < 32 ? BLOCK_X : 32;
  const int left = source->left - (ON_CPU ? 0 : (int)(get_local_id(0) % in_step) * TILE_W);
  return left >= 0 && left <= source->width - WINDOW_W - (in_step - 1) * TILE_W;
}

INLINE bool suits_fast_path(const window* source) {
#ifndef LOADS_IS_SHIFTED
  if (source->width % VECTOR_WIDTH != 0) return false;
#endif
#ifdef LOADS_IS_MASKED
  return ZERO_OUTSIDE ? true : columns_are_inside(source);
#else
  return rows_are_inside(source) && columns_are_inside(source);
#endif
}

// Asks for all rows at once, where registers would hold the loads of only a few.
INLINE void prefetch_rows(const window* source) {
#if PREFETCH && defined(__NV_CL_C_VERSION)
  if (!rows_are_inside(source)) return;
  plane_pointer line = first_row(source) + MARGIN_LEFT;
  UNROLLED for (int row = 0; row < WINDOW_H; ++row, line += source->width) {
    __asm__ volatile("prefetch.global.L2 [%0];" : : "l"(line));
  }
#endif
}

OUT_OF_LINE void convolve_tile(const global pixel* input, weight_pointer weights,
                               global pixel* output, int width, int height, int x, int y) {
  const window source = {input, width, height, x - MARGIN_LEFT, y - ANCHOR_Y};
  prefetch_rows(&source);
  tile_row sums[OUTPUTS_Y];
  clear_tile(sums);
  if (suits_fast_path(&source)) {
    add_window(sums, &source, weights);
  } else {
#if ON_CPU
    // Sums that two paths share are spilled from a CPU's few registers.
    convolve_edge_tile(input, weights, output, width, height, x, y);
    return;
#else
    add_edge_window(sums, input, width, height, source.left, source.top, weights);
#endif
  }
  store_tile(sums, output, width, height, x, y);
}

#endif

#if ON_CPU && VECTOR_WIDTH > 1
// Stops Intel's CPU compiler from vectorising again, across work-items.
__attribute__((vec_type_hint(real_vector)))
#endif
__attribute__((reqd_work_group_size(BLOCK_X, BLOCK_Y, 1)))
kernel void conv2d(const global pixel* restrict input, const FILTER_SPACE weight* restrict filter,
                   global pixel* restrict output, int width, int height) {
#ifdef WEIGHTS_IS_LOCAL
  local real weights[FILTER_H * WEIGHT_PITCH] __attribute__((aligned(32)));
  real share[WEIGHTS_PER_ITEM];
  fetch_weights(share, filter);
#else
  const weight_pointer weights = filter;
#endif
#ifdef STAGING_IS_LOCAL
  local real_vector stage[STAGE_H * STAGE_COLUMNS];
  fill_stage(stage, input, width, height);
#endif
#ifdef WEIGHTS_IS_LOCAL
  publish_weights(weights, share);
#endif
#if defined(WEIGHTS_IS_LOCAL) || defined(STAGING_IS_LOCAL)
  barrier(CLK_LOCAL_MEM_FENCE);
#endif

  const int x = (int)get_global_id(0) * TILE_W;
  const int y = (int)get_global_id(1) * OUTPUTS_Y;
  if (x >= OUTPUT_LENGTH(width, FILTER_W) || y >= OUTPUT_LENGTH(height, FILTER_H)) return;

#ifdef STAGING_IS_LOCAL
  const window source = {(plane_pointer)stage, STAGE_W, STAGE_H, (int)get_local_id(0) * TILE_W,
                         (int)get_local_id(1) * OUTPUTS_Y};
  tile_row sums[OUTPUTS_Y];
  clear_tile(sums);
  add_window(sums, &source, weights);
  store_tile(sums, output, width, height, x, y);
#else
  convolve_tile(input, weights, output, width, height, x, y);
#endif
}

#endif

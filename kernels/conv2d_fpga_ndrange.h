// The NDRange kernel for FPGAs. A work-group copies its block and the halo to local memory, and
// each work-item then sums one vector of outputs.
//
// Tunable:  BLOCK_X, BLOCK_Y  work-group shape: less halo to read again, more RAM
//           VECTOR_WIDTH      outputs of a work-item
//           SIMD_LANES        work-items that enter the pipeline together (Intel)
//           COMPUTE_UNITS     copies of the pipeline (Intel)
//           UNROLL            none, columns or all: one tap, one row or the filter in a cycle
// Launch:   ceil(output width / VECTOR_WIDTH) by output height, rounded up to whole groups
//
// Every loop has a constant trip count, which keeps the work-items in order and in step.

#include "conv2d_fpga.h"

#define GROUP_ITEMS (BLOCK_X * BLOCK_Y)

// A word of the stage is what the SIMD lanes move together, a vector each.
#define WORD_PIXELS (SIMD_LANES * VECTOR_WIDTH)
#define ROW_WORDS CEIL_DIV(BLOCK_X + MARGIN_VECTORS, SIMD_LANES)
#define STAGE_W (ROW_WORDS * WORD_PIXELS)
#define STAGE_H (BLOCK_Y + FILTER_H - 1)
#define WORDS_PER_PASS (GROUP_ITEMS / SIMD_LANES)

#if SIMD_LANES > 1
__attribute__((num_simd_work_items(SIMD_LANES)))
#endif
#if COMPUTE_UNITS > 1
__attribute__((num_compute_units(COMPUTE_UNITS)))
#endif
__attribute__((reqd_work_group_size(BLOCK_X, BLOCK_Y, 1)))
kernel void conv2d(const global pixel* restrict input, const global weight* restrict filter,
                   global pixel* restrict output, int width, int height) {
  local real stage[STAGE_H][STAGE_W] PARTITIONED(cyclic, VECTOR_WIDTH, 2);
  local real weights[TAPS] IN_REGISTERS;

  const int item_x = get_local_id(0);
  const int item_y = get_local_id(1);
  const int left = get_group_id(0) * (BLOCK_X * VECTOR_WIDTH);
  const int top = get_group_id(1) * BLOCK_Y;

  ROLLED for (int pass = 0; pass < CEIL_DIV(TAPS, GROUP_ITEMS); ++pass) {
    const int tap = pass * GROUP_ITEMS + item_y * BLOCK_X + item_x;
    if (tap < TAPS) weights[tap] = (real)filter[tap];
  }
  ROLLED for (int pass = 0; pass < CEIL_DIV(STAGE_H * ROW_WORDS, WORDS_PER_PASS); ++pass) {
    const uint word = pass * WORDS_PER_PASS + item_y * (BLOCK_X / SIMD_LANES) + item_x / SIMD_LANES;
    const int y = word / ROW_WORDS;
    const int x = word % ROW_WORDS * WORD_PIXELS + item_x % SIMD_LANES * VECTOR_WIDTH;
    if (y < STAGE_H) {
      real values[VECTOR_WIDTH] IN_REGISTERS;
      read_vector(values, input, width, height, left - MARGIN_LEFT + x, top - ANCHOR_Y + y);
      UNROLLED for (int lane = 0; lane < VECTOR_WIDTH; ++lane) stage[y][x + lane] = values[lane];
    }
  }
  barrier(CLK_LOCAL_MEM_FENCE);

  const int x = item_x * VECTOR_WIDTH;
  real sums[VECTOR_WIDTH] IN_REGISTERS;
  UNROLLED for (int lane = 0; lane < VECTOR_WIDTH; ++lane) sums[lane] = 0;
  ROW_LOOP for (int row = 0; row < FILTER_H; ++row) {
    COLUMN_LOOP for (int column = 0; column < FILTER_W; ++column) {
      const real factor = weights[row * FILTER_W + column];
      UNROLLED for (int lane = 0; lane < VECTOR_WIDTH; ++lane) {
        sums[lane] += stage[item_y + row][x + FIRST_TAP + column + lane] * factor;
      }
    }
  }
  write_vector(sums, output, width, height, left + x, top + item_y);
}

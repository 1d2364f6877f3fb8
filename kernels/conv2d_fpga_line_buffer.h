// The single-work-item kernel for FPGAs. The image and its border stream through one pipelined
// loop, a vector in and a vector out in each cycle. The last FILTER_H - 1 rows wait in on-chip RAM,
// and the window that the filter covers slides through registers.
//
// Problem:  MAX_WIDTH         the widest image that the lines hold
//           MIN_ROW_VECTORS   the fewest cycles spent on a row
// Tunable:  VECTOR_WIDTH      pixels in a cycle
// Launch:   one work-item

#include "conv2d_fpga.h"

#define LINE_VECTORS (CEIL_DIV(MAX_WIDTH, VECTOR_WIDTH) + MARGIN_VECTORS)
#define WINDOW_W ((MARGIN_VECTORS + 1) * VECTOR_WIDTH)
#define NEWEST (WINDOW_W - VECTOR_WIDTH)

#if !AMD_FPGA
__attribute__((max_global_work_dim(0)))
#endif
__attribute__((reqd_work_group_size(1, 1, 1)))
kernel void conv2d(const global pixel* restrict input, const global weight* restrict filter,
                   global pixel* restrict output, int width, int height) {
  if (width > MAX_WIDTH) return;

  // Shifting the weights in takes one narrow port and leaves every index constant.
  real weights[TAPS] IN_REGISTERS;
  ROLLED for (int tap = 0; tap < TAPS; ++tap) {
    UNROLLED for (int slot = 0; slot < TAPS - 1; ++slot) weights[slot] = weights[slot + 1];
    weights[TAPS - 1] = (real)filter[tap];
  }

#if FILTER_H > 1
  real lines[FILTER_H - 1][LINE_VECTORS][VECTOR_WIDTH] PARTITIONED(complete, 1)
      PARTITIONED(complete, 3);
#endif
  real window[FILTER_H][WINDOW_W] IN_REGISTERS;

  const int output_vectors = CEIL_DIV(OUTPUT_LENGTH(width, FILTER_W), VECTOR_WIDTH);
  const int row_vectors = max(output_vectors + MARGIN_VECTORS, MIN_ROW_VECTORS);
  const long steps = (long)row_vectors * (OUTPUT_LENGTH(height, FILTER_H) + FILTER_H - 1);
  int across = 0;
  int down = 0;

  // A place in the lines is read a whole row after it was written, so the loop need not wait.
#if !AMD_FPGA
#pragma ivdep safelen(MIN_ROW_VECTORS)
#endif
  PIPELINED for (long step = 0; step < steps; ++step) {
    UNROLLED for (int row = 0; row < FILTER_H; ++row) {
      UNROLLED for (int x = 0; x < NEWEST; ++x) window[row][x] = window[row][x + VECTOR_WIDTH];
    }
    read_vector(&window[FILTER_H - 1][NEWEST], input, width, height,
                across * VECTOR_WIDTH - MARGIN_LEFT, down - ANCHOR_Y);
#if FILTER_H > 1
    // Each line hands its vector to the window and takes the one from the row below.
    UNROLLED for (int row = FILTER_H - 2; row >= 0; --row) {
      UNROLLED for (int lane = 0; lane < VECTOR_WIDTH; ++lane) {
        window[row][NEWEST + lane] = lines[row][across][lane];
        lines[row][across][lane] = window[row + 1][NEWEST + lane];
      }
    }
#endif

    real sums[VECTOR_WIDTH] IN_REGISTERS;
    UNROLLED for (int lane = 0; lane < VECTOR_WIDTH; ++lane) sums[lane] = 0;
    UNROLLED for (int row = 0; row < FILTER_H; ++row) {
      UNROLLED for (int column = 0; column < FILTER_W; ++column) {
        UNROLLED for (int lane = 0; lane < VECTOR_WIDTH; ++lane) {
          sums[lane] += window[row][FIRST_TAP + column + lane] * weights[row * FILTER_W + column];
        }
      }
    }
    // Until the window is full, this lies above or left of the output and nothing is written.
    write_vector(sums, output, width, height, (across - MARGIN_VECTORS) * VECTOR_WIDTH,
                 down - (FILTER_H - 1));

    const bool ends_row = across == row_vectors - 1;
    across = ends_row ? 0 : across + 1;
    down += ends_row;
  }
}

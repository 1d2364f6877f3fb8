// The passes of a 2D FFT over planes in local memory.
//
// A line of OUTER * INNER points is transformed in place by an outer pass, on points INNER apart,
// then twiddles, then an inner pass on neighbouring points. That leaves the spectrum permuted,
// which a product does not mind and the same passes in reverse order undo. A line that is done
// whole has one pass: the outer for columns, which meets global memory, and the inner for rows,
// which meets the product.
//
// Neighbouring work-items take neighbouring lines. So global accesses are contiguous, and with an
// odd pitch local ones have no bank conflicts.

#define INNER_Y (FFT_H / OUTER_Y)
#define OUTER_X (FFT_W / INNER_X)
#define PITCH (FFT_W | 1)
#define PLANE_POINTS (FFT_H * PITCH)
// The roots of unity of the columns, then those of the rows, for the lines that have two passes.
#define ROOTS_Y (INNER_Y > 1 ? FFT_H : 0)
#define ROOTS_X (OUTER_X > 1 ? FFT_W : 0)
#define ROOTS (ROOTS_Y + ROOTS_X + 1)

#define FFT_NAME fft_outer_y
#define FFT_LENGTH OUTER_Y
#include "fft_registers.h"
#define FFT_NAME fft_inner_y
#define FFT_LENGTH INNER_Y
#include "fft_registers.h"
#define FFT_NAME fft_outer_x
#define FFT_LENGTH OUTER_X
#include "fft_registers.h"
#define FFT_NAME fft_inner_x
#define FFT_LENGTH INNER_X
#include "fft_registers.h"

#define EACH_POINT(i, length) UNROLLED for (int i = 0; i < (length); ++i)

// Each pass ends with this, so that the next sees its results.
#define END_PASS() barrier(CLK_LOCAL_MEM_FENCE)

INLINE void fill_roots(local number* roots) {
#if ROOTS_Y > 0
  FOR_TASKS(k, ROOTS_Y) roots[k] = root_of_unity(k, FFT_H);
#endif
#if ROOTS_X > 0
  FOR_TASKS(k, ROOTS_X) roots[ROOTS_Y + k] = root_of_unity(k, FFT_W);
#endif
  if (ROOTS > 1) END_PASS();
}

INLINE numbers turn_point(numbers z, const local number* roots, int i, uint part) {
  return i == 0 ? z : multiply(z, broadcast(roots[i * part]));
}

INLINE void first_column_pass(local numbers* planes, uint count, const local number* roots,
                              operand from) {
#ifdef STAGING_IS_LOCAL
  ROLLED for (uint line = 0; line < count * FFT_H; ++line) {
    ROLLED FOR_TASKS(x, FFT_W) {
      planes[line * PITCH + x] = load_point(from, line / FFT_H, x, line % FFT_H);
    }
  }
  END_PASS();
#endif
  ROLLED FOR_TASKS(task, count * INNER_Y * FFT_W) {
    const uint x = task % FFT_W;
    const uint part = task / FFT_W % INNER_Y;
    const uint plane = task / (FFT_W * INNER_Y);
    local numbers* points = planes + plane * PLANE_POINTS + part * PITCH + x;
    numbers values[OUTER_Y];
#ifdef STAGING_IS_LOCAL
    EACH_POINT(i, OUTER_Y) values[i] = points[i * INNER_Y * PITCH];
#else
    EACH_POINT(i, OUTER_Y) values[i] = load_point(from, plane, x, i * INNER_Y + (int)part);
#endif
    fft_outer_y(values);
    if (INNER_Y > 1) EACH_POINT(i, OUTER_Y) values[i] = turn_point(values[i], roots, i, part);
    EACH_POINT(i, OUTER_Y) points[i * INNER_Y * PITCH] = values[i];
  }
  END_PASS();
}

INLINE void last_column_pass(local numbers* planes, const local number* roots,
                             global element* output, uint last) {
  ROLLED FOR_TASKS(task, PLANES * INNER_Y * FFT_W) {
    const uint x = task % FFT_W;
    const uint part = task / FFT_W % INNER_Y;
    const uint plane = task / (FFT_W * INNER_Y);
    local numbers* points = planes + plane * PLANE_POINTS + part * PITCH + x;
    numbers values[OUTER_Y];
    EACH_POINT(i, OUTER_Y) values[i] = points[i * INNER_Y * PITCH];
    if (INNER_Y > 1) EACH_POINT(i, OUTER_Y) values[i] = turn_point(values[i], roots, i, part);
    fft_outer_y(values);
#ifdef STAGING_IS_LOCAL
    EACH_POINT(i, OUTER_Y) points[i * INNER_Y * PITCH] = values[i];
#else
    EACH_POINT(i, OUTER_Y) store_point(values[i], output, last, plane, x, i * INNER_Y + (int)part);
#endif
  }
#ifdef STAGING_IS_LOCAL
  END_PASS();
  ROLLED for (uint line = 0; line < PLANES * FFT_H; ++line) {
    ROLLED FOR_TASKS(x, OUTPUT_W) {
      store_point(planes[line * PITCH + x], output, last, line / FFT_H, x, line % FFT_H);
    }
  }
#endif
}

INLINE void inner_column_pass(local numbers* planes, uint count) {
#if INNER_Y > 1
  ROLLED FOR_TASKS(task, count * OUTER_Y * FFT_W) {
    local numbers* points = planes + task / FFT_W * (INNER_Y * PITCH) + task % FFT_W;
    numbers values[INNER_Y];
    EACH_POINT(i, INNER_Y) values[i] = points[i * PITCH];
    fft_inner_y(values);
    EACH_POINT(i, INNER_Y) points[i * PITCH] = values[i];
  }
  END_PASS();
#endif
}

INLINE void outer_row_pass(local numbers* planes, uint count, const local number* roots,
                           bool forward) {
#if OUTER_X > 1
  roots += ROOTS_Y;
  ROLLED FOR_TASKS(task, count * FFT_H * INNER_X) {
    const uint part = task / (count * FFT_H);
    local numbers* points = planes + task % (count * FFT_H) * PITCH + part;
    numbers values[OUTER_X];
    EACH_POINT(i, OUTER_X) values[i] = points[i * INNER_X];
    if (!forward) EACH_POINT(i, OUTER_X) values[i] = turn_point(values[i], roots, i, part);
    fft_outer_x(values);
    if (forward) EACH_POINT(i, OUTER_X) values[i] = turn_point(values[i], roots, i, part);
    EACH_POINT(i, OUTER_X) points[i * INNER_X] = values[i];
  }
  END_PASS();
#endif
}

// Every forward pass but the inner one of the rows.
INLINE void start_transform(local numbers* planes, uint count, const local number* roots,
                            operand from) {
  first_column_pass(planes, count, roots, from);
  inner_column_pass(planes, count);
  outer_row_pass(planes, count, roots, true);
}

// The same passes backwards.
INLINE void finish_inverse(local numbers* planes, const local number* roots, global element* output,
                           uint last) {
  outer_row_pass(planes, PLANES, roots, false);
  inner_column_pass(planes, PLANES);
  last_column_pass(planes, roots, output, last);
}

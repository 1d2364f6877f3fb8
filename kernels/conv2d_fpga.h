// What the two FPGA kernels share: types, geometry, and the ports to global memory.
//
// A vector here is an array of VECTOR_WIDTH scalars in an unrolled loop. That is the same hardware
// as a vector type, and Intel's compiler promises half arithmetic for scalars only.

#ifndef CONV2D_FPGA_H
#define CONV2D_FPGA_H

#include "conv2d_filter.h"

// Designs are also verified by compilers that know neither vendor's attributes.
#ifdef __clang__
#pragma clang diagnostic ignored "-Wunknown-attributes"
#pragma clang diagnostic ignored "-Wunknown-pragmas"
#endif

#define INLINE static inline __attribute__((always_inline))

#if defined(__x86_64__) || defined(__aarch64__)
// A CPU only checks results, and would take minutes to compile thousands of multiply-adds.
#define UNROLLED
#define ROLLED
#elif AMD_FPGA
#define UNROLLED __attribute__((opencl_unroll_hint))
#define ROLLED __attribute__((opencl_unroll_hint(1)))
#else
#define UNROLLED _Pragma("unroll")
#define ROLLED _Pragma("unroll 1")
#endif

// Intel's compiler splits arrays and pipelines loops unasked.
#if AMD_FPGA
#define PARTITIONED(kind, ...) __attribute__((xcl_array_partition(kind, __VA_ARGS__)))
#define PIPELINED __attribute__((xcl_pipeline_loop(1)))
#else
#define PARTITIONED(kind, ...)
#define PIPELINED
#endif
#define IN_REGISTERS PARTITIONED(complete, 0)

#if defined(PRECISION_IS_FP64)
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
typedef double real;
typedef double weight;
#elif HALF_ARITHMETIC
#pragma OPENCL EXTENSION cl_khr_fp16 : enable
typedef half real;
typedef float weight;
#else
typedef float real;
typedef float weight;
#endif

#if defined(PRECISION_IS_FP16) && !HALF_ARITHMETIC
typedef ushort pixel;
#define LOAD_PIXEL(image, index) vload_half(index, (const global half*)(image))
#define STORE_PIXEL(image, index, value) vstore_half(value, index, (global half*)(image))
#else
typedef real pixel;
#define LOAD_PIXEL(image, index) (image)[index]
#define STORE_PIXEL(image, index, value) ((image)[index] = (value))
#endif

#define CEIL_DIV(count, step) (((count) + (step) - 1) / (step))
#define TAPS (FILTER_W * FILTER_H)

// The input that one vector of outputs depends on is widened to whole vectors on both sides.
#define MARGIN_LEFT (CEIL_DIV(ANCHOR_X, VECTOR_WIDTH) * VECTOR_WIDTH)
#define FIRST_TAP (MARGIN_LEFT - ANCHOR_X)
#define MARGIN_VECTORS CEIL_DIV(FIRST_TAP + FILTER_W - 1, VECTOR_WIDTH)

INLINE bool is_inside(int index, int length) { return (uint)index < (uint)length; }

#if defined(BORDER_IS_ZERO) || defined(BORDER_IS_VALID)

// Reads the vector that starts at (x, y). Consecutive addresses let the compiler build one port.
INLINE void read_vector(real* values, const global pixel* restrict input, int width, int height,
                        int x, int y) {
  const long start = (long)y * width + x;
  UNROLLED for (int lane = 0; lane < VECTOR_WIDTH; ++lane) {
    const bool is_pixel = is_inside(y, height) && is_inside(x + lane, width);
    values[lane] = is_pixel ? LOAD_PIXEL(input, start + lane) : (real)0;
  }
}

#else

// The index that the border puts at `index`.
INLINE int source_index(int index, int length) {
  const int last = length - 1;
#ifdef BORDER_IS_REFLECT
  // No output looks more than 15 pixels outside, so four subtractions replace a divider.
  const uint period = 2 * (uint)last;
  uint phase = abs(clamp(index, -15, last + 15));
  UNROLLED for (int shift = 3; shift >= 0; --shift) {
    if (phase >> shift >= period) phase -= period << shift;
  }
  return last == 0 ? 0 : min(phase, period - phase);
#else
  return clamp(index, 0, last);
#endif
}

// Reads the vector that starts at (x, y). However the border folds it, its pixels lie within one
// run of VECTOR_WIDTH, so one port and a crossbar do the work of a port for each lane.
INLINE void read_vector(real* values, const global pixel* restrict input, int width, int height,
                        int x, int y) {
  int sources[VECTOR_WIDTH] IN_REGISTERS;
  int first = width;
  UNROLLED for (int lane = 0; lane < VECTOR_WIDTH; ++lane) {
    sources[lane] = source_index(x + lane, width);
    first = min(first, sources[lane]);
    values[lane] = 0;
  }
  const long start = (long)source_index(y, height) * width + first;
  UNROLLED for (int offset = 0; offset < VECTOR_WIDTH; ++offset) {
    const real loaded = offset < width - first ? LOAD_PIXEL(input, start + offset) : (real)0;
    UNROLLED for (int lane = 0; lane < VECTOR_WIDTH; ++lane) {
      values[lane] = sources[lane] - first == offset ? loaded : values[lane];
    }
  }
}

#endif

// Writes as much of the vector at (x, y) as lies in the output. The size is the input's.
INLINE void write_vector(const real* values, global pixel* restrict output, int width, int height,
                         int x, int y) {
  const int pitch = OUTPUT_LENGTH(width, FILTER_W);
  const long start = (long)y * pitch + x;
  UNROLLED for (int lane = 0; lane < VECTOR_WIDTH; ++lane) {
    if (is_inside(y, OUTPUT_LENGTH(height, FILTER_H)) && is_inside(x + lane, pitch)) {
      STORE_PIXEL(output, start + lane, values[lane]);
    }
  }
}

#endif

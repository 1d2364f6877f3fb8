// conv2d-batch as a product of spectra. One kernel transforms, multiplies and transforms back, so
// each image crosses global memory once in each direction.
//
// Problem:  FFT_W, FFT_H      the transform's size: the image's, or padded so that nothing wraps
// Tunable:  COLUMN_PASSES,    1 or 2, which give OUTER_Y and INNER_X: the points of a column and of
//           ROW_PASSES        a row that a work-item transforms in registers
//           VECTOR_WIDTH      images side by side in a vector
//           STAGING           local copies images in and out row by row, as CPU caches like;
//                             registers leaves that to the first and last column passes
//           SPECTRA           with a filter each, where its spectrum waits for the image's:
//                             registers, or local memory
// Launch:   with one filter for all, first one group of conv2d_batch_spectrum

#include "conv2d_batch_planes.h"
// The passes use the planes' loads and stores.
#include "conv2d_batch_passes.h"

// A segment is the INNER_X neighbouring points that a task of the inner row pass takes.
#define SEGMENTS (PLANES * FFT_H * OUTER_X)
#define INVERSE_SCALE ((real)1 / (FFT_W * FFT_H))

INLINE local numbers* segment(local numbers* planes, uint count, uint task) {
  return planes + task % (count * FFT_H) * PITCH + task / (count * FFT_H) * INNER_X;
}

INLINE void transform_segment(numbers* values, const local numbers* points) {
  EACH_POINT(i, INNER_X) values[i] = points[i];
  fft_inner_x(values);
}

#ifdef FILTERS_IS_ONE
// The spectrum is stored transposed, so that neighbouring work-items read neighbouring points.
INLINE uint spectrum_index(uint count, uint task) {
  return task / (count * FFT_H) * (INNER_X * FFT_H) + task % FFT_H;
}

GROUP_KERNEL void conv2d_batch_spectrum(const global element* restrict weights,
                                        global number* restrict spectrum) {
  local numbers plane[PLANE_POINTS];
  local number roots[ROOTS];
  fill_roots(roots);
  const operand filter = {weights, 0, true};
  start_transform(plane, 1, roots, filter);
  ROLLED FOR_TASKS(task, FFT_H * OUTER_X) {
    numbers values[INNER_X];
    transform_segment(values, segment(plane, 1, task));
    global number* to = spectrum + spectrum_index(1, task);
    EACH_POINT(i, INNER_X) to[i * FFT_H] = interleave(values[i]).s01 * INVERSE_SCALE;
  }
}

#define SEGMENT_LOOP ROLLED
#define SPECTRUM(i) broadcast((spectrum + spectrum_index(PLANES, task))[(i)*FFT_H])
#elif defined(SPECTRA_IS_REGISTERS)
#define SEGMENT_LOOP UNROLLED
#define SPECTRUM(i) spectra[turn][i]
#else
#define SEGMENT_LOOP ROLLED
#define SPECTRUM(i) segment(spectra, PLANES, task)[i]
#endif

GROUP_KERNEL void conv2d_batch_fft(const global element* restrict input,
                                   const global element* restrict weights,
                                   const global number* restrict spectrum,
                                   global element* restrict output, int batch) {
  local numbers planes[PLANES * PLANE_POINTS];
  local number roots[ROOTS];
  const size_t first = get_group_id(0) * (PLANES * PLANE_IMAGES);
  const uint last = PLANES * PLANE_IMAGES == 1 ? 0 : batch - 1 - first;
  fill_roots(roots);

#ifdef FILTERS_IS_EACH
#ifdef SPECTRA_IS_REGISTERS
  numbers spectra[CEIL_DIV(SEGMENTS, GROUP_SIZE)][INNER_X];
#else
  local numbers spectra[PLANES * PLANE_POINTS];
#endif
  const operand filters = {weights + first * FILTER_STRIDE, last, true};
  start_transform(planes, PLANES, roots, filters);
  SEGMENT_LOOP FOR_TASKS(task, SEGMENTS) {
    numbers values[INNER_X];
    transform_segment(values, segment(planes, PLANES, task));
    EACH_POINT(i, INNER_X) SPECTRUM(i) = values[i] * INVERSE_SCALE;
  }
  END_PASS();
#endif

  const operand images = {input + first * (IMAGE_W * IMAGE_H), last, false};
  start_transform(planes, PLANES, roots, images);
  SEGMENT_LOOP FOR_TASKS(task, SEGMENTS) {
    local numbers* points = segment(planes, PLANES, task);
    numbers values[INNER_X];
    transform_segment(values, points);
    EACH_POINT(i, INNER_X) values[i] = swap_parts(multiply(values[i], SPECTRUM(i)));
    fft_inner_x(values);
    EACH_POINT(i, INNER_X) points[i] = values[i];
  }
  END_PASS();
  finish_inverse(planes, roots, output + first * (OUTPUT_W * OUTPUT_H), last);
}

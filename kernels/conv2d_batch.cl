// The 2D convolution of each of `batch` small images, row-major and one after another:
//
//   output[y][x] = sum of weights[j][i] * input[y - j][x - i]
//
// Problem:  IMAGE_W, IMAGE_H      the images' size, 4 to 128
//           FILTER_W, FILTER_H    the filter's size, 1 to 128
//           OUTPUT_W, OUTPUT_H    the outputs' size, which follows from MODE
//           PRECISION, COMPLEX    fp32 or fp64; with COMPLEX 1, (real, imaginary) pairs of it
//           MODE                  circular wraps the indices; linear has zeros outside the image
//           FILTERS               one for all images, or one for each
// Tunable:  VARIANT               direct or fft; their files describe their other parameters
//           GROUP_SIZE            work-items in a group, which share its images
//           PLANES                images, or for fft vectors of them, that a group takes
// Launch:   one dimension, a group for each PLANES

#include "fft_numbers.h"

#if COMPLEX
typedef number element;
#else
typedef real element;
#endif

#ifdef MODE_IS_CIRCULAR
#define CIRCULAR 1
#else
#define CIRCULAR 0
#endif

#ifdef FILTERS_IS_EACH
#define FILTER_STRIDE (FILTER_W * FILTER_H)
#else
#define FILTER_STRIDE 0
#endif

#define GROUP_KERNEL kernel __attribute__((reqd_work_group_size(GROUP_SIZE, 1, 1)))

// With a constant step, Oclgrind's compiler narrows `task % 4` to a 2-bit integer, which its
// simulator then widens wrongly.
#if ON_OCLGRIND
#define TASK_STEP get_local_size(0)
#else
#define TASK_STEP GROUP_SIZE
#endif

// Shares `count` tasks among the group. Counting turns gives the loop a constant length.
#define FOR_TASKS(task, count)                                                    \
  for (uint turn = 0, task = get_local_id(0); turn < CEIL_DIV(count, GROUP_SIZE); \
       ++turn, task += TASK_STEP)                                                 \
    if ((count) % GROUP_SIZE == 0 || task < (count))

#ifdef VARIANT_IS_FFT
#include "conv2d_batch_fft.h"
#else
#include "conv2d_batch_direct.h"
#endif

// Defines `void FFT_NAME(numbers values[FFT_LENGTH])`, a forward transform in natural order. It is
// unrolled whole, so the values stay in registers and the twiddles are constants. Include it once
// for each transform. FFT_LENGTH is up to 64, and has no prime factor above 13.

#include "fft_numbers.h"

#ifndef RADIX_OF
#define RADIX_OF(n)     \
  ((n) % 4 == 0    ? 4  \
   : (n) % 2 == 0  ? 2  \
   : (n) % 3 == 0  ? 3  \
   : (n) % 5 == 0  ? 5  \
   : (n) % 7 == 0  ? 7  \
   : (n) % 11 == 0 ? 11 \
   : (n) % 13 == 0 ? 13 \
                   : 1)
#endif

#define RADIX_1 RADIX_OF(FFT_LENGTH)
#define RADIX_2 RADIX_OF(FFT_LENGTH / RADIX_1)
#define RADIX_3 RADIX_OF(FFT_LENGTH / RADIX_1 / RADIX_2)
#define RADIX_4 RADIX_OF(FFT_LENGTH / RADIX_1 / RADIX_2 / RADIX_3)

#if RADIX_1 * RADIX_2 * RADIX_3 * RADIX_4 != FFT_LENGTH
#error "FFT_LENGTH must be a product of four radices at most, none above 13"
#endif

INLINE void FFT_NAME(numbers* values) {
#define STEP_RADIX RADIX_1
#define STEP_DONE 1
#include "fft_step.h"
#define STEP_RADIX RADIX_2
#define STEP_DONE RADIX_1
#include "fft_step.h"
#define STEP_RADIX RADIX_3
#define STEP_DONE (RADIX_1 * RADIX_2)
#include "fft_step.h"
#define STEP_RADIX RADIX_4
#define STEP_DONE (RADIX_1 * RADIX_2 * RADIX_3)
#include "fft_step.h"
}

#undef RADIX_1
#undef RADIX_2
#undef RADIX_3
#undef RADIX_4
#undef FFT_LENGTH
#undef FFT_NAME

// The plain histogram that candidates of histogram.cl are checked against. It shares no code with
// them, and divides for each sample.
//
// Problem:  PRECISION, BINS  as in histogram.cl
// Device:   HAS_INT64        likewise
// Launch:   histogram_reference_clear with a work-item for each bin, and histogram_reference with
//           one for each sample, or more

#if defined(PRECISION_IS_FP64)
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#define SAMPLE double
#elif defined(PRECISION_IS_FP32)
#define SAMPLE float
#elif defined(PRECISION_IS_FP16)
#define SAMPLE half
#elif defined(PRECISION_IS_I8)
#define SAMPLE char
#elif defined(PRECISION_IS_U8)
#define SAMPLE uchar
#elif defined(PRECISION_IS_I16)
#define SAMPLE short
#elif defined(PRECISION_IS_U16)
#define SAMPLE ushort
#elif defined(PRECISION_IS_I32)
#define SAMPLE int
#elif defined(PRECISION_IS_U32)
#define SAMPLE uint
#elif defined(PRECISION_IS_I64)
#define SAMPLE long
#else
#define SAMPLE ulong
#endif

#if defined(PRECISION_IS_FP16) || defined(PRECISION_IS_FP32) || defined(PRECISION_IS_FP64)

#if defined(PRECISION_IS_FP64)
typedef double number;
#else
typedef float number;
#endif

// A division of floats may be three steps off, so this moves on while the residual shrinks.
number nearest_quotient(number top, number bottom) {
  number best = top / bottom;
  for (int turn = 0; turn < 4 && isfinite(best); ++turn) {
    const number residual = fma(-best, bottom, top);
    const number next = nextafter(best, (number)(residual > 0 ? INFINITY : -INFINITY));
    if (fabs(fma(-next, bottom, top)) >= fabs(residual)) break;
    best = next;
  }
  return best;
}

uint find_bin(number sample, number low, number high) {
  if (!isfinite(high - low)) return BINS;
  const number factor = nearest_quotient(BINS, high - low);
  return isfinite(factor) ? min((uint)floor((sample - low) * factor), (uint)BINS - 1) : BINS;
}

#else

#if HAS_INT64
typedef ulong word;
#else
typedef uint word;
#endif

#if defined(PRECISION_IS_U64) || (defined(PRECISION_IS_U32) && !HAS_INT64)
typedef word number;
#elif HAS_INT64
typedef long number;
#else
typedef int number;
#endif

// The last bin for which bin * width <= offset * BINS, in two words.
uint find_bin(number sample, number low, number high) {
  const word width = (word)high - (word)low;
  const word offset = (word)sample - (word)low;
  if (mul_hi(offset, (word)BINS) == 0) return offset * BINS / width;
  word bin = 0;
  for (word jump = 1 << 24; jump > 0; jump /= 2) {
    const word edge = mul_hi(bin + jump, width);
    const word place = mul_hi(offset, (word)BINS);
    if (edge < place || (edge == place && (bin + jump) * width <= offset * BINS)) bin += jump;
  }
  return bin;
}

#endif

kernel void histogram_reference_clear(global uint* counts) {
  if (get_global_id(0) < BINS) counts[get_global_id(0)] = 0;
}

kernel void histogram_reference(const global SAMPLE* input, const global number* range,
                                global uint* counts, uint size) {
  const uint index = get_global_id(0);
  if (index >= size) return;
#if defined(PRECISION_IS_FP16)
  const number sample = vload_half(index, input);
#else
  const number sample = input[index];
#endif
  if (!(range[0] <= sample && sample < range[1])) return;
  const uint bin = find_bin(sample, range[0], range[1]);
  if (bin < BINS) atomic_inc(counts + bin);
}

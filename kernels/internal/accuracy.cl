// Measures how far a candidate's output is from a more precise one.
//
// Problem:  GOT, PRECISE            the two element types
//           GOT_HALF, PRECISE_HALF  whether each is half, which is read as float
//           DOUBLE                  whether either is double

#if DOUBLE
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
typedef double wide;
// The upper half of a double keeps its order, its range and six digits.
#define ORDERED_BITS(magnitude) (uint)(as_ulong(magnitude) >> 32)
#else
typedef float wide;
#define ORDERED_BITS(magnitude) as_uint(magnitude)
#endif

// Raises largest[0] to the largest distance, and largest[1] to the largest finite precise
// magnitude. Each work-item takes `run` elements.
kernel void measure(global const GOT* got, global const PRECISE* precise,
                    volatile global uint* largest, uint count, uint run) {
  const uint first = get_global_id(0) * run;
  if (first >= count) return;
  const uint end = first + min(run, count - first);
  uint distance = 0;
  uint magnitude = 0;
  for (uint index = first; index < end; ++index) {
#if GOT_HALF
    const wide ours = vload_half(index, got);
#else
    const wide ours = got[index];
#endif
#if PRECISE_HALF
    const wide right = vload_half(index, precise);
#else
    const wide right = precise[index];
#endif
    // Tests come before arithmetic, which the embedded profile defines only for finite numbers.
    if (isfinite(ours) && isfinite(right)) {
      distance = max(distance, ORDERED_BITS(fabs(ours - right)));
    } else if (isnan(ours) || isnan(right) ? isnan(ours) != isnan(right) : ours != right) {
      distance = ORDERED_BITS((wide)INFINITY);
    }
    if (isfinite(right)) magnitude = max(magnitude, ORDERED_BITS(fabs(right)));
  }
  if (distance > largest[0]) atomic_max(&largest[0], distance);
  if (magnitude > largest[1]) atomic_max(&largest[1], magnitude);
}

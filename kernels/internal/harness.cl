// The kernels with which candidates are checked and timed.
//
// Problem:  ELEMENT  the compared type; HALF if that is half, which is read as float
//           WIDE     a type that holds the difference of two floating elements; else undefined

#if defined(cl_khr_fp64) && DOUBLE
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#endif

#if HALF
#define LOAD(index, from) vload_half(index, from)
#else
#define LOAD(index, from) (from)[index]
#endif

// The embedded profile may compare a NaN in any way, and outputs are NaN until they are written.
#if defined(__EMBEDDED_PROFILE__) && defined(WIDE) && !DOUBLE
#define MAGNITUDE_BITS(value) (as_uint(value) & 0x7FFFFFFFu)
#define IS_NAN(value) (MAGNITUDE_BITS(value) > 0x7F800000u)
#define IS_FINITE(value) (MAGNITUDE_BITS(value) < 0x7F800000u)
#endif

// Counts the elements out of tolerance in verdict[0], and leaves the index of the first in
// verdict[1]. Each work-item takes `run` elements.
kernel void compare(global const ELEMENT* got, global const ELEMENT* expected,
                    global uint* verdict, uint count, uint run, float absolute, float relative) {
  const uint first = get_global_id(0) * run;
  if (first >= count) return;
  const uint end = first + min(run, count - first);
  uint wrong = 0;
  uint first_wrong = count;
  for (uint index = first; index < end; ++index) {
#ifdef WIDE
    const WIDE left = LOAD(index, got);
    const WIDE right = LOAD(index, expected);
#ifdef IS_NAN
    const bool agree = (as_uint(left) == as_uint(right)) | (IS_NAN(left) & IS_NAN(right)) |
                       (IS_FINITE(left) & IS_FINITE(right) &
                        (fabs(left - right) <= absolute + relative * fabs(right)));
#else
    const bool agree = (left == right) | ((left != left) & (right != right)) |
                       ((fabs(left - right) <= absolute + relative * fabs(right)) &
                        (fabs(right) != INFINITY));
#endif
#else
    const ELEMENT right = expected[index];
    const bool agree = (float)abs_diff(got[index], right) <= absolute + relative * abs(right);
#endif
    wrong += !agree;
    first_wrong = min(first_wrong, agree ? count : index);
  }
  if (wrong > 0) {
    atomic_add(&verdict[0], wrong);
    atomic_min(&verdict[1], first_wrong);
  }
}

// Copies the first half of `memory` to the second, which pushes everything else out of the caches.
kernel void evict(global uint4* memory) {
  memory[get_global_size(0) + get_global_id(0)] = memory[get_global_id(0)];
}

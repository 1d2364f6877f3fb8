// Complex arithmetic on VECTOR_WIDTH numbers at once, in the type that PRECISION names.

#ifndef FFT_NUMBERS_H
#define FFT_NUMBERS_H

#define INLINE static inline __attribute__((always_inline))
#define PASTE_TOKENS(a, b) a##b
#define PASTE(a, b) PASTE_TOKENS(a, b)
#define CEIL_DIV(a, b) (((a) + (b)-1) / (b))
#define UNROLLED _Pragma("unroll")
#define ROLLED _Pragma("unroll 1")

#ifdef PRECISION_IS_FP64
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#define REAL double
#define QUARTER_PI M_PI_4
#else
#define REAL float
#define QUARTER_PI M_PI_4_F
#endif

// EACH_LANE lists what a macro gives for each lane, and is how vectors are put together.
#if VECTOR_WIDTH == 1
#define PARTS 2
#define EACH_LANE(of) of(0)
#elif VECTOR_WIDTH == 2
#define PARTS 4
#define EACH_LANE(of) of(0), of(1)
#elif VECTOR_WIDTH == 4
#define PARTS 8
#define EACH_LANE(of) of(0), of(1), of(2), of(3)
#elif VECTOR_WIDTH == 8
#define PARTS 16
#define EACH_LANE(of) of(0), of(1), of(2), of(3), of(4), of(5), of(6), of(7)
#else
#error "VECTOR_WIDTH must be 1, 2, 4 or 8"
#endif

typedef REAL real;
typedef PASTE(REAL, 2) number;
// The real parts are in .lo and the imaginary parts in .hi.
typedef PASTE(REAL, PARTS) numbers;
#if VECTOR_WIDTH == 1
typedef real reals;
#else
typedef PASTE(REAL, VECTOR_WIDTH) reals;
#endif

// From and to the order in memory, where each real part is followed by its imaginary part.
INLINE numbers separate(numbers mixed) {
  return (numbers)(mixed.even, mixed.odd);
}

INLINE numbers interleave(numbers z) {
  numbers mixed;
  mixed.even = z.lo;
  mixed.odd = z.hi;
  return mixed;
}

INLINE numbers broadcast(number z) {
  return (numbers)((reals)(z.x), (reals)(z.y));
}

INLINE numbers multiply(numbers a, numbers b) {
  return (numbers)(a.lo * b.lo - a.hi * b.hi, a.lo * b.hi + a.hi * b.lo);
}

INLINE numbers times_minus_i(numbers z) {
  return (numbers)(z.hi, -z.lo);
}

// A forward transform between two of these is an inverse transform.
INLINE numbers swap_parts(numbers z) {
  return (numbers)(z.hi, z.lo);
}

// 1 - s / (n (n + 1)) * (1 - s / ((n + 2) (n + 3)) * ...), the Taylor series of cos(x) for n = 1
// and of sin(x) / x for n = 2, where s is x squared. It is exact to rounding up to pi / 4.
INLINE real taylor(real square, int n) {
  real sum = 1;
  UNROLLED for (int term = sizeof(real) == 8 ? 7 : 4; term >= 0; --term) {
    sum = 1 - square * ((real)1 / ((n + 2 * term) * (n + 2 * term + 1))) * sum;
  }
  return sum;
}

// exp(-2 pi i k / n), for k of 0 or more. Unlike the built-in sine, this is plain arithmetic, which
// every compiler works out while building if k and n are constants.
INLINE number root_of_unity(int k, int n) {
  // Whole quarter turns are taken out in integers, which loses nothing.
  const int quarters = (8 * k + n) / (2 * n);
  const real angle = (real)(8 * k - 2 * n * quarters) / n * QUARTER_PI;
  const real cosine = taylor(angle * angle, 1);
  const real sine = angle * taylor(angle * angle, 2);
  const number root = quarters & 1 ? (number)(-sine, -cosine) : (number)(cosine, -sine);
  return quarters & 2 ? -root : root;
}

// z times root_of_unity(k, n), for constants k and n. Compilers may not drop a product with zero.
INLINE numbers twiddle(numbers z, int k, int n) {
  if (k == 0) return z;
  if (4 * k == n) return times_minus_i(z);
  if (2 * k == n) return -z;
  return multiply(z, broadcast(root_of_unity(k, n)));
}

#endif

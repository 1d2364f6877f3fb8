// Number types for one PRECISION and VECTOR_WIDTH, and how vectors of them move to and from memory.
//
// A `pixel` is what the image stores and a `real` is what sums are computed in. They differ only
// for fp16 on a device without half arithmetic.

#ifndef CONV2D_VECTORS_H
#define CONV2D_VECTORS_H

#define PASTE(left, right) left##right
#define JOIN(left, right) PASTE(left, right)

// Arrays stay in registers only if the functions that index them are inlined.
#define INLINE static inline __attribute__((always_inline))

#if defined(PRECISION_IS_FP64)
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#define REAL double
typedef double pixel;
typedef double weight;
#elif defined(PRECISION_IS_FP32)
#define REAL float
typedef float pixel;
typedef float weight;
#elif HALF_ARITHMETIC
#pragma OPENCL EXTENSION cl_khr_fp16 : enable
#define REAL half
typedef half pixel;
typedef float weight;
#else
#define REAL float
#define CONVERTS_HALF
typedef ushort pixel;
typedef float weight;
#endif

#if VECTOR_WIDTH == 1
#define VECTOR_OF(name) name
#else
#define VECTOR_OF(name) JOIN(name, VECTOR_WIDTH)
#endif

typedef REAL real;
typedef VECTOR_OF(REAL) real_vector;

#if defined(__clang__) && (defined(__x86_64__) || defined(__aarch64__))
#define CLANG_FOR_CPU
// Vectors wider than the registers draw a warning about calls, which are all inlined here.
#pragma clang diagnostic ignored "-Wunknown-warning-option"
#pragma clang diagnostic ignored "-Wpsabi"
#endif

// Vectors at any element's address, in the address space named.
#if VECTOR_WIDTH == 1
#define LOAD_REALS(space, from) (*(from))
#define STORE_REALS(space, value, to) (*(to) = (value))
#elif defined(CLANG_FOR_CPU)
// PoCL's vloadn reads element by element: slow to compile, and overlapping loads become shuffles.
typedef real_vector unaligned_vector __attribute__((aligned(sizeof(real))));
#define LOAD_REALS(space, from) (*(const space unaligned_vector*)(from))
#define STORE_REALS(space, value, to) (*(space unaligned_vector*)(to) = (value))
#else
#define LOAD_REALS(space, from) VECTOR_OF(vload)(0, from)
#define STORE_REALS(space, value, to) VECTOR_OF(vstore)(value, 0, to)
#endif

// A streaming store tells the cache that the line will not be read again.
#if defined(STORES_IS_STREAMING) && defined(__clang__)
#define STORE_ALIGNED(value, to) __builtin_nontemporal_store(value, to)
#else
#define STORE_ALIGNED(value, to) (*(to) = (value))
#endif

#ifndef CONVERTS_HALF

INLINE real load_pixel(const global pixel* from) { return *from; }
INLINE void store_pixel(real value, global pixel* to) { *to = value; }

INLINE real_vector load_pixels(const global pixel* from) { return LOAD_REALS(global, from); }
INLINE void store_pixels(real_vector value, global pixel* to) { STORE_REALS(global, value, to); }

INLINE real_vector load_aligned_pixels(const global pixel* from) {
  return *(const global real_vector*)from;
}
INLINE void store_aligned_pixels(real_vector value, global pixel* to) {
  STORE_ALIGNED(value, (global real_vector*)to);
}

#else

INLINE real load_pixel(const global pixel* from) { return vload_half(0, (const global half*)from); }
INLINE void store_pixel(real value, global pixel* to) { vstore_half(value, 0, (global half*)to); }

INLINE real_vector load_pixels(const global pixel* from) {
  return VECTOR_OF(vload_half)(0, (const global half*)from);
}
INLINE void store_pixels(real_vector value, global pixel* to) {
  VECTOR_OF(vstore_half)(value, 0, (global half*)to);
}

#if defined(__NV_CL_C_VERSION) && VECTOR_WIDTH > 1

// NVIDIA's vload_halfn moves two bytes at a time, so move whole words and convert in registers.
#if VECTOR_WIDTH == 2
typedef uint word_vector;
#elif VECTOR_WIDTH == 4
typedef uint2 word_vector;
#elif VECTOR_WIDTH == 8
typedef uint4 word_vector;
#else
typedef uint8 word_vector;
#endif

INLINE real_vector load_aligned_pixels(const global pixel* from) {
  const word_vector words = *(const global word_vector*)from;
  real lanes[VECTOR_WIDTH];
#pragma unroll
  for (int word = 0; word < VECTOR_WIDTH / 2; ++word) {
    __asm__("{ .reg .f16 low, high; mov.b32 {low, high}, %2;"
            "  cvt.f32.f16 %0, low; cvt.f32.f16 %1, high; }"
            : "=f"(lanes[2 * word]), "=f"(lanes[2 * word + 1])
            : "r"(((const uint*)&words)[word]));
  }
  return LOAD_REALS(private, lanes);
}

INLINE void store_aligned_pixels(real_vector value, global pixel* to) {
  real lanes[VECTOR_WIDTH];
  STORE_REALS(private, value, lanes);
  word_vector words;
#pragma unroll
  for (int word = 0; word < VECTOR_WIDTH / 2; ++word) {
    __asm__("{ .reg .f16 low, high; cvt.rn.f16.f32 low, %1; cvt.rn.f16.f32 high, %2;"
            "  mov.b32 %0, {low, high}; }"
            : "=r"(((uint*)&words)[word])
            : "f"(lanes[2 * word]), "f"(lanes[2 * word + 1]));
  }
  *(global word_vector*)to = words;
}

#elif VECTOR_WIDTH > 1

INLINE real_vector load_aligned_pixels(const global pixel* from) {
  return VECTOR_OF(vloada_half)(0, (const global half*)from);
}
INLINE void store_aligned_pixels(real_vector value, global pixel* to) {
  VECTOR_OF(vstorea_half)(value, 0, (global half*)to);
}

#else

INLINE real_vector load_aligned_pixels(const global pixel* from) { return load_pixel(from); }
INLINE void store_aligned_pixels(real_vector value, global pixel* to) { store_pixel(value, to); }

#endif
#endif
#endif

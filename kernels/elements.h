// The types of a problem whose PRECISION is its elements' type, and their loads.
//
// Takes:    VECTOR_WIDTH  1, 2, 4, 8 or 16
//           ON_CPU        1 lets vectors lie at any element, as those in a host's memory may
// Defines:  Stored        an element in memory; fp16 is its bits
//           Number        what it is computed in: at least 32 bits wide
//           Bits          the unsigned integer of a Number's size, and Flag the signed one
//           StoredVector, Vector, BitsVector, FlagVector   VECTOR_WIDTH of each

#pragma once

#define PASTE_EXPANDED(left, right) left##right
#define PASTE(left, right) PASTE_EXPANDED(left, right)
#define INLINE static inline __attribute__((always_inline))

#if VECTOR_WIDTH == 1
#define WIDE(name) name
#else
#define WIDE(name) PASTE(name, VECTOR_WIDTH)
#endif

#if PRECISION_IS_FP64
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#define NUMBER double
#elif PRECISION_IS_FP32 || PRECISION_IS_FP16
#define NUMBER float
#elif PRECISION_IS_I64
#define NUMBER long
#define LOWEST LONG_MIN
#define HIGHEST LONG_MAX
#elif PRECISION_IS_U64
#define NUMBER ulong
#define LOWEST 0
#define HIGHEST ULONG_MAX
#elif PRECISION_IS_I32 || PRECISION_IS_I16 || PRECISION_IS_I8
#define NUMBER int
#define LOWEST INT_MIN
#define HIGHEST INT_MAX
#else
#define NUMBER uint
#define LOWEST 0
#define HIGHEST UINT_MAX
#endif

#define IS_FLOATING (PRECISION_IS_FP16 || PRECISION_IS_FP32 || PRECISION_IS_FP64)
#if IS_FLOATING
#define LOWEST (-INFINITY)
#define HIGHEST INFINITY
#endif

#if PRECISION_IS_FP64 || PRECISION_IS_I64 || PRECISION_IS_U64
#define BITS ulong
#define FLAG long
#else
#define BITS uint
#define FLAG int
#endif

#if PRECISION_IS_I8
#define STORED char
#elif PRECISION_IS_U8
#define STORED uchar
#elif PRECISION_IS_I16
#define STORED short
#elif PRECISION_IS_U16 || PRECISION_IS_FP16
#define STORED ushort
#else
#define STORED NUMBER
#endif

#if ON_CPU
#define ALIGNED_AS(type) __attribute__((aligned(sizeof(type))))
#else
#define ALIGNED_AS(type)
#endif

typedef STORED Stored;
typedef NUMBER Number;
typedef BITS Bits;
typedef FLAG Flag;
typedef WIDE(STORED) StoredVector ALIGNED_AS(STORED);
typedef WIDE(NUMBER) Vector ALIGNED_AS(NUMBER);
typedef WIDE(BITS) BitsVector;
typedef WIDE(FLAG) FlagVector;

// The elements of a vector by index.
typedef union {
  Vector whole;
  Number at[VECTOR_WIDTH];
} VectorParts;

typedef union {
  StoredVector whole;
  Stored at[VECTOR_WIDTH];
} StoredParts;

INLINE Number number_of(Stored stored) {
#if PRECISION_IS_FP16
  return vload_half(0, (const half*)&stored);
#else
  return stored;
#endif
}

INLINE Vector vector_of(StoredVector stored) {
#if PRECISION_IS_FP16
  const WIDE(ushort) aligned = stored;
  return WIDE(vload_half)(0, (const half*)&aligned);
#else
  return PASTE(convert_, WIDE(NUMBER))(stored);
#endif
}

// `index` counts vectors. On NVIDIA, vloadn would load one element at a time.
INLINE Vector load_vector(global const Stored* from, size_t index) {
  return vector_of(((global const StoredVector*)from)[index]);
}

// The elements from `first` to before `end`, then `fill`.
INLINE Vector load_partial_vector(global const Stored* from, uint first, uint end, Number fill) {
  VectorParts parts;
#pragma unroll
  for (uint lane = 0; lane < VECTOR_WIDTH; ++lane) {
    parts.at[lane] = first + lane < end ? number_of(from[first + lane]) : fill;
  }
  return parts.whole;
}

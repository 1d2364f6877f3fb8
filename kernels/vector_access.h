// Loads and stores a whole vector of floating-point numbers in one access.
//
// Defines:  Packed  a vector as it lies in memory

#pragma once

#include "elements.h"

#if PRECISION_IS_FP16 && defined(__NV_CL_C_VERSION) && VECTOR_WIDTH > 1

// NVIDIA's vload_halfn and vstore_halfn move two bytes at a time, so these move whole words.
#if VECTOR_WIDTH == 2
typedef uint Packed;
#elif VECTOR_WIDTH == 4
typedef uint2 Packed;
#else
typedef uint4 Packed;
#endif

typedef union {
  Packed whole;
  uint at[VECTOR_WIDTH / 2];
} WordParts;

INLINE Vector unpack(Packed packed) {
  WordParts words;
  words.whole = packed;
  VectorParts parts;
#pragma unroll
  for (uint word = 0; word < VECTOR_WIDTH / 2; ++word) {
    __asm__(
        "{ .reg .f16 low, high; mov.b32 {low, high}, %2;"
        "  cvt.f32.f16 %0, low; cvt.f32.f16 %1, high; }"
        : "=f"(parts.at[2 * word]), "=f"(parts.at[2 * word + 1])
        : "r"(words.at[word]));
  }
  return parts.whole;
}

INLINE void store_whole(Vector vector, global Stored* to) {
  VectorParts parts;
  parts.whole = vector;
  WordParts words;
#pragma unroll
  for (uint word = 0; word < VECTOR_WIDTH / 2; ++word) {
    __asm__(
        "{ .reg .f16 low, high; cvt.rn.f16.f32 low, %1; cvt.rn.f16.f32 high, %2;"
        "  mov.b32 %0, {low, high}; }"
        : "=r"(words.at[word])
        : "f"(parts.at[2 * word]), "f"(parts.at[2 * word + 1]));
  }
  *(global Packed*)to = words.whole;
}

#else

typedef StoredVector Packed;

INLINE Vector unpack(Packed packed) {
  return vector_of(packed);
}

INLINE void store_whole(Vector vector, global Stored* to) {
#if !PRECISION_IS_FP16
  *(global Vector*)to = vector;
#elif ON_CPU || VECTOR_WIDTH == 1
  WIDE(vstore_half)(vector, 0, (global half*)to);
#else
  WIDE(vstorea_half)(vector, 0, (global half*)to);
#endif
}

#endif

INLINE Packed load_packed(global const Stored* from) {
#if PRECISION_IS_FP16 && defined(__NV_CL_C_VERSION) && VECTOR_WIDTH == 8
  // The compiler would split the load of a vector whose words are only used apart.
  uint words[4];
  __asm__("ld.global.nc.v4.u32 {%0, %1, %2, %3}, [%4];"
          : "=r"(words[0]), "=r"(words[1]), "=r"(words[2]), "=r"(words[3])
          : "l"(from));
  return (Packed)(words[0], words[1], words[2], words[3]);
#else
  return *(global const Packed*)from;
#endif
}

INLINE Vector load_whole(global const Stored* from) {
  return unpack(load_packed(from));
}

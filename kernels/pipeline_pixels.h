// Vectors of RGBA pixels, and arithmetic on their channels.
//
// A pixel is one uint, with red in its low byte. Sums are made on `fields`: two of a pixel's
// channels in the halves of a uint, so that one addition serves both.

#pragma once

#define PASTE(left, right) left##right
#define JOIN(left, right) PASTE(left, right)

// Arrays stay in registers only if the functions that index them are inlined.
#define INLINE static inline __attribute__((always_inline))

#if VECTOR_WIDTH == 1
#define WIDE(name) name
#else
#define WIDE(name) JOIN(name, VECTOR_WIDTH)
#endif

typedef WIDE(uint) Pixels;
typedef WIDE(uint) Fields;
typedef WIDE(int) Integers;
typedef WIDE(float) Reals;

typedef union {
  Pixels whole;
  uint at[VECTOR_WIDTH];
} PixelParts;

typedef union {
  Integers whole;
  int at[VECTOR_WIDTH];
} IntegerParts;

#if ON_CPU && defined(__clang__) && (defined(__x86_64__) || defined(__aarch64__))
#define CLANG_FOR_CPU
// Vectors wider than the registers draw a warning about calls, which are all inlined here.
#pragma clang diagnostic ignored "-Wunknown-warning-option"
#pragma clang diagnostic ignored "-Wpsabi"
#endif

#if ON_CPU
// Intel's compiler would otherwise vectorise the vectors again.
#define VECTOR_HINT __attribute__((vec_type_hint(Pixels)))
#elif ON_FPGA
// Intel's emulator gets some fused stages wrong if it vectorises across work-items.
#define VECTOR_HINT __attribute__((vec_type_hint(uint4)))
#else
#define VECTOR_HINT
#endif

#if defined(CLANG_FOR_CPU) || defined(__NV_CL_C_VERSION)
#define UNALIASED restrict
#else
// Oclgrind cannot run what Clang makes of `restrict` in an inlined function.
#define UNALIASED
#endif

#define FIELDS(value) ((value) * 0x00010001u)

#ifdef CLANG_FOR_CPU

// OpenCL's vectors end at 16 lanes, which of bytes is half an AVX2 register.
typedef uchar Bytes __attribute__((ext_vector_type(4 * VECTOR_WIDTH)));
typedef ushort Shorts __attribute__((ext_vector_type(2 * VECTOR_WIDTH)));
#define CAST(value, Type) __builtin_astype(value, Type)

#define DEFINE_PICK(name, Lanes, order)      \
  INLINE Pixels name(Pixels one, Pixels other) { \
    const Lanes ours = CAST(one, Lanes);     \
    const Lanes theirs = CAST(other, Lanes); \
    return CAST(ours order theirs ? ours : theirs, Pixels); \
  }
DEFINE_PICK(least_bytes, Bytes, <)
DEFINE_PICK(most_bytes, Bytes, >)
DEFINE_PICK(least_fields, Shorts, <)
DEFINE_PICK(most_fields, Shorts, >)

INLINE Fields times(Fields fields, ushort factor) {
  return CAST(CAST(fields, Shorts) * factor, Fields);
}
INLINE Fields shifted(Fields fields, ushort bits) {
  return CAST(CAST(fields, Shorts) >> bits, Fields);
}

#else

#if VECTOR_WIDTH < 4
#define DEFINE_PICK(name, lane, pick)                                                   \
  INLINE Pixels name(Pixels one, Pixels other) {                                        \
    return WIDE(as_uint)(pick(JOIN(as_, lane)(one), JOIN(as_, lane)(other)));           \
  }
#else
typedef union {
  Pixels whole;
  uint4 at[VECTOR_WIDTH / 4];
} PixelQuads;

#define DEFINE_PICK(name, lane, pick)                                                   \
  INLINE Pixels name(Pixels one, Pixels other) {                                        \
    PixelQuads ours = {one};                                                            \
    const PixelQuads theirs = {other};                                                  \
    _Pragma("unroll") for (int i = 0; i < VECTOR_WIDTH / 4; ++i) {                      \
      ours.at[i] = as_uint4(pick(JOIN(as_, lane)(ours.at[i]), JOIN(as_, lane)(theirs.at[i]))); \
    }                                                                                   \
    return ours.whole;                                                                  \
  }
#endif
DEFINE_PICK(least_bytes, JOIN(uchar, BYTE_LANES), min)
DEFINE_PICK(most_bytes, JOIN(uchar, BYTE_LANES), max)
DEFINE_PICK(least_fields, JOIN(ushort, FIELD_LANES), min)
DEFINE_PICK(most_fields, JOIN(ushort, FIELD_LANES), max)

INLINE Fields times(Fields fields, uint factor) { return fields * factor; }
INLINE Fields shifted(Fields fields, uint bits) { return fields >> bits & FIELDS(0xFFFFu >> bits); }

#endif

// Side 0 is red and blue, and side 1 green and alpha.
INLINE Fields fields_of(Pixels pixels, int side) {
  return side == 0 ? pixels & FIELDS(255) : shifted(pixels, 8);
}
INLINE Pixels pixels_of(Fields red_blue, Fields green_alpha) { return red_blue | green_alpha << 8; }

INLINE Pixels with_alpha_of(Pixels colours, Pixels original) {
  return (colours & 0x00FFFFFFu) | (original & 0xFF000000u);
}

#if defined(CLANG_FOR_CPU) && VECTOR_WIDTH > 1
#define TO_REALS(integers) __builtin_convertvector(integers, Reals)
#define TO_INTEGERS(reals) __builtin_convertvector(reals, Integers)
#else
#define TO_REALS(integers) WIDE(convert_float)(integers)
#define TO_INTEGERS(reals) WIDE(convert_int)(reals)
#endif

// Every product of reals is written as one of these, so that no compiler has a choice of rounding.
INLINE Reals multiply_add(Reals one, Reals other, Reals addend) {
#if defined(CLANG_FOR_CPU) && (defined(__FMA__) || defined(__aarch64__))
#pragma OPENCL FP_CONTRACT ON
  return one * other + addend;
#else
  return fma(one, other, addend);
#endif
}

// NaN becomes `low`.
INLINE Reals within(Reals value, float low, float high) {
  const Reals raised = value > low ? value : (Reals)(low);
  return raised < high ? raised : (Reals)(high);
}

INLINE Reals level_of(Pixels pixels, int component) {
  const Pixels level = pixels >> 8 * component & 255u;
#if ON_CPU
  return TO_REALS(WIDE(as_int)(level));
#else
  // GPUs convert slowly. From 2^23 on, a float's low bits count ones.
  return WIDE(as_float)(level | 0x4B000000u) - 0x1p23f;
#endif
}

// Rounds 0 to 255, with ties to even.
INLINE Pixels nearest_level(Reals level) {
#ifdef __EMBEDDED_PROFILE__
  // Its additions may round towards zero.
  return WIDE(as_uint)(TO_INTEGERS(rint(level)));
#else
  return WIDE(as_uint)(level + 0x1p23f) & 255u;
#endif
}

// Which bin a sample falls in, without a division for each sample.
//
// Samples are counted in slots. For 8-bit samples there is one for each value, and only the sums
// are put in bins. Otherwise there is one for each bin, and one more for the samples that are left
// out.

#include "elements.h"

#define LEFT_OUT ((uint)BINS)

typedef WIDE(uint) SlotVector;

typedef union {
  SlotVector whole;
  uint at[VECTOR_WIDTH];
} Slots;

#if !HAS_INT64
// The next 32 binary places of remainder / width.
INLINE uint divide_on_in_words(uint* remainder, uint width) {
  uint places = 0;
#pragma unroll 1
  for (int place = 0; place < 32; ++place) {
    const bool fits = *remainder >= width - *remainder;
    places = places << 1 | fits;
    *remainder = 2 * *remainder - (fits ? width : 0);
  }
  return places;
}
#endif

#if IS_FLOATING

typedef Number Bound;

typedef struct {
  Number low, high;
  Number factor;  // BINS / (high - low)
} Scale;

// Correctly rounded, which OpenCL promises only for doubles.
INLINE Number bins_over(Number width) {
#if PRECISION_IS_FP64
  return BINS / width;
#else
  int top_exponent, bottom_exponent;
#if HAS_INT64
  const ulong top = (ulong)ldexp(frexp((float)BINS, &top_exponent), 24) << 30;
  const ulong bottom = (ulong)ldexp(frexp(width, &bottom_exponent), 24);
  // The lowest bit stands for the remainder, so that a tie is a true tie.
  const uint quotient = (uint)(top / bottom) | (top % bottom != 0);
#else
  uint remainder = (uint)ldexp(frexp((float)BINS, &top_exponent), 24);
  const uint bottom = (uint)ldexp(frexp(width, &bottom_exponent), 24);
  // Against twice the divisor the remainder is a fraction, of which 31 places are wanted.
  const uint places = divide_on_in_words(&remainder, 2 * bottom);
  const uint quotient = places >> 1 | (places & 1) | (remainder != 0);
#endif
  return ldexp(convert_float_rte(quotient), top_exponent - bottom_exponent - 30);
#endif
}

INLINE Scale scale_of(Bound low, Bound high) {
  const Number width = high - low;
  const Number factor = width > 0 && isfinite(width) ? bins_over(width) : INFINITY;
  const Scale scale = {low, isfinite(factor) ? high : low, factor};
  return scale;
}

INLINE uint bin_of(const Scale* scale, Number sample) {
  if (!(sample >= scale->low && sample < scale->high)) return LEFT_OUT;
  return min((uint)((sample - scale->low) * scale->factor), LEFT_OUT - 1);
}

INLINE Slots slots_of(const Scale* scale, StoredVector stored) {
  const Vector samples = vector_of(stored);
  const Vector places = fmin((samples - scale->low) * scale->factor, (Number)(BINS - 1));
  const FlagVector is_inside = (samples >= scale->low) & (samples < scale->high);
  Slots slots;
  slots.whole = WIDE(convert_uint)(WIDE(convert_int)(select((Vector)BINS, places, is_inside)));
  return slots;
}

#elif !HAS_INT64

#if PRECISION_IS_U32
typedef uint Bound;
#else
typedef int Bound;
#endif

// As with 64-bit integers below, where the width is narrow. Every sample is a Bound, so no offset
// wraps round into the range.
typedef struct {
  uint low, width;
  uint whole, fraction, finer_fraction;
} Scale;

INLINE Scale scale_of(Bound low, Bound high) {
  Scale scale = {low, 0, 0, 0, 0};
  if (high <= low) return scale;
  scale.width = (uint)high - (uint)low;
  scale.whole = BINS / scale.width;
  uint remainder = BINS % scale.width;
  scale.fraction = divide_on_in_words(&remainder, scale.width);
  // No carry: 32 places that are all ones would need a width of 2^32 or more.
  scale.finer_fraction = divide_on_in_words(&remainder, scale.width);
  scale.finer_fraction += remainder != 0;
  return scale;
}

INLINE uint bin_of(const Scale* scale, Number sample) {
  const uint offset = (uint)sample - scale->low;
  const uint places = offset * scale->fraction;
  const uint carry = places + mul_hi(offset, scale->finer_fraction) < places;
  const uint bin = offset * scale->whole + mul_hi(offset, scale->fraction) + carry;
  return offset < scale->width ? bin : LEFT_OUT;
}

INLINE Slots slots_of(const Scale* scale, StoredVector stored) {
  Slots slots;
#if SAMPLE_BYTES == 1
  slots.whole = WIDE(convert_uint)(WIDE(as_uchar)(stored));
#else
  VectorParts samples;
  samples.whole = vector_of(stored);
#pragma unroll
  for (uint lane = 0; lane < VECTOR_WIDTH; ++lane) slots.at[lane] = bin_of(scale, samples.at[lane]);
#endif
  return slots;
}

#else

#if PRECISION_IS_U64
typedef ulong Bound;
#else
typedef long Bound;
#endif

// The bin is floor(offset * BINS / width), where offset = sample - low. The quotient BINS / width
// is kept rounded up to 128 binary places. That adds less than 1 / width to the product, which is
// too little to reach the next whole number. For a width below 2^32, so do 64 places.
typedef struct {
  ulong low, width;
  ulong fraction, finer_fraction;
  uint whole;
  uint is_narrow;  // Whether 32-bit offsets and 64 places are enough.
} Scale;

// The next 64 binary places of remainder / width.
INLINE ulong divide_on(ulong* remainder, ulong width) {
  ulong places = 0;
  if (width <= UINT_MAX) {
    for (int part = 0; part < 2; ++part) {
      places = places << 32 | (*remainder << 32) / width;
      *remainder = (*remainder << 32) % width;
    }
    return places;
  }
#pragma unroll 1
  for (int place = 0; place < 64; ++place) {
    const bool fits = *remainder >= width - *remainder;
    places = places << 1 | fits;
    *remainder = 2 * *remainder - (fits ? width : 0);
  }
  return places;
}

INLINE Scale scale_of(Bound low, Bound high) {
  Scale scale = {low, 0, 0, 0, 0, 0};
  if (high <= low) return scale;
  scale.width = (ulong)high - (ulong)low;
  scale.is_narrow = scale.width <= UINT_MAX;
#if SAMPLE_BYTES < 8
  // Else a 32-bit offset could wrap round into the range.
  scale.is_narrow &= low >= LOWEST && high - 1 <= HIGHEST;
#endif
  scale.whole = BINS / scale.width;
  ulong remainder = BINS % scale.width;
  scale.fraction = divide_on(&remainder, scale.width);
  if (scale.is_narrow) {
    scale.fraction += remainder != 0;
  } else {
    scale.finer_fraction = divide_on(&remainder, scale.width);
    scale.finer_fraction += remainder != 0;
  }
  return scale;
}

INLINE uint wide_bin_of(const Scale* scale, Number sample) {
  const ulong offset = (ulong)(Bound)sample - scale->low;
  const ulong places = offset * scale->fraction;
  const uint carry = places + mul_hi(offset, scale->finer_fraction) < places;
  const uint bin = (uint)offset * scale->whole + (uint)mul_hi(offset, scale->fraction) + carry;
  return offset < scale->width ? bin : LEFT_OUT;
}

INLINE uint narrow_bin_of(const Scale* scale, Number sample) {
  const Bits distance = (Bits)sample - (Bits)scale->low;
  const uint offset = distance;
  const ulong product =
      (ulong)offset * (uint)(scale->fraction >> 32) + ((ulong)offset * (uint)scale->fraction >> 32);
  const uint bin = offset * scale->whole + (uint)(product >> 32);
  return distance < (uint)scale->width ? bin : LEFT_OUT;
}

INLINE uint bin_of(const Scale* scale, Number sample) {
  return scale->is_narrow ? narrow_bin_of(scale, sample) : wide_bin_of(scale, sample);
}

INLINE Slots slots_of(const Scale* scale, StoredVector stored) {
  Slots slots;
#if SAMPLE_BYTES == 1
  slots.whole = WIDE(convert_uint)(WIDE(as_uchar)(stored));
#else
  VectorParts samples;
  samples.whole = vector_of(stored);
  if (scale->is_narrow) {
#pragma unroll
    for (uint lane = 0; lane < VECTOR_WIDTH; ++lane) {
      slots.at[lane] = narrow_bin_of(scale, samples.at[lane]);
    }
  } else {
#pragma unroll
    for (uint lane = 0; lane < VECTOR_WIDTH; ++lane) {
      slots.at[lane] = wide_bin_of(scale, samples.at[lane]);
    }
  }
#endif
  return slots;
}

#endif

INLINE uint slot_of(const Scale* scale, Stored sample) {
  return SAMPLE_BYTES == 1 ? (uchar)sample : bin_of(scale, number_of(sample));
}

INLINE uint bin_of_slot(const Scale* scale, uint slot) {
  return SAMPLE_BYTES == 1 ? bin_of(scale, (Stored)slot) : slot;
}

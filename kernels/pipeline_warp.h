// The affine warp: each output is a blend of the four pixels around a place in the source.
//
// `warp` keeps that place as a float, as OpenCV 5 does. `warp32` rounds it to 1/32 of a pixel, as
// OpenCV 4 does. Image objects are read without the sampler's filter, whose weights are coarser.

#pragma once

#include "pipeline_filters.h"
#include "pipeline_memory.h"
#include "pipeline_numbers.h"

#define WARPS_warp 1
#define WARPS_warp32 1
#define IS_GRIDDED_warp false
#define IS_GRIDDED_warp32 true

#if HAS_WARP

#if defined(CLANG_FOR_CPU) && __clang_major__ >= 14 && (defined(__SSE4_1__) || defined(__aarch64__))
// One instruction, which PoCL's floor is not.
#define FLOOR __builtin_elementwise_floor
#else
#define FLOOR floor
#endif

// Along one axis: the pixel at or before the place, and the next one's share.
typedef struct {
  Integers pixel;
  Reals share;
} Place;

INLINE Reals columns_from(int x) {
  IntegerParts columns;
  FOR_EACH(lane, VECTOR_WIDTH) columns.at[lane] = lane;
  return TO_REALS(columns.whole + x);
}

// factor * count + offset in 1/1024 of a pixel, rounded as if it had been computed in doubles.
INLINE Integers fixed_point(Precise factor, Reals count, Precise offset) {
  factor *= 1024.0f;
  offset *= 1024.0f;
  const Reals product = multiply_add(factor.x, count, 0.0f);
  const Reals sum = product + offset.x;
  const Reals taken = sum - product;
  const Reals rest = multiply_add(factor.y, count, multiply_add(factor.x, count, -product)) +
                     ((product - (sum - taken)) + (offset.x - taken) + offset.y);
  const Reals bounded = within(sum, -0x1p29f, 0x1p29f);
  const Reals whole = rint(bounded);
  const Reals fraction = bounded - whole;
  const Reals carried = rint(within(rest, -64, 64));
  const Reals step = rest - carried > 0.5f - fraction    ? (Reals)(1)
                     : rest - carried < -0.5f - fraction ? (Reals)(-1)
                                                         : (Reals)(0);
  return TO_INTEGERS(whole) + TO_INTEGERS(carried + step);
}

INLINE Precise term_of(const global float* UNALIASED row, int index) {
  return (Precise)(row[index], row[index + WARP_REMAINDERS]);
}

// What a place takes from the output's column: the same for every row. `row` is the axis's row of
// the inverse matrix.
INLINE Integers column_term(const global float* UNALIASED row, int x, bool is_gridded) {
  return is_gridded ? fixed_point(term_of(row, 0), columns_from(x), 0.0f)
                    : WIDE(as_int)(columns_from(x));
}

INLINE Place place_of(const global float* UNALIASED row, Integers column, int y, int size,
                      bool is_gridded) {
  Place place;
  if (is_gridded) {
    const Integers start = fixed_point(term_of(row, 1), (float)y, term_of(row, 2)) + 16;
    const Integers steps = (column + start) >> 5;
    place.pixel = steps >> 5;
    place.share = TO_REALS(steps & 31) * 0x1p-5f;
    return place;
  }
  const Reals start = multiply_add(row[1], (float)y, 0.0f) + row[2];
  const Reals exact = within(multiply_add(row[0], WIDE(as_float)(column), start), -2, size + 1);
  const Reals whole = FLOOR(exact);
  place.pixel = TO_INTEGERS(whole);
  place.share = exact - whole;
  return place;
}

// The four pixels in reading order, with zeros outside the image.
INLINE void gather_corners(SOURCE source, int width, int height, Integers columns, Integers rows,
                           Pixels* corners) {
  const IntegerParts x = {columns};
  const IntegerParts y = {rows};
  PixelParts found[4];
#if ON_CPU
#pragma unroll 1
#else
#pragma unroll
#endif
  for (int lane = 0; lane < VECTOR_WIDTH; ++lane) {
    FOR_EACH(corner, 4) {
      const int column = x.at[lane] + corner % 2;
      const int row = y.at[lane] + corner / 2;
      const bool is_inside = (uint)column < (uint)width && (uint)row < (uint)height;
      found[corner].at[lane] = is_inside ? read_pixel(source, width, column, row) : 0;
    }
  }
  FOR_EACH(corner, 4) corners[corner] = found[corner].whole;
}

INLINE Reals blend(Reals from, Reals to, Reals share) {
  return multiply_add(share, to - from, from);
}

INLINE Pixels blended(const Pixels* corners, Reals across, Reals down, bool is_gridded) {
  Pixels result = 0u;
  FOR_EACH(component, 4) {
    Reals levels[4];
    FOR_EACH(corner, 4) levels[corner] = level_of(corners[corner], component);
    const Reals level =
        blend(blend(levels[0], levels[1], across), blend(levels[2], levels[3], across), down);
    // On the grid a blend is a multiple of 1/1024, and ties go up.
    result |= nearest_level(is_gridded ? level + 0x1p-11f : level) << 8 * component;
  }
  return result;
}

#if ON_CPU

// What a CPU works out for a whole row of vectors before it reads a pixel.
typedef struct {
  Place across;
  Place down;
  // Of the first corner in the source, or -1 where any corner is outside.
  IntegerParts offsets;
} Lookup;

INLINE Lookup lookup_of(NUMBERS, const Integers* columns, int width, int height, int y,
                        bool is_gridded) {
  const Place across = place_of(numbers + WARP_NUMBERS, columns[0], y, width, is_gridded);
  const Place down = place_of(numbers + WARP_NUMBERS + 3, columns[1], y, height, is_gridded);
  const Integers room =
      across.pixel | down.pixel | (width - 2 - across.pixel) | (height - 2 - down.pixel);
  const Pixels offsets = WIDE(as_uint)(down.pixel) * (uint)width + WIDE(as_uint)(across.pixel);
  const Lookup lookup = {across, down, {WIDE(as_int)(offsets) | room >> 31}};
  return lookup;
}

// A vector's places lie on a line, so its ends speak for all.
INLINE bool misses(Integers pixels, int size) {
  const IntegerParts parts = {pixels};
  const int first = parts.at[0], last = parts.at[VECTOR_WIDTH - 1];
  return (first < -1 && last < -1) || (first >= size && last >= size);
}

#if VECTOR_WIDTH >= 4 && defined(STORAGE_IS_BUFFER)
#ifdef CLANG_FOR_CPU
typedef uint2 UnalignedPair __attribute__((aligned(4)));
#define PAIR(lane) (*(const global UnalignedPair*)(row + offsets[lane]))
#else
#define PAIR(lane) vload2(0, row + offsets[lane])
#endif

#if defined(CLANG_FOR_CPU) && defined(__AVX__)
// Keeps the compiler from merging shuffles into slow ones that cross a register's halves.
#define KEEP_APART(vector) __asm__("" : "+x"(vector))
#else
#define KEEP_APART(vector)
#endif

INLINE uint4 two_pairs(const global uint* row, const int* offsets) {
  uint4 pairs = (uint4)(PAIR(0), PAIR(1));
  KEEP_APART(pairs);
  return pairs;
}

// Eight left corners, and then the eight to their right.
INLINE uint16 eight_pairs(const global uint* row, const int* offsets) {
  uint8 one = (uint8)(two_pairs(row, offsets), two_pairs(row, offsets + 4));
  uint8 other = (uint8)(two_pairs(row, offsets + 2), two_pairs(row, offsets + 6));
  KEEP_APART(one);
  KEEP_APART(other);
  return (uint16)(one.s02, other.s02, one.s46, other.s46, one.s13, other.s13, one.s57, other.s57);
}

// One load brings two corners.
INLINE void gather_pairs(const global uint* row, const int* offsets, Pixels* corners) {
#if VECTOR_WIDTH == 16
  const uint16 low = eight_pairs(row, offsets), high = eight_pairs(row, offsets + 8);
  corners[0] = (Pixels)(low.lo, high.lo);
  corners[1] = (Pixels)(low.hi, high.hi);
#elif VECTOR_WIDTH == 8
  const uint16 pairs = eight_pairs(row, offsets);
  corners[0] = pairs.lo;
  corners[1] = pairs.hi;
#else
  const uint8 pairs = (uint8)(two_pairs(row, offsets), two_pairs(row, offsets + 2));
  corners[0] = pairs.even;
  corners[1] = pairs.odd;
#endif
}
#endif

// `ahead` leads from a place to the one that some later row will read.
INLINE Pixels looked_up(SOURCE source, const Lookup* lookup, int width, int height, int y,
                        int ahead, bool is_gridded) {
  Pixels corners[4];
#ifdef PAIR
  const int* offsets = lookup->offsets.at;
  if ((offsets[0] | offsets[VECTOR_WIDTH - 1]) >= 0) {
    // Each lane has its turn, since each may be in another row of the source.
    prefetch_pixel(source + offsets[y & (VECTOR_WIDTH - 1)], ahead);
    gather_pairs(source, offsets, corners);
    gather_pairs(source + width, offsets, corners + 2);
  } else
#endif
  {
    if (misses(lookup->across.pixel, width) || misses(lookup->down.pixel, height)) return 0u;
    gather_corners(source, width, height, lookup->across.pixel, lookup->down.pixel, corners);
  }
  return blended(corners, lookup->across.share, lookup->down.share, is_gridded);
}

#endif
#endif

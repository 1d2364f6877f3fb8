// Where a stage finds its pixels and leaves them: a buffer, an image object, or the group's tile.

#pragma once

#include "pipeline_pixels.h"

#define TILE_WIDTH (GROUP_X * VECTORS * VECTOR_WIDTH)
#define TILE_HEIGHT (GROUP_Y * ROWS)
// A tile's unused columns on each side: whole vectors, so that all stay aligned.
#define MARGIN(halo) (((halo) + VECTOR_WIDTH - 1) / VECTOR_WIDTH * VECTOR_WIDTH)

#if VECTOR_WIDTH == 1
#define LOAD_UNALIGNED(space, from) (*(from))
#define STORE_UNALIGNED(value, to) (*(to) = (value))
#elif defined(CLANG_FOR_CPU)
// PoCL's vloadn reads element by element.
typedef Pixels UnalignedPixels __attribute__((aligned(4)));
#define LOAD_UNALIGNED(space, from) (*(const space UnalignedPixels*)(from))
#define STORE_UNALIGNED(value, to) (*(global UnalignedPixels*)(to) = (value))
#else
#define LOAD_UNALIGNED(space, from) WIDE(vload)(0, from)
#define STORE_UNALIGNED(value, to) WIDE(vstore)(value, 0, to)
#endif

INLINE int least(int one, int other) {
  return one < other ? one : other;
}
INLINE int most(int one, int other) {
  return one > other ? one : other;
}

// The place that stands for one up to `radius` outside 0 to size - 1. Any other gives some place
// inside. Reflection does not repeat the edge, and a short side reflects twice.
INLINE int inside(int place, int size, int radius, bool replicates) {
  const int last = size - 1;
  if (replicates || radius == 0) return least(most(place, 0), last);
#pragma unroll
  for (int turn = 0; turn < 2; ++turn) {
    if (turn > 0 && radius == 1) break;
    place = abs(place);
    place = place > last ? 2 * last - place : place;
  }
  return most(place, 0);
}

// Asks a CPU's cache for a pixel, which need not exist.
INLINE void prefetch_pixel(const global uint* pixels, int offset) {
#if defined(CLANG_FOR_CPU) && PREFETCH > 0
  __builtin_prefetch((const char*)((size_t)pixels + 4 * (size_t)offset));
#endif
}

// `x` is a multiple of the vector's width, and inside the row. So is all of a whole vector.
INLINE void store_in_row(global uint* row, int width, int x, Pixels pixels, bool is_whole,
                         bool streams) {
  if (width % VECTOR_WIDTH == 0) {
#if defined(STORES_IS_STREAMING) && defined(CLANG_FOR_CPU)
    if (streams) {
      __builtin_nontemporal_store(pixels, (global Pixels*)(row + x));
      return;
    }
#endif
    *(global Pixels*)(row + x) = pixels;
  } else if (is_whole || x + VECTOR_WIDTH <= width) {
    STORE_UNALIGNED(pixels, row + x);
  } else {
    const PixelParts parts = {pixels};
#if !ON_CPU
#pragma unroll
#endif
    for (int lane = 0; lane < VECTOR_WIDTH - 1; ++lane) {
      if (x + lane < width) row[x + lane] = parts.at[lane];
    }
  }
}

#ifdef STORAGE_IS_IMAGE

#define SOURCE read_only image2d_t
#define TARGET write_only image2d_t

constant sampler_t plain_sampler = CLK_NORMALIZED_COORDS_FALSE | CLK_ADDRESS_NONE | CLK_FILTER_NEAREST;

INLINE uint read_pixel(SOURCE source, int width, int x, int y) {
  const uint4 levels = read_imageui(source, plain_sampler, (int2)(x, y));
  return levels.x | levels.y << 8 | levels.z << 16 | levels.w << 24;
}

INLINE void write_pixel(TARGET target, int width, int x, int y, uint pixel) {
  write_imageui(target, (int2)(x, y), (uint4)(pixel, pixel >> 8, pixel >> 16, pixel >> 24) & 255u);
}

INLINE void write_pixels(TARGET target, int width, int x, int y, Pixels pixels, bool is_whole) {
  const PixelParts parts = {pixels};
#pragma unroll
  for (int lane = 0; lane < VECTOR_WIDTH; ++lane) {
    if (x + lane < width) write_pixel(target, width, x + lane, y, parts.at[lane]);
  }
}

#else

#define SOURCE const global uint* UNALIASED
#define TARGET global uint* UNALIASED

INLINE uint read_pixel(SOURCE source, int width, int x, int y) {
  return source[y * width + x];
}

INLINE void write_pixels(TARGET target, int width, int x, int y, Pixels pixels, bool is_whole) {
  store_in_row(target + y * width, width, x, pixels, is_whole, false);
}

#endif

// Defines stage_N, a work-item's share of one stage. It is included once for each, so that the
// radius and the kinds of memory are constants to every compiler.
//
// Takes:  STAGE  the stage's place in the chain, from 0
//         NAME   its name

#define RADIUS DIGIT(RADII, STAGE)
#define TAPS (2 * RADIUS + 1)

#if JOIN(REPLICATES_, NAME)
#define INSIDE(place, size) inside(place, size, RADIUS, true)
#else
#define INSIDE(place, size) inside(place, size, RADIUS, false)
#endif

// A tile's rim reads whatever lies nearest, and is not used.
#if STARTS_PASS(STAGE)
#define COLUMN_AT(x) INSIDE(x, width)
#define ROW_AT(y) INSIDE(y, height)
#define PIXEL_AT(column, row) read_pixel(source, width, column, row)
#define PIXELS_AT(column, row) (source + (row) * width + (column))
#define SPACE global
#else
#define COLUMN_AT(x) inside(INSIDE(x, width) - left, TILE_WIDTH, 0, true)
#define ROW_AT(y) inside(INSIDE(y, height) - top, TILE_HEIGHT, 0, true)
#define PIXEL_AT(column, row) from_tile[(row) * TILE_WIDTH + (column)]
#define PIXELS_AT(column, row) (from_tile + (row) * TILE_WIDTH + (column) - left)
#define SPACE local
#endif

#if STAGE == STAGE_COUNT - 1
#define STORE(x, y, pixels, is_whole) \
  store_in_row(output + ((y) - first_row) * width, width, x, pixels, is_whole, true)
#elif ENDS_PASS(STAGE)
#define STORE(x, y, pixels, is_whole) write_pixels(next, width, x, y, pixels, is_whole)
#else
#define STORE(x, y, pixels, is_whole) \
  (*(local Pixels*)(to_tile + ((y) - top) * TILE_WIDTH + (x) - left) = (pixels))
#endif

// (left, top) is the tile's corner in the image, and `halo` the rim that its launch spoils.
#ifdef CLANG_FOR_CPU
// PoCL would otherwise compile it three times over.
static __attribute__((noinline))
#else
INLINE
#endif
void JOIN(stage_, STAGE)(SOURCE source, TARGET next, global uint* UNALIASED output,
                         const local uint* from_tile, local uint* to_tile, NUMBERS, int width,
                         int height, int first_row, int end_row, int left, int top, int halo,
                         int item_x, int item_y) {
#if STAGE < STAGE_COUNT
  // The part of the tile that is kept, or that later stages of this launch will read.
  const int reach = DIGIT(HALOS, STAGE);
  const int margin = ENDS_PASS(STAGE) ? MARGIN(halo) : 0;
  const int begin_x = most(left + margin, 0);
  const int end_x = least(left + TILE_WIDTH - margin, width);
  const int item_top = top + item_y * ROWS;
  const int begin_y = most(most(top + halo - reach, 0), item_top);
  const int end_y = least(least(top + TILE_HEIGHT - halo, end_row) + reach,
                          least(height, item_top + ROWS));
  if (begin_y >= end_y) return;
#if ON_CPU
#include "pipeline_walk_across.h"
#else
#include "pipeline_walk_down.h"
#endif
#endif
}

#undef STAGE
#undef NAME
#undef INSIDE
#undef COLUMN_AT
#undef ROW_AT
#undef PIXEL_AT
#undef PIXELS_AT
#undef SPACE
#undef STORE

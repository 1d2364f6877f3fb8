// Slides a window over channels-last images, each channel by itself.
//
// Problem:  the geometry of spaces/parts/window.json
// Tunable:  VECTOR_WIDTH    the channels of one load
//           ITEM_X, ITEM_Y  outputs computed together, which share the pixels that they load
//           GROUP           work-items in a group. On a CPU, a lone one takes a whole row of tiles
//           TEAM            work-items that share each window's taps
// Takes:    PADDING         the Stored value of a pixel outside the image, which changes no result
//           Operands        what the next two need besides the pixels
//           take(result, pixel, operands, tap, channel)       the result with one more pixel
//           finish(result, operands, x, y, channel, at)       the output, whose place is `at`
// Defines:  slide_window    the body of a WINDOW_KERNEL

#pragma once

#define TAPS (FILTER_W * FILTER_H)
#define MEMBER_ITEMS (GROUP / TEAM)

#if GROUP == 1
// The hint keeps Intel's compiler from vectorising across a lone work-item.
#define WINDOW_KERNEL \
  kernel __attribute__((reqd_work_group_size(1, 1, 1), vec_type_hint(float8))) void
#else
#define WINDOW_KERNEL kernel __attribute__((reqd_work_group_size(GROUP, 1, 1))) void
#endif

#define FOR_OUTPUTS(i, j) \
  UNROLLED for (int j = 0; j < ITEM_Y; ++j) UNROLLED for (int i = 0; i < ITEM_X; ++i)

// ITEM_X by ITEM_Y outputs, from (x, y) on, in one vector of channels.
typedef struct {
  int image, x, y, channel;
} Tile;

INLINE Packed packed_padding(void) {
  union {
    Packed whole;
    StoredVector stored;
  } padding;
  padding.stored = (StoredVector)(PADDING);
  return padding.whole;
}

// Whether the pixel `offset` past `first` is in the image. The tests of `offset` alone fold away in
// unrolled loops, so that only a tile's rim is checked.
INLINE bool is_within(int first, int offset, int least_first, int greatest_first, int length) {
  return (least_first + offset >= 0 || first + offset >= 0) &&
         (greatest_first + offset < length || first + offset < length);
}

INLINE Packed load_pixel(global const Stored* input, Tile tile, int column, int row) {
  const int left = tile.x * STRIDE_X - PAD_LEFT;
  const int top = tile.y * STRIDE_Y - PAD_TOP;
  const bool exists =
      is_within(left, column, -PAD_LEFT, (TILES_X - 1) * ITEM_X * STRIDE_X - PAD_LEFT, WIDTH) &
      is_within(top, row, -PAD_TOP, (TILES_Y - 1) * ITEM_Y * STRIDE_Y - PAD_TOP, HEIGHT);
  const ptrdiff_t corner =
      (ptrdiff_t)((tile.image * HEIGHT + top) * WIDTH + left) * CHANNELS + tile.channel;
  if (exists || !OVERHANGS) return load_packed(input + corner + (row * WIDTH + column) * CHANNELS);
  return packed_padding();
}

#if SHARES_PIXELS

// Whether a window has a tap `offset` pixels from its start.
INLINE bool is_tap(int offset, int dilation, int taps) {
  return offset >= 0 && offset % dilation == 0 && offset / dilation < taps;
}

// Loads each pixel under the tile once, a row at a time.
INLINE void take_taps(global const Stored* input, Operands operands, Tile tile, uint member,
                      Vector results[ITEM_Y][ITEM_X]) {
  UNROLLED for (int row = 0; row < SPAN_Y; ++row) {
    Packed pixels[SPAN_X];
    UNROLLED for (int column = 0; column < SPAN_X; ++column) {
      pixels[column] = load_pixel(input, tile, column, row);
    }
    FOR_OUTPUTS(i, j) {
      const int down = row - j * STRIDE_Y;
      if (!is_tap(down, DILATION_Y, FILTER_H)) continue;
      UNROLLED for (int across = 0; across < FILTER_W; ++across) {
        const Vector pixel = unpack(pixels[i * STRIDE_X + across * DILATION_X]);
        const int tap = down / DILATION_Y * FILTER_W + across;
        results[j][i] = take(results[j][i], pixel, operands, tap, tile.channel);
      }
    }
  }
}

#else

// For windows too large to unroll.
INLINE void take_taps(global const Stored* input, Operands operands, Tile tile, uint member,
                      Vector results[ITEM_Y][ITEM_X]) {
#pragma unroll TAP_UNROLL
  for (uint turn = 0; turn < (TAPS + TEAM - 1) / TEAM; ++turn) {
    const uint tap = turn * TEAM + member;
    FOR_OUTPUTS(i, j) {
      const int column = i * STRIDE_X + tap % FILTER_W * DILATION_X;
      const int row = j * STRIDE_Y + tap / FILTER_W * DILATION_Y;
      const bool has_tap = TAPS % TEAM == 0 || tap < TAPS;
      const Packed pixel = has_tap ? load_pixel(input, tile, column, row) : packed_padding();
      results[j][i] = take(results[j][i], unpack(pixel), operands, tap, tile.channel);
    }
  }
}

#endif

INLINE void compute_tile(global const Stored* input, Operands operands, Tile tile, uint member,
                         Vector results[ITEM_Y][ITEM_X]) {
  FOR_OUTPUTS(i, j) results[j][i] = (Vector)(number_of(PADDING));
  take_taps(input, operands, tile, member, results);
}

INLINE void store_tile(global Stored* output, Operands operands, Tile tile,
                       Vector results[ITEM_Y][ITEM_X]) {
  FOR_OUTPUTS(i, j) {
    const int x = tile.x + i;
    const int y = tile.y + j;
    if (OUT_W % ITEM_X != 0 && i >= OUT_W % ITEM_X && x >= OUT_W) continue;
    if (OUT_H % ITEM_Y != 0 && j >= OUT_H % ITEM_Y && y >= OUT_H) continue;
    const uint at = ((tile.image * OUT_H + y) * OUT_W + x) * CHANNELS + tile.channel;
    store_whole(finish(results[j][i], operands, x, y, tile.channel, at), output + at);
  }
}

// Neighbours in `index` are neighbours in memory.
INLINE Tile tile_at(uint index) {
  const uint place = index / VECTORS;
  const Tile tile = {place / TILES_X / TILES_Y, place % TILES_X * ITEM_X,
                     place / TILES_X % TILES_Y * ITEM_Y, index % VECTORS * VECTOR_WIDTH};
  return tile;
}

INLINE void slide_window(global const Stored* input, Operands operands, global Stored* output,
                         uint tiles) {
  Vector results[ITEM_Y][ITEM_X];
#if IS_SERIAL
  Tile tile = tile_at(get_global_id(0) * TILES_X * VECTORS);
  for (tile.x = 0; tile.x < OUT_W; tile.x += ITEM_X) {
#pragma unroll 1
    for (int vector = 0; vector < VECTORS; ++vector) {
      // The last vector overlaps the one before where the channels do not fill it.
      tile.channel = min(vector * VECTOR_WIDTH, CHANNELS - VECTOR_WIDTH);
      compute_tile(input, operands, tile, 0, results);
      store_tile(output, operands, tile, results);
    }
  }
#else
  if (get_global_id(0) >= tiles) return;
  const Tile tile = tile_at(get_global_id(0));
  compute_tile(input, operands, tile, 0, results);
  store_tile(output, operands, tile, results);
#endif
}

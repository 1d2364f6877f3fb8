// The maximum or the average of each window of channels-last images.
//
// Problem:  the geometry of spaces/parts/window.json
//           OP  max; average, of the pixels in the image; or average_with_padding
// Tunable:  see window.h

#include "layer_output.h"

#if !OP_IS_MAX
#define PADDING 0
#elif PRECISION_IS_FP16
#define PADDING 0xFC00  // minus infinity
#else
#define PADDING (-INFINITY)
#endif

typedef int Operands;  // There are none.

INLINE Vector combined(Vector left, Vector right) {
#if OP_IS_MAX
  return ((right > left) | (right != right)) ? right : left;
#else
  return left + right;
#endif
}

INLINE Vector take(Vector result, Vector pixel, Operands operands, int tap, int channel) {
  return combined(result, pixel);
}

// How many taps of a window that starts at `first` lie from 0 to before `end`.
INLINE int taps_within(int first, int end, int dilation, int taps) {
  const int before = (max(-first, 0) + dilation - 1) / dilation;
  const int before_end = (max(end - first, 0) + dilation - 1) / dilation;
  return max(min(before_end, taps) - before, 0);
}

INLINE Vector finish(Vector result, Operands operands, int x, int y, int channel, uint at) {
#if OP_IS_MAX
  return result;
#else
#if !OVERHANGS
  const int count = FILTER_W * FILTER_H;
#elif OP_IS_AVERAGE
  const int count = taps_within(x * STRIDE_X - PAD_LEFT, WIDTH, DILATION_X, FILTER_W) *
                    taps_within(y * STRIDE_Y - PAD_TOP, HEIGHT, DILATION_Y, FILTER_H);
#else
  // What a window rounded up covers beyond the padding never counts.
  const int count = taps_within(x * STRIDE_X, PAD_LEFT + WIDTH + PAD_RIGHT, DILATION_X, FILTER_W) *
                    taps_within(y * STRIDE_Y, PAD_TOP + HEIGHT + PAD_BOTTOM, DILATION_Y, FILTER_H);
#endif
  return result * (1.0f / max(count, 1));
#endif
}

#include "window.h"

#if TEAM == 1

WINDOW_KERNEL pooling(global const Stored* restrict input, global Stored* restrict output,
                      uint tiles) {
  slide_window(input, 0, output, tiles);
}

#else

// A team's members lie far apart in the group, so that neighbours still load neighbouring channels.
WINDOW_KERNEL pooling(global const Stored* restrict input, global Stored* restrict output,
                      uint tiles) {
  local Vector shares[TEAM][MEMBER_ITEMS];
  const uint member = get_local_id(0) / MEMBER_ITEMS;
  const uint item = get_local_id(0) % MEMBER_ITEMS;
  const uint index = get_group_id(0) * MEMBER_ITEMS + item;
  const Tile tile = tile_at(min(index, tiles - 1));
  Vector results[1][1];
  compute_tile(input, 0, tile, member, results);
  shares[member][item] = results[0][0];
  barrier(CLK_LOCAL_MEM_FENCE);
  if (member == 0 && index < tiles) {
    for (uint other = 1; other < TEAM; ++other) {
      results[0][0] = combined(results[0][0], shares[other][item]);
    }
    store_tile(output, 0, tile, results);
  }
}

#endif

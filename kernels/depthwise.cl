// A depthwise convolution on channels-last images, with its bias, residual and activation.
//
// Problem:  the geometry of spaces/parts/window.json; weights are [channel][y][x]
// Tunable:  see window.h

#include "layer_output.h"

#define PADDING 0

typedef struct {
  global const Stored* packed;
  global const float* bias;
  global const Stored* residual;
} Operands;

INLINE Vector take(Vector sums, Vector pixel, Operands operands, int tap, int channel) {
  return sums + pixel * load_whole(operands.packed + channel + tap * CHANNELS);
}

INLINE Vector finish(Vector sums, Operands operands, int x, int y, int channel, uint at) {
  return finished(sums, operands.bias, channel, operands.residual, at);
}

#include "window.h"

// To [y][x][channel], so that a tap's weights are loaded as its pixels are.
kernel void pack_weights(global const Stored* restrict weights, global Stored* restrict packed) {
  const uint index = get_global_id(0);
  if (index < TAPS * CHANNELS) packed[index] = weights[index % CHANNELS * TAPS + index / CHANNELS];
}

WINDOW_KERNEL depthwise(global const Stored* restrict input, global const Stored* restrict packed,
                        global const float* restrict bias, global const Stored* restrict residual,
                        global Stored* restrict output, uint tiles) {
  const Operands operands = {packed, bias, residual};
  slide_window(input, operands, output, tiles);
}

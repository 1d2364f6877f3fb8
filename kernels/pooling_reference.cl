// Plain pooling: a work-item for each output.

#include "reference_elements.h"

kernel void reference(global const element* input, global element* output, uint count) {
  const uint index = get_global_id(0);
  if (index >= count) return;
  const int channel = index % CHANNELS;
  const int out_x = index / CHANNELS % OUT_W;
  const int out_y = index / CHANNELS / OUT_W % OUT_H;
  const int image = index / CHANNELS / OUT_W / OUT_H;
  float greatest = -INFINITY;
  float sum = 0;
  int pixels = 0;
  int padded_pixels = 0;
  for (int j = 0; j < FILTER_H; ++j) {
    float row_sum = 0;
    for (int i = 0; i < FILTER_W; ++i) {
      const int x = out_x * STRIDE_X + i * DILATION_X - PAD_LEFT;
      const int y = out_y * STRIDE_Y + j * DILATION_Y - PAD_TOP;
      if (x < WIDTH + PAD_RIGHT && y < HEIGHT + PAD_BOTTOM) ++padded_pixels;
      if (x < 0 || x >= WIDTH || y < 0 || y >= HEIGHT) continue;
      const float value = LOAD(input, ((image * HEIGHT + y) * WIDTH + x) * CHANNELS + channel);
      if (value > greatest || isnan(value)) greatest = value;
      row_sum += value;
      ++pixels;
    }
    sum += row_sum;
  }
#if OP_IS_MAX
  STORE(greatest, output, index);
#elif OP_IS_AVERAGE
  STORE(sum / max(pixels, 1), output, index);
#else
  STORE(sum / max(padded_pixels, 1), output, index);
#endif
}

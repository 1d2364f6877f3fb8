// Plain references for gemm, pointwise and convolution: a work-item for each output.

#include "reference_elements.h"

void finish(float sum, global const element* residual, global element* output, uint index) {
#if RESIDUAL
  sum += LOAD(residual, index);
#endif
#if ACTIVATION_IS_RELU || ACTIVATION_IS_RELU6
  if (sum < 0) sum = 0;
#endif
#if ACTIVATION_IS_RELU6
  if (sum > 6) sum = 6;
#endif
  STORE(sum, output, index);
}

#ifdef FILTER_W

kernel void reference(global const element* input, global const element* weights,
                      global const float* bias, global const element* residual,
                      global element* output, uint count) {
  const uint index = get_global_id(0);
  if (index >= count) return;
  const int filter = index % FILTERS;
  const int out_x = index / FILTERS % OUT_W;
  const int out_y = index / FILTERS / OUT_W % OUT_H;
  const int image = index / FILTERS / OUT_W / OUT_H;
  const int channels = CHANNELS / GROUPS;
  const int first_channel = filter / (FILTERS / GROUPS) * channels;
  float sum = 0;
  for (int j = 0; j < FILTER_H; ++j) {
    for (int i = 0; i < FILTER_W; ++i) {
      const int x = out_x * STRIDE_X + i * DILATION_X - PAD_LEFT;
      const int y = out_y * STRIDE_Y + j * DILATION_Y - PAD_TOP;
      if (x < 0 || x >= WIDTH || y < 0 || y >= HEIGHT) continue;
      const int pixel = ((image * HEIGHT + y) * WIDTH + x) * CHANNELS + first_channel;
      for (int c = 0; c < channels; ++c) {
        const int weight = ((filter * channels + c) * FILTER_H + j) * FILTER_W + i;
        sum += LOAD(input, pixel + c) * LOAD(weights, weight);
      }
    }
  }
  finish(sum + bias[filter], residual, output, index);
}

#else

kernel void reference(global const element* left, global const element* right,
                      global const float* bias, global const element* residual,
                      global element* output, uint count) {
  const uint index = get_global_id(0);
  if (index >= count) return;
  const uint row = index / COLUMNS;
  const uint column = index % COLUMNS;
  float sum = 0;
  for (uint k = 0; k < DEPTH; ++k) {
    sum += LOAD(left, row * DEPTH + k) * LOAD(right, TRANSPOSED ? column * DEPTH + k : k * COLUMNS + column);
  }
  finish(sum + bias[column], residual, output, index);
}

#endif

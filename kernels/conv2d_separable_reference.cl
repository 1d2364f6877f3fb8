// The plain sum that candidates of conv2d_separable.cl are checked against. It takes its types and
// border rule from conv2d's reference, and shares no code with the candidates.
//
// Problem:  FILTER_W, FILTER_H, PRECISION, BORDER  as in conv2d.cl
// Launch:   output width by output height, or more

#include "conv2d_reference.cl"

kernel void conv2d_separable_reference(const global PIXEL* input, const global real* row_weights,
                                       const global real* column_weights, global PIXEL* output,
                                       int width, int height, int output_width, int output_height) {
  const int x = get_global_id(0);
  const int y = get_global_id(1);
  if (x >= output_width || y >= output_height) return;
#if defined(BORDER_IS_VALID)
  const int left = x;
  const int top = y;
#else
  const int left = x - FILTER_W / 2;
  const int top = y - FILTER_H / 2;
#endif

  real sum = 0;
#pragma unroll 1
  for (int j = 0; j < FILTER_H; ++j) {
    const int row = resolve(top + j, height);
    real row_sum = 0;
#pragma unroll 1
    for (int i = 0; i < FILTER_W; ++i) {
      const int column = resolve(left + i, width);
      const real value = row < 0 || column < 0 ? 0 : READ(input, (size_t)row * width + column);
      row_sum += row_weights[i] * value;
    }
    sum += column_weights[j] * row_sum;
  }
  WRITE(output, (size_t)y * output_width + x, sum);
}

// The plain correlation that candidates of conv2d.cl are checked against. It shares no code with
// them, and sums in float (double for fp64) whatever the image stores.
//
// Problem:  FILTER_W, FILTER_H, PRECISION, BORDER  as in conv2d.cl
// Launch:   output width by output height, or more

#if defined(PRECISION_IS_FP64)
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
typedef double real;
#else
typedef float real;
#endif

#if defined(PRECISION_IS_FP16)
#define PIXEL half
#define READ(image, index) vload_half(index, image)
#define WRITE(image, index, value) vstore_half(value, index, image)
#else
#define PIXEL real
#define READ(image, index) image[index]
#define WRITE(image, index, value) image[index] = value
#endif

// The index that the border puts at `index`, or -1 for a zero.
int resolve(int index, int length) {
  const int last = length - 1;
#if defined(BORDER_IS_REPLICATE)
  if (index < 0) return 0;
  if (index > last) return last;
#elif defined(BORDER_IS_REFLECT)
  if (last == 0) return 0;
  while (index < 0 || index > last) index = index < 0 ? -index : last - (index - last);
#else
  if (index < 0 || index > last) return -1;
#endif
  return index;
}

kernel void conv2d_reference(const global PIXEL* input, const global real* weights,
                             global PIXEL* output, int width, int height) {
  const int x = get_global_id(0);
  const int y = get_global_id(1);
#if defined(BORDER_IS_VALID)
  const int output_width = width - FILTER_W + 1;
  const int output_height = height - FILTER_H + 1;
  const int left = x;
  const int top = y;
#else
  const int output_width = width;
  const int output_height = height;
  const int left = x - FILTER_W / 2;
  const int top = y - FILTER_H / 2;
#endif
  if (x >= output_width || y >= output_height) return;

  real sum = 0;
#pragma unroll 1
  for (int j = 0; j < FILTER_H; ++j) {
    const int row = resolve(top + j, height);
#pragma unroll 1
    for (int i = 0; i < FILTER_W; ++i) {
      const int column = resolve(left + i, width);
      const real value = row < 0 || column < 0 ? 0 : READ(input, (size_t)row * width + column);
      sum += weights[j * FILTER_W + i] * value;
    }
  }
  WRITE(output, (size_t)y * output_width + x, sum);
}

// The plain convolution that candidates of conv2d_batch.cl are checked against. It shares no code
// with them.
//
// Problem:  as in conv2d_batch.cl
// Launch:   a work-item for each output, or more

#ifdef PRECISION_IS_FP64
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
typedef double real;
typedef double2 pair;
#else
typedef float real;
typedef float2 pair;
#endif

#if COMPLEX
typedef pair element;
#define PRODUCT(a, b) (pair)(a.x * b.x - a.y * b.y, a.x * b.y + a.y * b.x)
#else
typedef real element;
#define PRODUCT(a, b) (a * b)
#endif

kernel void conv2d_batch_reference(const global element* input, const global element* weights,
                                   global element* output, int batch) {
  const size_t index = get_global_id(0);
  const size_t image = index / (OUTPUT_W * OUTPUT_H);
  if (image >= (size_t)batch) return;
  const int x = index % OUTPUT_W;
  const int y = index / OUTPUT_W % OUTPUT_H;
  input += image * (IMAGE_W * IMAGE_H);
#ifdef FILTERS_IS_EACH
  weights += image * (FILTER_W * FILTER_H);
#endif

#ifdef MODE_IS_CIRCULAR
  const int top = 0, bottom = FILTER_H - 1;
  const int left = 0, right = FILTER_W - 1;
#else
  const int top = max(0, y - IMAGE_H + 1), bottom = min(FILTER_H - 1, y);
  const int left = max(0, x - IMAGE_W + 1), right = min(FILTER_W - 1, x);
#endif

  // Summing each row apart keeps rounding small under a large filter.
  element sum = 0;
  int row = y - top;
  for (int j = top; j <= bottom; ++j) {
    element row_sum = 0;
    int column = x - left;
    for (int i = left; i <= right; ++i) {
      const element weight = weights[j * FILTER_W + i];
      const element pixel = input[row * IMAGE_W + column];
      row_sum += PRODUCT(weight, pixel);
      column = column == 0 ? IMAGE_W - 1 : column - 1;
    }
    sum += row_sum;
    row = row == 0 ? IMAGE_H - 1 : row - 1;
  }
  output[index] = sum;
}

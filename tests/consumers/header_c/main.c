// Convolves at tuned and untuned sizes, and prints which config each used.
#include "conv2d_tuned.h"
#include "saxpy_tuned.h"
// After the headers.
#include "device.h"

void check_saxpy(const Device* device);

static int clamped(int64_t value, int64_t count) {
  return (int)(value < 0 ? 0 : value < count ? value : count - 1);
}

// The data are small whole numbers, so the sums are exact.
static float expected_at(const conv2d_case* values, const float* input, const float* weights,
                         int64_t x, int64_t y) {
  float sum = 0;
  for (int64_t tap = 0; tap < values->filter_w * values->filter_h; ++tap) {
    const int64_t u = x + tap % values->filter_w - values->filter_w / 2;
    const int64_t v = y + tap / values->filter_w - values->filter_h / 2;
    const int column = clamped(u, values->width), row = clamped(v, values->height);
    if ((column != u || row != v) && strcmp(values->border, "zero") == 0) continue;
    sum += weights[tap] * input[row * values->width + column];
  }
  return sum;
}

static void convolve(const Device* device, conv2d_kernel* kernel, const conv2d_case* values) {
  static float input[10000], output[10000], weights[100];
  conv2d_layouts sizes;
  conv2d_buffers buffers;
  cl_event done;
  for (int i = 0; i < 10000; ++i) input[i] = (float)(i * i % 13);
  for (int i = 0; i < 100; ++i) weights[i] = (float)(i % 7 - 2);
  EXPECT(conv2d_buffer_sizes(&sizes, &kernel->choice, values) == CL_SUCCESS);
  buffers.input = upload(device, input, sizes.input.bytes);
  buffers.weights = upload(device, weights, sizes.weights.bytes);
  buffers.output = upload(device, input, sizes.output.bytes);
  EXPECT(conv2d_enqueue(kernel, device->queue, values, &buffers, 0, NULL, &done) == CL_SUCCESS);
  download(device, buffers.output, done, output, sizes.output.bytes);
  for (int64_t i = 0; i < values->width * values->height; ++i) {
    EXPECT(output[i] == expected_at(values, input, weights, i % values->width, i / values->width));
  }
  clReleaseMemObject(buffers.input);
  clReleaseMemObject(buffers.weights);
}

static void check_conv2d(const Device* device, int filter, const char* border) {
  conv2d_case values = conv2d_default_case();
  conv2d_kernel kernel;
  values.filter_w = values.filter_h = filter;
  values.border = border;
  values.width = 64;
  values.height = 48;
  EXPECT(conv2d_build(&kernel, device->context, device->id, &values) == CL_SUCCESS);
  printf("conv2d %s %d\n", conv2d_level_name(kernel.choice.level), kernel.choice.is_same_case);
  convolve(device, &kernel, &values);
  values.width = 131;
  values.height = 7;
  convolve(device, &kernel, &values);
  ++values.filter_w;
  EXPECT(conv2d_enqueue(&kernel, device->queue, &values, NULL, 0, NULL, NULL) ==
         CONV2D_INVALID_CASE);
  conv2d_release(&kernel);
}

int main(void) {
  const Device device = open_device();
  check_conv2d(&device, 3, "zero");
  check_conv2d(&device, 5, "replicate");
  check_saxpy(&device);
  return 0;
}

// Packs a layer's weights once, and runs it at two batch sizes without them.
#include "pointwise_tuned.h"
// After the header.
#include "device.h"

enum { kRows = 7, kChannels = 5, kFilters = 9 };

static float input[kRows][kChannels], weights[kFilters][kChannels], bias[kFilters];

static void check_output(const Device* device, cl_mem buffer, cl_event done, int rows) {
  float output[kRows][kFilters];
  download(device, buffer, done, output, sizeof output);
  for (int row = 0; row < rows; ++row) {
    for (int filter = 0; filter < kFilters; ++filter) {
      float sum = bias[filter];
      for (int c = 0; c < kChannels; ++c) sum += input[row][c] * weights[filter][c];
      EXPECT(output[row][filter] == sum);
    }
  }
}

static cl_mem new_output(const Device* device) {
  static float zeros[kRows][kFilters];
  return upload(device, zeros, sizeof zeros);
}

int main(void) {
  const Device device = open_device();
  pointwise_case values = pointwise_default_case();
  pointwise_buffers buffers = {0}, setup = {0};
  pointwise_layouts sizes;
  pointwise_kernel kernel;
  cl_event done, prepared;
  for (int c = 0; c < kChannels; ++c) {
    for (int row = 0; row < kRows; ++row) input[row][c] = (float)(row * c % 5 - 2);
    for (int filter = 0; filter < kFilters; ++filter) weights[filter][c] = (float)(filter - 2 * c);
    bias[c] = (float)c;
  }
  values.batch = kRows;
  values.width = values.height = 1;
  values.channels = kChannels;
  values.filters = kFilters;
  EXPECT(pointwise_build(&kernel, device.context, device.id, &values) == CL_SUCCESS);
  buffers.input = upload(&device, input, sizeof input);
  buffers.weights = setup.weights = upload(&device, weights, sizeof weights);
  buffers.bias = upload(&device, bias, sizeof bias);
  buffers.output = new_output(&device);
  EXPECT(pointwise_enqueue(&kernel, device.queue, NULL, &buffers, 0, NULL, &done) == CL_SUCCESS);
  check_output(&device, buffers.output, done, kRows);

  buffers.output = new_output(&device);
  EXPECT(pointwise_prepare(&kernel, device.queue, NULL, &setup, 0, NULL, NULL) ==
         CL_INVALID_MEM_OBJECT);
  EXPECT(pointwise_enqueue_prepared(&kernel, device.queue, NULL, &buffers, 0, NULL, NULL) ==
         CL_INVALID_MEM_OBJECT);
  puts(kernel.reason);
  clReleaseMemObject(buffers.output);

  EXPECT(pointwise_buffer_sizes(&sizes, &kernel.choice, NULL) == CL_SUCCESS);
  buffers.packed = setup.packed =
      clCreateBuffer(device.context, CL_MEM_READ_WRITE, sizes.packed.bytes, NULL, NULL);
  EXPECT(pointwise_prepare(&kernel, device.queue, NULL, &setup, 0, NULL, &prepared) == CL_SUCCESS);
  clReleaseMemObject(setup.weights);
  buffers.weights = NULL;
  for (values.batch = 2; values.batch <= kRows; values.batch += 5) {
    buffers.output = new_output(&device);
    EXPECT(pointwise_enqueue_prepared(&kernel, device.queue, &values, &buffers, 1, &prepared,
                                      &done) == CL_SUCCESS);
    check_output(&device, buffers.output, done, (int)values.batch);
  }
  clReleaseEvent(prepared);
  pointwise_release(&kernel);
  return 0;
}

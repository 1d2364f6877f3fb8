// Doubles a vector on a device with no compiler, with the binary that was exported for it.

#define CL_TARGET_OPENCL_VERSION 120
#include <stdio.h>

#include "twice_tuned.h"

enum { kLength = 77 };

int main(void) {
  cl_platform_id platform;
  cl_device_id device;
  clGetPlatformIDs(1, &platform, NULL);
  clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL);
  cl_context context = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
  cl_command_queue queue = clCreateCommandQueue(context, device, 0, NULL);

  twice_case values = twice_default_case();
  values.length = kLength;
  twice_choice choice;
  twice_kernel kernel;
  if (twice_select(&choice, device, &values) != CL_SUCCESS || !choice.entry) return 1;
  if (twice_load_binary(&kernel, context, device, choice.entry, choice.entry->bitstream)) {
    fprintf(stderr, "%s\n", kernel.reason);
    return 1;
  }

  float numbers[kLength];
  for (int i = 0; i < kLength; ++i) numbers[i] = (float)i;
  twice_buffers buffers = {
      clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, sizeof numbers, numbers, NULL),
      clCreateBuffer(context, CL_MEM_READ_WRITE, sizeof numbers, NULL, NULL)};
  if (twice_enqueue(&kernel, queue, &values, &buffers, 0, NULL, NULL) != CL_SUCCESS) return 1;
  clEnqueueReadBuffer(queue, buffers.output, CL_TRUE, 0, sizeof numbers, numbers, 0, NULL, NULL);
  printf("%s embedded=%d int64=%d last=%g\n", twice_level_name(choice.level),
         choice.device.embedded, choice.device.int64, numbers[kLength - 1]);
  twice_release(&kernel);
  return 0;
}

// A second unit with both headers, which replaces the factor that the problem file gives.
#include "conv2d_tuned.h"
#include "saxpy_tuned.h"
// After the headers.
#include "device.h"

// The header must see the device as cltune did. Memory sizes vary from run to run.
static void check_facts(const saxpy_choice* choice) {
  saxpy_device recorded = choice->entry->device;
  recorded.max_buffer_bytes = choice->device.max_buffer_bytes;
  EXPECT(memcmp(&recorded, &choice->device, sizeof recorded) == 0);
}

void check_saxpy(const Device* device) {
  enum { kLength = 1237 };
  const float factor = -4;
  const double wide = -4;
  float x[kLength], result[kLength];
  saxpy_case values = saxpy_default_case();
  saxpy_kernel kernel;
  saxpy_plan plan;
  saxpy_buffers buffers;
  cl_event done;
  for (int i = 0; i < kLength; ++i) x[i] = (float)i;
  buffers.x = buffers.y = upload(device, x, sizeof x);
  buffers.result = upload(device, x, sizeof x);
  EXPECT(saxpy_build(&kernel, device->context, device->id, &values) == CL_SUCCESS);
  printf("saxpy %s\n", saxpy_level_name(kernel.choice.level));
  if (kernel.choice.level == SAXPY_SAME_DEVICE) check_facts(&kernel.choice);
  EXPECT(saxpy_enqueue(&kernel, device->queue, NULL, &buffers, 0, NULL, NULL) ==
         CL_INVALID_BUFFER_SIZE);

  values.length = kLength;
  EXPECT(saxpy_make_plan(&plan, &kernel.choice, &values) == CL_SUCCESS);
  EXPECT(saxpy_set_argument(&plan, NULL, 0, sizeof wide, &wide) == CL_INVALID_ARG_SIZE);
  EXPECT(saxpy_set_argument(&plan, NULL, 0, sizeof factor, &factor) == CL_SUCCESS);
  EXPECT(saxpy_enqueue_plan(&kernel, device->queue, &plan, &buffers, 0, NULL, &done) == CL_SUCCESS);
  download(device, buffers.result, done, result, sizeof result);
  for (int i = 0; i < kLength; ++i) EXPECT(result[i] == -3 * x[i]);
  clReleaseMemObject(buffers.x);
  saxpy_release_plan(&plan);
  saxpy_release(&kernel);
}

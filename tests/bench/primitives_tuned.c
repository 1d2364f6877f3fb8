// The winners in tuned.h, whose prefix is "tuned", as a library that primitives_boost.cpp loads.
// It is apart so that the slow Boost unit is compiled once, and before any sweep.
#define CL_TARGET_OPENCL_VERSION 120
#include "tuned.h"

enum { kBuffers = sizeof(tuned_buffers) / sizeof(cl_mem) };

static tuned_kernel kernel;
static tuned_buffers buffers;

// Builds the winner for `size`. The problem's first buffers are `given`, and the rest are scratch.
// Returns null, or what went wrong.
const char* prepare(cl_context context, cl_device_id device, size_t size, cl_mem* given,
                    size_t given_count) {
  const tuned_entry* entry = tuned_entries;
  while (entry < tuned_entries + TUNED_ENTRY_COUNT && (size_t)entry->values.size != size) ++entry;
  if (entry == tuned_entries + TUNED_ENTRY_COUNT) return "the header has no entry of this size";
  if (tuned_build(&kernel, context, device, &entry->values) != CL_SUCCESS) return kernel.reason;
  if (kernel.choice.entry != entry) return "the header passed over the sweep's winner";

  tuned_layouts sizes;
  tuned_layout layouts[kBuffers];
  cl_mem memory[kBuffers] = {0};
  if (tuned_buffer_sizes(&sizes, &kernel.choice, NULL) != CL_SUCCESS) return "no buffer sizes";
  memcpy(layouts, &sizes, sizeof layouts);
  for (size_t i = 0; i < kBuffers; ++i) {
    if (i < given_count) {
      memory[i] = given[i];
    } else if (layouts[i].bytes > 0) {
      memory[i] = clCreateBuffer(context, CL_MEM_READ_WRITE, layouts[i].bytes, NULL, NULL);
      if (!memory[i]) return "no memory for a scratch buffer";
    }
  }
  memcpy(&buffers, memory, sizeof buffers);
  return NULL;
}

const char* enqueue(cl_command_queue queue) {
  const cl_int status = tuned_enqueue(&kernel, queue, NULL, &buffers, 0, NULL, NULL);
  return status == CL_SUCCESS ? NULL : kernel.reason;
}

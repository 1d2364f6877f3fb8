// What the C programs that run the winners in tuned.h share. Its prefix is "tuned".
#define CL_TARGET_OPENCL_VERSION 120
#include "tuned.h"

#define EXPECT(condition) \
  ((condition) ? (void)0 : (fprintf(stderr, "line %d: %s\n", __LINE__, #condition), exit(1)))

enum { kBuffers = sizeof(tuned_buffers) / sizeof(cl_mem) };

typedef struct Bench {
  cl_device_id device;
  tuned_device facts;
  cl_context context;
  cl_command_queue queue;
} Bench;

typedef struct Winner {
  tuned_kernel kernel;
  tuned_plan plan;
  tuned_buffers buffers;
  cl_mem memory[kBuffers];
} Winner;

static void find_device(Bench* bench, const char* name) {
  cl_platform_id platforms[16];
  cl_uint platform_count = 0;
  clGetPlatformIDs(16, platforms, &platform_count);
  for (cl_uint i = 0; i < platform_count && i < 16; ++i) {
    cl_device_id devices[16];
    cl_uint count = 0;
    clGetDeviceIDs(platforms[i], CL_DEVICE_TYPE_ALL, 16, devices, &count);
    for (cl_uint j = 0; j < count && j < 16; ++j) {
      tuned_describe_device(&bench->facts, bench->device = devices[j]);
      if (strcmp(bench->facts.name, name) == 0) return;
    }
  }
  fprintf(stderr, "OpenCL shows no device %s\n", name);
  exit(1);
}

static void open_bench(Bench* bench, const char* name, cl_command_queue_properties properties) {
  find_device(bench, name);
  bench->context = clCreateContext(NULL, 1, &bench->device, NULL, NULL, NULL);
  bench->queue = clCreateCommandQueue(bench->context, bench->device, properties, NULL);
}

// Floats between 0 and 1, since a device may treat constant data differently.
static cl_mem random_buffer(const Bench* bench, size_t bytes) {
  float* data = malloc(bytes + sizeof(float));
  EXPECT(data != NULL);
  for (size_t i = 0; i <= bytes / sizeof(float); ++i) data[i] = (float)rand() / (float)RAND_MAX;
  const cl_mem buffer = clCreateBuffer(bench->context, CL_MEM_READ_WRITE, bytes, NULL, NULL);
  EXPECT(!clEnqueueWriteBuffer(bench->queue, buffer, CL_TRUE, 0, bytes, data, 0, NULL, NULL));
  free(data);
  return buffer;
}

static void open_winner(Winner* winner, const Bench* bench, const tuned_entry* entry) {
  tuned_layout layouts[kBuffers];
  EXPECT(!tuned_build(&winner->kernel, bench->context, bench->device, &entry->values));
  EXPECT(winner->kernel.choice.entry == entry);
  EXPECT(!tuned_make_plan(&winner->plan, &winner->kernel.choice, NULL));
  memcpy(layouts, &winner->plan.buffers, sizeof layouts);
  for (int i = 0; i < kBuffers; ++i) winner->memory[i] = random_buffer(bench, layouts[i].bytes);
  memcpy(&winner->buffers, winner->memory, sizeof winner->buffers);
}

static void close_winner(Winner* winner) {
  for (int i = 0; i < kBuffers; ++i) clReleaseMemObject(winner->memory[i]);
  tuned_release_plan(&winner->plan);
  tuned_release(&winner->kernel);
}

// header_speed DEVICE RUNS: times each of that device's entries in tuned.h, whose prefix is
// "tuned", as docs/measuring.md describes. Prints a line of samples for each, in ms.
#define CL_TARGET_OPENCL_VERSION 120
#include "tuned.h"

#define EXPECT(condition) \
  ((condition) ? (void)0 : (fprintf(stderr, "line %d: %s\n", __LINE__, #condition), exit(1)))

enum { kMebibyte = 1 << 20, kWarmUpRuns = 3 };
enum { kBuffers = sizeof(tuned_buffers) / sizeof(cl_mem) };

typedef struct Bench {
  cl_device_id device;
  tuned_device facts;
  cl_context context;
  cl_command_queue queue;
  cl_kernel evict;
  size_t evicting_items;
} Bench;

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

// As eviction_bytes() in tuner/measure/memory_budget.cpp.
static size_t eviction_bytes(const Bench* bench) {
  cl_ulong cache = 0, memory = 0;
  clGetDeviceInfo(bench->device, CL_DEVICE_GLOBAL_MEM_CACHE_SIZE, sizeof cache, &cache, NULL);
  clGetDeviceInfo(bench->device, CL_DEVICE_GLOBAL_MEM_SIZE, sizeof memory, &memory, NULL);
  cl_ulong bytes = strcmp(bench->facts.type, "cpu") == 0
                       ? (cl_ulong)bench->facts.compute_units * 4 * kMebibyte
                       : memory / 64;
  if (bytes < 2 * cache) bytes = 2 * cache;
  if (bytes < 16 * kMebibyte) bytes = 16 * kMebibyte;
  if (bytes > 512 * kMebibyte) bytes = 512 * kMebibyte;
  if (bytes > memory / 8) bytes = memory / 8;
  if (bytes > (cl_ulong)bench->facts.max_buffer_bytes) bytes = bench->facts.max_buffer_bytes;
  return bytes / kMebibyte * kMebibyte;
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

static void prepare_eviction(Bench* bench) {
  const char* source =
      "kernel void evict(global uint4* memory) {"
      "  memory[get_global_size(0) + get_global_id(0)] = memory[get_global_id(0)];"
      "}";
  const cl_program program = clCreateProgramWithSource(bench->context, 1, &source, NULL, NULL);
  EXPECT(!clBuildProgram(program, 1, &bench->device, "", NULL, NULL));
  const size_t bytes = eviction_bytes(bench);
  const cl_mem memory = random_buffer(bench, bytes);
  bench->evict = clCreateKernel(program, "evict", NULL);
  bench->evicting_items = bytes / 32;
  EXPECT(!clSetKernelArg(bench->evict, 0, sizeof memory, &memory));
}

static double time_ms(const Bench* bench, tuned_kernel* kernel, const tuned_buffers* buffers) {
  const size_t group = 64;
  cl_event done;
  cl_ulong start, end;
  EXPECT(!clEnqueueNDRangeKernel(bench->queue, bench->evict, 1, NULL, &bench->evicting_items,
                                 &group, 0, NULL, NULL));
  EXPECT(!tuned_enqueue(kernel, bench->queue, NULL, buffers, 0, NULL, &done));
  EXPECT(!clWaitForEvents(1, &done));
  EXPECT(!clGetEventProfilingInfo(done, CL_PROFILING_COMMAND_START, sizeof start, &start, NULL));
  EXPECT(!clGetEventProfilingInfo(done, CL_PROFILING_COMMAND_END, sizeof end, &end, NULL));
  clReleaseEvent(done);
  return (double)(end - start) / 1e6;
}

static void time_entry(const Bench* bench, const tuned_entry* entry, int runs) {
  tuned_kernel kernel;
  tuned_plan plan;
  tuned_buffers buffers;
  tuned_layout layouts[kBuffers];
  cl_mem memory[kBuffers];
  EXPECT(!tuned_build(&kernel, bench->context, bench->device, &entry->values));
  EXPECT(kernel.choice.entry == entry);
  EXPECT(!tuned_make_plan(&plan, &kernel.choice, NULL));
  // The event is that of the last launch.
  EXPECT(plan.launch_count == 1);
  memcpy(layouts, &plan.buffers, sizeof layouts);
  for (int i = 0; i < kBuffers; ++i) memory[i] = random_buffer(bench, layouts[i].bytes);
  memcpy(&buffers, memory, sizeof buffers);
  for (int run = 0; run < kWarmUpRuns; ++run) time_ms(bench, &kernel, &buffers);
  for (int run = 0; run < runs; ++run) printf(" %g", time_ms(bench, &kernel, &buffers));
  printf("\n");
  for (int i = 0; i < kBuffers; ++i) clReleaseMemObject(memory[i]);
  tuned_release_plan(&plan);
  tuned_release(&kernel);
}

int main(int count, char** arguments) {
  Bench bench;
  EXPECT(count == 3);
  find_device(&bench, arguments[1]);
  bench.context = clCreateContext(NULL, 1, &bench.device, NULL, NULL, NULL);
  bench.queue = clCreateCommandQueue(bench.context, bench.device, CL_QUEUE_PROFILING_ENABLE, NULL);
  prepare_eviction(&bench);
  for (int i = 0; i < TUNED_ENTRY_COUNT; ++i) {
    if (strcmp(tuned_entries[i].device.name, bench.facts.name) != 0) continue;
    time_entry(&bench, &tuned_entries[i], atoi(arguments[2]));
  }
  return 0;
}

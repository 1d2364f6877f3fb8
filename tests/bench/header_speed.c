// header_speed DEVICE RUNS: times each of that device's entries in tuned.h, as
// docs/measuring.md describes. Prints a line of samples for each, in ms.
#include "header_bench.inc"

enum { kMebibyte = 1 << 20, kWarmUpRuns = 3 };

typedef struct Eviction {
  cl_kernel kernel;
  size_t items;
} Eviction;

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

static Eviction prepare_eviction(const Bench* bench) {
  const char* source =
      "kernel void evict(global uint4* memory) {"
      "  memory[get_global_size(0) + get_global_id(0)] = memory[get_global_id(0)];"
      "}";
  const cl_program program = clCreateProgramWithSource(bench->context, 1, &source, NULL, NULL);
  EXPECT(!clBuildProgram(program, 1, &bench->device, "", NULL, NULL));
  const size_t bytes = eviction_bytes(bench);
  const cl_mem memory = random_buffer(bench, bytes);
  const Eviction eviction = {clCreateKernel(program, "evict", NULL), bytes / 32};
  EXPECT(!clSetKernelArg(eviction.kernel, 0, sizeof memory, &memory));
  return eviction;
}

static double time_ms(const Bench* bench, const Eviction* eviction, Winner* winner) {
  const size_t group = 64;
  cl_event done;
  cl_ulong start, end;
  EXPECT(!clEnqueueNDRangeKernel(bench->queue, eviction->kernel, 1, NULL, &eviction->items, &group,
                                 0, NULL, NULL));
  EXPECT(!tuned_enqueue(&winner->kernel, bench->queue, NULL, &winner->buffers, 0, NULL, &done));
  EXPECT(!clWaitForEvents(1, &done));
  EXPECT(!clGetEventProfilingInfo(done, CL_PROFILING_COMMAND_START, sizeof start, &start, NULL));
  EXPECT(!clGetEventProfilingInfo(done, CL_PROFILING_COMMAND_END, sizeof end, &end, NULL));
  clReleaseEvent(done);
  return (double)(end - start) / 1e6;
}

static void time_entry(const Bench* bench, const Eviction* eviction, const tuned_entry* entry,
                       int runs) {
  Winner winner;
  open_winner(&winner, bench, entry);
  // The event is that of the last launch.
  EXPECT(winner.plan.launch_count == 1);
  for (int run = 0; run < kWarmUpRuns; ++run) time_ms(bench, eviction, &winner);
  for (int run = 0; run < runs; ++run) printf(" %g", time_ms(bench, eviction, &winner));
  printf("\n");
  close_winner(&winner);
}

int main(int count, char** arguments) {
  Bench bench;
  EXPECT(count == 3);
  open_bench(&bench, arguments[1], CL_QUEUE_PROFILING_ENABLE);
  const Eviction eviction = prepare_eviction(&bench);
  for (int i = 0; i < TUNED_ENTRY_COUNT; ++i) {
    if (strcmp(tuned_entries[i].device.name, bench.facts.name) != 0) continue;
    time_entry(&bench, &eviction, &tuned_entries[i], atoi(arguments[2]));
  }
  return 0;
}

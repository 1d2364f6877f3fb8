// sort_scan [FILES]: how few of a disk's files fill most of it? Sorts (size, file) pairs, the
// largest first, and scans the sizes, both on the first OpenCL device. It needs only two exported
// headers and OpenCL:
//
//   cltune sweep sort --precision u32 --size 1000000 --set order=descending --set payload=u32
//   cltune sweep scan --precision u32 --size 1000000
//   cltune export sort -o sort_tuned.h
//   cltune export scan -o scan_tuned.h
//   cc -std=c99 main.c -lOpenCL -lm -o sort_scan && ./sort_scan
#define CL_TARGET_OPENCL_VERSION 120

#include <stdio.h>
#include <stdlib.h>

#include "scan_tuned.h"
#include "sort_tuned.h"

// With these, the total fits in 32 bits.
enum { kMostFiles = 1000000, kMostBlocks = 4000 };

typedef struct Machine {
  cl_device_id device;
  cl_context context;
  cl_command_queue queue;
} Machine;

// Each array has an element for each file.
typedef struct Ranking {
  cl_uint* sizes;   // The largest first.
  cl_uint* files;   // Whose size that is.
  cl_uint* totals;  // Of the sizes up to here.
} Ranking;

static void fail(const char* what, const char* reason) {
  fprintf(stderr, "error: %s: %s\n", what, reason);
  exit(1);
}

static void check(cl_int status, const char* what) {
  if (status == CL_SUCCESS) return;
  fprintf(stderr, "error: %s: OpenCL error %d\n", what, (int)status);
  exit(1);
}

static Machine open_first_device(void) {
  Machine machine = {NULL, NULL, NULL};
  cl_platform_id platforms[16];
  cl_uint count = 0;
  clGetPlatformIDs(16, platforms, &count);
  for (cl_uint i = 0; i < count && i < 16 && !machine.device; ++i) {
    clGetDeviceIDs(platforms[i], CL_DEVICE_TYPE_ALL, 1, &machine.device, NULL);
  }
  if (!machine.device) fail("finding a device", "OpenCL shows none");
  cl_int status;
  machine.context = clCreateContext(NULL, 1, &machine.device, NULL, NULL, &status);
  check(status, "making a context");
  machine.queue = clCreateCommandQueue(machine.context, machine.device, 0, &status);
  check(status, "making a queue");
  return machine;
}

static cl_uint* new_array(size_t count) {
  cl_uint* array = malloc(count * sizeof *array);
  if (!array) fail("making an array", "out of memory");
  return array;
}

static cl_mem new_buffer(const Machine* machine, size_t count, cl_uint* contents) {
  const cl_mem_flags flags = CL_MEM_READ_WRITE | (contents ? CL_MEM_COPY_HOST_PTR : 0);
  cl_int status;
  cl_mem buffer =
      clCreateBuffer(machine->context, flags, count * sizeof *contents, contents, &status);
  check(status, "making a buffer");
  return buffer;
}

static cl_uint* read_and_release(const Machine* machine, cl_mem buffer, size_t count) {
  cl_uint* array = new_array(count);
  const size_t bytes = count * sizeof *array;
  check(clEnqueueReadBuffer(machine->queue, buffer, CL_TRUE, 0, bytes, array, 0, NULL, NULL),
        "reading a result");
  clReleaseMemObject(buffer);
  return array;
}

// Scratch buffers are left null, so each enqueue makes its own.
static Ranking rank_files(const Machine* machine, cl_uint* sizes, cl_uint* files, size_t count) {
  sort_case pairs = sort_default_case();
  pairs.precision = pairs.payload = "u32";
  pairs.order = "descending";
  pairs.size = (int64_t)count;
  sort_kernel sort;
  if (sort_build(&sort, machine->context, machine->device, &pairs) != CL_SUCCESS) {
    fail("building sort", sort.reason);
  }

  scan_case sums = scan_default_case();
  sums.precision = "u32";
  sums.op = "sum";
  sums.mode = "inclusive";
  sums.size = (int64_t)count;
  scan_kernel scan;
  if (scan_build(&scan, machine->context, machine->device, &sums) != CL_SUCCESS) {
    fail("building scan", scan.reason);
  }

  // The sorted sizes go from one to the other without leaving the device.
  const sort_buffers sorting = {.keys = new_buffer(machine, count, sizes),
                                .values = new_buffer(machine, count, files),
                                .sorted_keys = new_buffer(machine, count, NULL),
                                .sorted_values = new_buffer(machine, count, NULL)};
  const scan_buffers scanning = {.input = sorting.sorted_keys,
                                 .output = new_buffer(machine, count, NULL)};
  if (sort_enqueue(&sort, machine->queue, &pairs, &sorting, 0, NULL, NULL) != CL_SUCCESS) {
    fail("sorting", sort.reason);
  }
  if (scan_enqueue(&scan, machine->queue, &sums, &scanning, 0, NULL, NULL) != CL_SUCCESS) {
    fail("scanning", scan.reason);
  }

  Ranking ranking;
  ranking.totals = read_and_release(machine, scanning.output, count);
  ranking.sizes = read_and_release(machine, sorting.sorted_keys, count);
  ranking.files = read_and_release(machine, sorting.sorted_values, count);
  clReleaseMemObject(sorting.keys);
  clReleaseMemObject(sorting.values);
  sort_release(&sort);
  scan_release(&scan);
  return ranking;
}

// The sort is stable, so equal sizes keep the files' order, and no file can then appear twice.
static void verify(const Ranking* ranking, const cl_uint* sizes, size_t count) {
  cl_uint total = 0;
  for (size_t i = 0; i < count; ++i) {
    const cl_uint size = ranking->sizes[i], file = ranking->files[i];
    if (file >= count || sizes[file] != size) fail("checking", "a file has lost its size");
    if (i > 0 && (size == ranking->sizes[i - 1] ? file <= ranking->files[i - 1]
                                                : size > ranking->sizes[i - 1])) {
      fail("checking", "two files are out of order");
    }
    total += size;
    if (ranking->totals[i] != total) fail("checking", "a total is wrong");
  }
}

static void print_shares(const Ranking* ranking, size_t count) {
  const uint64_t total = ranking->totals[count - 1];
  printf("%zu files fill %llu blocks; the largest is file %u, with %u\n", count,
         (unsigned long long)total, ranking->files[0], ranking->sizes[0]);
  size_t last = 0;
  for (unsigned percent = 25; percent < 100; percent += 25) {
    while (100 * (uint64_t)ranking->totals[last] < percent * total) ++last;
    printf("%u%% is in the largest %zu\n", percent, last + 1);
  }
}

int main(int argument_count, char** arguments) {
  char* end = NULL;
  const size_t count = argument_count > 1 ? strtoul(arguments[1], &end, 10) : kMostFiles;
  if (count < 1 || count > kMostFiles || (end && *end)) {
    fail(arguments[1], "give a number of files from 1 to 1000000");
  }

  // Made-up sizes: many small files, and a few large ones.
  cl_uint *sizes = new_array(count), *files = new_array(count);
  for (cl_uint file = 0; file < count; ++file) {
    const cl_uint scrambled = (file + 1) * 2654435761U;
    sizes[file] = kMostBlocks / (1 + (scrambled >> 8) % kMostBlocks);
    files[file] = file;
  }

  const Machine machine = open_first_device();
  const Ranking ranking = rank_files(&machine, sizes, files, count);
  verify(&ranking, sizes, count);
  print_shares(&ranking, count);
  puts("checked on the host");

  free(ranking.sizes);
  free(ranking.files);
  free(ranking.totals);
  free(sizes);
  free(files);
  clReleaseCommandQueue(machine.queue);
  clReleaseContext(machine.context);
  return 0;
}

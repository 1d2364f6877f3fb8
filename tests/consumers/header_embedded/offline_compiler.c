// A command for --offline-compiler, on a machine whose first device has the board's driver.

#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <stdio.h>
#include <stdlib.h>

static char text[1 << 20];

int main(void) {
  FILE* source = fopen(getenv("CLTUNE_SOURCE"), "rb");
  const char* start = text;
  size_t size = fread(text, 1, sizeof text, source);
  cl_platform_id platform;
  cl_device_id device;
  clGetPlatformIDs(1, &platform, NULL);
  clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL);
  cl_context context = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
  cl_program program = clCreateProgramWithSource(context, 1, &start, &size, NULL);
  if (clBuildProgram(program, 1, &device, getenv("CLTUNE_OPTIONS"), NULL, NULL) != CL_SUCCESS) {
    clGetProgramBuildInfo(program, device, CL_PROGRAM_BUILD_LOG, sizeof text, text, NULL);
    fputs(text, stderr);
    return 1;
  }
  clGetProgramInfo(program, CL_PROGRAM_BINARY_SIZES, sizeof size, &size, NULL);
  unsigned char* bytes = malloc(size);
  clGetProgramInfo(program, CL_PROGRAM_BINARIES, sizeof bytes, &bytes, NULL);
  FILE* binary = fopen(getenv("CLTUNE_BINARY"), "wb");
  return fwrite(bytes, 1, size, binary) != size || fclose(binary) != 0;
}

// Preloaded in tests, this makes Intel's FPGA emulator look like a card: it has a card's name, no
// compiler, and takes as long to program as the file $CARD_BUSY exists.

#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <dlfcn.h>
#include <unistd.h>

#include <cstdlib>
#include <cstring>
#include <fstream>
#include <string>

namespace {

template <typename Function>
Function* original(const char* name) {
  // The emulator uses these names too, and must get the loader's functions as everyone else would.
  return reinterpret_cast<Function*>(::dlsym(::dlopen("libOpenCL.so.1", RTLD_LAZY), name));
}

void log_event(const char* event) {
  std::ofstream(std::getenv("CARD_LOG"), std::ios::app) << event << '\n';
}

}  // namespace

// NOLINTBEGIN(readability-identifier-naming,readability-inconsistent-declaration-parameter-name)
extern "C" cl_int clGetDeviceInfo(cl_device_id device, cl_device_info name, size_t size,
                                  void* value, size_t* needed) {
  auto* const get_info = original<decltype(clGetDeviceInfo)>("clGetDeviceInfo");
  cl_device_type type = 0;
  get_info(device, CL_DEVICE_TYPE, sizeof type, &type, nullptr);
  if (type != CL_DEVICE_TYPE_ACCELERATOR ||
      (name != CL_DEVICE_NAME && name != CL_DEVICE_COMPILER_AVAILABLE)) {
    return get_info(device, name, size, value, needed);
  }
  const std::string answer = name == CL_DEVICE_NAME
                                 ? std::getenv("CARD_NAME") + std::string(1, '\0')
                                 : std::string(sizeof(cl_bool), '\0');
  if (needed != nullptr) *needed = answer.size();
  if (value != nullptr) std::memcpy(value, answer.data(), std::min(size, answer.size()));
  return CL_SUCCESS;
}

extern "C" cl_program clCreateProgramWithBinary(cl_context context, cl_uint count,
                                                const cl_device_id* devices, const size_t* lengths,
                                                const unsigned char** binaries, cl_int* statuses,
                                                cl_int* error) {
  log_event("loading");
  while (::access(std::getenv("CARD_BUSY"), F_OK) == 0) ::usleep(10000);
  log_event("loaded");
  return original<decltype(clCreateProgramWithBinary)>("clCreateProgramWithBinary")(
      context, count, devices, lengths, binaries, statuses, error);
}
// NOLINTEND(readability-identifier-naming,readability-inconsistent-declaration-parameter-name)

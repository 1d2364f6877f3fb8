// Preloaded in tests, this makes a CPU runtime look like a small board's GPU: it has the embedded
// profile at its poorest, and takes no source.

#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <dlfcn.h>

#include <algorithm>
#include <cstring>
#include <optional>
#include <string>

namespace {

template <typename Number>
std::string bytes_of(Number number) {
  std::string bytes(sizeof number, '\0');
  std::memcpy(bytes.data(), &number, sizeof number);
  return bytes;
}

std::optional<std::string> boards_answer(cl_device_info name) {
  const auto text = [](const std::string& words) { return words + '\0'; };
  switch (name) {
    case CL_DEVICE_NAME:
      return text("Small Board");
    case CL_DEVICE_PROFILE:
      return text("EMBEDDED_PROFILE");
    case CL_DEVICE_EXTENSIONS:
      return text("cl_khr_icd");
    case CL_DEVICE_TYPE:
      return bytes_of<cl_device_type>(CL_DEVICE_TYPE_GPU);
    case CL_DEVICE_COMPILER_AVAILABLE:
      return bytes_of<cl_bool>(CL_FALSE);
    case CL_DEVICE_SINGLE_FP_CONFIG:
      return bytes_of<cl_device_fp_config>(CL_FP_ROUND_TO_ZERO);
    case CL_DEVICE_MAX_WORK_GROUP_SIZE:
      return bytes_of<size_t>(64);
    case CL_DEVICE_LOCAL_MEM_SIZE:
      return bytes_of<cl_ulong>(1024);
    default:
      return std::nullopt;
  }
}

}  // namespace

// NOLINTBEGIN(readability-identifier-naming,readability-inconsistent-declaration-parameter-name)
extern "C" cl_int clGetDeviceInfo(cl_device_id device, cl_device_info name, size_t size,
                                  void* value, size_t* needed) {
  const std::optional<std::string> answer = boards_answer(name);
  if (!answer) {
    void* const original = ::dlsym(::dlopen("libOpenCL.so.1", RTLD_LAZY), "clGetDeviceInfo");
    return reinterpret_cast<decltype(&clGetDeviceInfo)>(original)(device, name, size, value,
                                                                  needed);
  }
  if (needed != nullptr) *needed = answer->size();
  if (value != nullptr) std::memcpy(value, answer->data(), std::min(size, answer->size()));
  return CL_SUCCESS;
}

extern "C" cl_program clCreateProgramWithSource(cl_context /*context*/, cl_uint /*count*/,
                                                const char** /*texts*/, const size_t* /*lengths*/,
                                                cl_int* error) {
  if (error != nullptr) *error = CL_COMPILER_NOT_AVAILABLE;
  return nullptr;
}
// NOLINTEND(readability-identifier-naming,readability-inconsistent-declaration-parameter-name)

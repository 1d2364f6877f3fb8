// Preloaded in tests, this makes the driver refuse every source that holds $FAIL_BUILDS_WITH, and
// the first launch of the kernel that $FAIL_FIRST_LAUNCH_OF names.

#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <dlfcn.h>

#include <array>
#include <cstdlib>
#include <string_view>
#include <utility>

namespace {

template <typename Function>
Function* original(const char* name) {
  return reinterpret_cast<Function*>(::dlsym(::dlopen("libOpenCL.so.1", RTLD_LAZY), name));
}

}  // namespace

// NOLINTBEGIN(readability-identifier-naming,readability-inconsistent-declaration-parameter-name)
extern "C" cl_program clCreateProgramWithSource(cl_context context, cl_uint count,
                                                const char** sources, const size_t* lengths,
                                                cl_int* status) {
  auto* const create = original<decltype(clCreateProgramWithSource)>("clCreateProgramWithSource");
  const char* words = std::getenv("FAIL_BUILDS_WITH");
  if (words == nullptr || std::string_view(sources[0]).find(words) == std::string_view::npos) {
    return create(context, count, sources, lengths, status);
  }
  const char* refused = "#error refused\n";
  return create(context, 1, &refused, nullptr, status);
}

extern "C" cl_int clEnqueueNDRangeKernel(cl_command_queue queue, cl_kernel kernel, cl_uint sides,
                                         const size_t* offset, const size_t* global,
                                         const size_t* local, cl_uint waits, const cl_event* events,
                                         cl_event* event) {
  static bool has_failed = false;
  std::array<char, 256> name{};
  clGetKernelInfo(kernel, CL_KERNEL_FUNCTION_NAME, name.size(), name.data(), nullptr);
  const char* wanted = std::getenv("FAIL_FIRST_LAUNCH_OF");
  if (wanted != nullptr && std::string_view(wanted) == name.data() &&
      !std::exchange(has_failed, true)) {
    return CL_OUT_OF_RESOURCES;
  }
  return original<decltype(clEnqueueNDRangeKernel)>("clEnqueueNDRangeKernel")(
      queue, kernel, sides, offset, global, local, waits, events, event);
}
// NOLINTEND(readability-identifier-naming,readability-inconsistent-declaration-parameter-name)

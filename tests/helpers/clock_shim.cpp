// Preloaded in tests, this multiplies every event's time stamps by $EVENT_TIME_FACTOR, as drivers
// with a faulty clock do.

#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <dlfcn.h>

#include <cstdlib>

// NOLINTNEXTLINE(readability-identifier-naming,readability-inconsistent-declaration-parameter-name)
extern "C" cl_int clGetEventProfilingInfo(cl_event event, cl_profiling_info name, size_t size,
                                          void* value, size_t* needed) {
  auto* const original = reinterpret_cast<decltype(clGetEventProfilingInfo)*>(
      ::dlsym(::dlopen("libOpenCL.so.1", RTLD_LAZY), "clGetEventProfilingInfo"));
  const cl_int status = original(event, name, size, value, needed);
  const auto factor = std::strtod(std::getenv("EVENT_TIME_FACTOR"), nullptr);
  if (auto* const stamp = static_cast<cl_long*>(value)) {
    static const cl_long origin = *stamp;
    *stamp = origin + static_cast<cl_long>(static_cast<double>(*stamp - origin) * factor);
  }
  return status;
}

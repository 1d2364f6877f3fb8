#include "tuner/device/device.hpp"

#include <algorithm>
#include <cstdlib>

#include "tuner/device/drivers.hpp"
#include "tuner/device/location.hpp"
#include "tuner/device/opencl.hpp"
#include "tuner/device/properties.hpp"
#include "tuner/support/files.hpp"
#include "tuner/support/json.hpp"
#include "tuner/support/text.hpp"

namespace cltune {
namespace {

/// Sets a variable until the end of the scope.
class ScopedVariable {
 public:
  ScopedVariable(const char* name, const std::string& value) : name_(name) {
    if (const char* old = std::getenv(name)) old_ = old;
    ::setenv(name, value.c_str(), 1);
  }
  ~ScopedVariable() { old_ ? ::setenv(name_, old_->c_str(), 1) : ::unsetenv(name_); }
  ScopedVariable(const ScopedVariable&) = delete;
  ScopedVariable& operator=(const ScopedVariable&) = delete;

 private:
  const char* name_;
  std::optional<std::string> old_;
};

std::vector<cl::Platform> opencl_platforms() {
  std::vector<cl::Platform> platforms;
  try {
    cl::Platform::get(&platforms);
  } catch (const cl::Error& error) {
    if (error.err() != CL_PLATFORM_NOT_FOUND_KHR && error.err() != CL_INVALID_VALUE) throw;
  }
  return platforms;
}

std::vector<cl::Device> devices_of(const cl::Platform& platform) {
  std::vector<cl::Device> devices;
  platform.getDevices(CL_DEVICE_TYPE_ALL, &devices);
  return devices;
}

}  // namespace

CLTUNE_JSON_FIELDS(Device, device, target, library, index, hardware, environment, pci_address, uuid,
                   binaries, offline_compiler, is_integrated)

void load_only_driver(const std::string& library) {
  if (library.empty()) return;
  // ocl-icd takes a library in the first variable, and Khronos's loader in the second.
  const ScopedVariable vendors("OCL_ICD_VENDORS", library);
  const ScopedVariable filenames("OCL_ICD_FILENAMES", library);
  call_opencl(opencl_platforms);
}

void load_only_drivers(std::vector<std::string> libraries) {
  std::erase(libraries, "");
  if (libraries.size() < 2) {
    load_only_driver(libraries.empty() ? "" : libraries.front());
    return;
  }
  // ocl-icd takes several only as a folder of .icd files.
  const TemporaryFolder folder;
  for (std::size_t i = 0; i < libraries.size(); ++i) {
    write_file(folder / fmt::format("{}.icd", i), libraries[i] + "\n");
  }
  const ScopedVariable vendors("OCL_ICD_VENDORS", folder.path());
  const ScopedVariable filenames("OCL_ICD_FILENAMES", join(libraries, ":"));
  call_opencl(opencl_platforms);
}

std::vector<Device> query_devices() {
  std::vector<Device> found;
  std::optional<OpenClError> failure;
  for (const cl::Platform& platform : call_opencl(opencl_platforms)) {
    try {
      int index = 0;
      for (const cl::Device& device : devices_of(platform)) {
        const Target target = read_target(platform, device);
        found.push_back({target, "", index, hardware_of(device, target, index)});
        found.back().pci_address = read_pci_address(device);
        found.back().uuid = read_uuid(device);
        found.back().is_integrated = shares_host_memory(device);
        ++index;
      }
    } catch (const cl::Error& error) {
      if (error.err() != CL_DEVICE_NOT_FOUND) failure.emplace(error.what(), error.err());
    }
  }
  if (found.empty() && failure) throw OpenClError(*failure);
  return found;
}

cl::Device open_device(const Device& device) {
  return call_opencl([&] {
    for (const cl::Platform& platform : opencl_platforms()) {
      if (trim(platform.getInfo<CL_PLATFORM_NAME>()) != device.target.platform) continue;
      const std::vector<cl::Device> devices = devices_of(platform);
      if (device.index < std::ssize(devices) &&
          read_target(platform, devices[device.index]).driver == device.target.driver) {
        return devices[device.index];
      }
    }
    throw Error("the device \"{}\" is no longer there", device.target.name);
  });
}

}  // namespace cltune

#include "tuner/api/boundary.hpp"
#include "tuner/api/state.hpp"
#include "tuner/measure/discovery.hpp"
#include "tuner/space/profile.hpp"
#include "tuner/support/text.hpp"
#include "tuner/sweep/device_selection.hpp"

namespace cltune::v1 {

std::string Device::name() const {
  return detail::Access::state(*this)->device.target.name;
}

std::string Device::type() const {
  return detail::Access::state(*this)->device.target.type;
}

std::string Device::platform() const {
  return detail::Access::state(*this)->device.target.platform;
}

std::string Device::driver() const {
  return detail::Access::state(*this)->device.target.driver;
}

bool Device::is_embedded() const {
  return detail::Access::state(*this)->device.target.embedded;
}

Device Device::with_profile(const std::string& profile) const {
  return detail::with_public_errors([&] {
    cltune::Device device = detail::Access::state(*this)->device;
    device.target = cltune::with_profile(device.target, profile);
    return detail::Access::make<Device>(detail::DeviceState{device});
  });
}

Device Device::with_binaries(const std::string& folder, const std::string& offline_compiler) const {
  return detail::with_public_errors([&] {
    cltune::Device device = detail::Access::state(*this)->device;
    device.binaries = folder.empty() ? "" : std::filesystem::absolute(folder).string();
    device.offline_compiler = offline_compiler;
    return detail::Access::make<Device>(detail::DeviceState{device});
  });
}

std::vector<Device> find_devices(const std::string& selection) {
  return detail::with_public_errors([&] {
    const Discovery discovery = discover_devices();
    if (discovery.devices.empty() && !discovery.notes.empty()) {
      throw Error("no OpenCL device was found\n" + join(discovery.notes, "\n"));
    }
    const std::vector<cltune::Device> chosen = select_devices(discovery.devices, selection);
    std::vector<Device> devices;
    devices.reserve(chosen.size());
    for (const cltune::Device& device : chosen)
      devices.push_back(detail::Access::make<Device>(detail::DeviceState{device}));
    return devices;
  });
}

}  // namespace cltune::v1

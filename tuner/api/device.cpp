#include "tuner/api/boundary.hpp"
#include "tuner/api/state.hpp"
#include "tuner/measure/discovery.hpp"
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

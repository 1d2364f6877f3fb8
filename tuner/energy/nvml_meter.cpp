// NVIDIA's management library, which comes with the driver and so is opened at run time.

#include <dlfcn.h>

#include "tuner/energy/meter_kinds.hpp"
#include "tuner/energy/polled_meter.hpp"
#include "tuner/support/files.hpp"

namespace cltune {
namespace {

using NvmlDevice = void*;

class Nvml {
 public:
  static constexpr int kSuccess = 0;

  /// The library stays loaded and started, as starting it takes far longer than any reading.
  Nvml() {
    std::string file = environment_variable("CLTUNE_NVML");
    if (file.empty()) file = "libnvidia-ml.so.1";
    library_ = ::dlopen(file.c_str(), RTLD_NOW | RTLD_LOCAL);
    if (library_ == nullptr) {
      throw MeterError("cannot load NVML ({}); install it, or name it in CLTUNE_NVML", ::dlerror());
    }
    require("nvmlInit_v2");
  }

  template <typename... Arguments>
  int call(const char* name, Arguments... arguments) const {
    constexpr int kFunctionNotFound = 13;
    const auto function = reinterpret_cast<int (*)(Arguments...)>(::dlsym(library_, name));
    return function != nullptr ? function(arguments...) : kFunctionNotFound;
  }

  template <typename... Arguments>
  void require(const char* name, Arguments... arguments) const {
    const int status = call(name, arguments...);
    if (status == kSuccess) return;
    const auto describe =
        reinterpret_cast<const char* (*)(int)>(::dlsym(library_, "nvmlErrorString"));
    throw MeterError("NVML's {} failed: {}", name,
                     describe != nullptr ? describe(status) : "the library is not NVML");
  }

  /// Null if the look-up `function` does not know the key.
  [[nodiscard]] NvmlDevice find(const char* function, const std::string& key) const {
    NvmlDevice handle = nullptr;
    return call(function, key.c_str(), &handle) == kSuccess ? handle : nullptr;
  }

 private:
  void* library_ = nullptr;
};

std::string dashed_uuid(std::string digits) {
  for (const std::size_t place : {20, 16, 12, 8}) {
    if (place < digits.size()) digits.insert(place, "-");
  }
  return digits;
}

NvmlDevice find_whole_card(const Nvml& nvml, const Device& device) {
  NvmlDevice card = nullptr;
  bool is_slice = false;
  if (!device.uuid.empty()) {
    const std::string uuid = dashed_uuid(device.uuid);
    card = nvml.find("nvmlDeviceGetHandleByUUID", "GPU-" + uuid);
    is_slice = card == nullptr && nvml.find("nvmlDeviceGetHandleByUUID", "MIG-" + uuid) != nullptr;
  }
  if (card == nullptr && !device.pci_address.empty()) {
    card = nvml.find("nvmlDeviceGetHandleByPciBusId_v2", device.pci_address);
  }
  unsigned mig_mode = 0;
  unsigned pending_mode = 0;
  if (card != nullptr) nvml.call("nvmlDeviceGetMigMode", card, &mig_mode, &pending_mode);
  if (is_slice || mig_mode != 0) {
    throw MeterError("the device is a MIG slice, and NVML measures only the whole card");
  }
  if (card == nullptr) {
    throw MeterError("NVML has no card with the UUID \"{}\" or the PCI address \"{}\"", device.uuid,
                     device.pci_address);
  }
  return card;
}

}  // namespace

FoundMeter find_nvml_meter(const Device& device) {
  if (device.target.vendor != "nvidia" || device.runs_on_host()) {
    return {.why_not = "NVML measures only NVIDIA's GPUs"};
  }
  const Nvml nvml;
  NvmlDevice card = find_whole_card(nvml, device);
  const auto read_j = [nvml, card] {
    unsigned long long millijoules = 0;
    nvml.require("nvmlDeviceGetTotalEnergyConsumption", card, &millijoules);
    return static_cast<double>(millijoules) / 1e3;
  };
  const auto read_w = [nvml, card] {
    unsigned milliwatts = 0;
    nvml.require("nvmlDeviceGetPowerUsage", card, &milliwatts);
    return milliwatts / 1e3;
  };
  try {
    return PolledMeter::open({.name = "NVML",
                              .traits = {.counts_energy = true, .lag_s = 0.15, .window_s = 0.2},
                              .read = read_j});
  } catch (const MeterError&) {
    // Cards before Volta have no counter. Their power may be an average over a second.
    return PolledMeter::open(
        {.name = "NVML power",
         .traits = {.lag_s = 1, .window_s = 0.3, .pause_s = 0.01, .patience_s = 3},
         .read = read_w});
  }
}

}  // namespace cltune

#include "tuner/energy/meter.hpp"

#include <array>

#include "tuner/energy/meter_kinds.hpp"
#include "tuner/support/text.hpp"

namespace cltune {
namespace {

struct MeterKind {
  std::string_view name;
  FoundMeter (*find)(const Device&);
};

/// Those that see least besides the device come first.
constexpr auto kMeterKinds = std::to_array<MeterKind>({{"nvml", find_nvml_meter},
                                                       {"rapl", find_rapl_meter},
                                                       {"hwmon", find_hwmon_meter},
                                                       {"battery", find_battery_meter}});

/// The kind whose absence is worth explaining.
std::string_view usual_meter_kind(const Device& device) {
  if (device.runs_on_host() || is_intel_integrated_gpu(device)) return "rapl";
  return device.target.vendor == "nvidia" ? "nvml" : "hwmon";
}

}  // namespace

FoundMeter find_meter(const Device& device, const MeterChoice& choice) {
  check_meter_choice(choice);
  if (device.target.emulated) {
    return {.why_not = "the device is emulated, so its energy would say nothing about hardware"};
  }
  if (!choice.command.empty()) {
    try {
      return {.meter = open_command_meter(device, choice.command)};
    } catch (const MeterError& error) {
      throw InputError(error.what());
    }
  }
  if (choice.kind == "none") return {.why_not = "--meter none turns the meters off"};

  std::vector<std::string> reasons;
  for (const MeterKind& kind : kMeterKinds) {
    if (choice.kind != "auto" && choice.kind != kind.name) continue;
    try {
      FoundMeter found = kind.find(device);
      if (found.meter) return found;
      if (choice.kind != "auto" || kind.name == usual_meter_kind(device)) {
        reasons.push_back(found.why_not);
      }
    } catch (const MeterError& error) {
      reasons.emplace_back(error.what());
    }
  }
  reasons.emplace_back("a meter of your own can be read with --meter-command");
  return {.why_not = join(reasons, "; ")};
}

}  // namespace cltune

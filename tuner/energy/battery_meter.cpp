// What the whole machine draws from its batteries, through the kernel's power_supply class.

#include <cmath>

#include "tuner/energy/meter_kinds.hpp"
#include "tuner/energy/polled_meter.hpp"
#include "tuner/energy/sysfs.hpp"
#include "tuner/support/text.hpp"

namespace cltune {
namespace {

/// Those of the scope "Device" are in mice and headsets.
bool is_system_battery(const std::filesystem::path& supply) {
  return sysfs_text(supply / "type") == "Battery" && sysfs_text(supply / "scope") != "Device" &&
         sysfs_text(supply / "present") != "0";
}

/// Drivers disagree on the sign of a discharge.
double discharge_w(const std::filesystem::path& battery) {
  if (sysfs_has(battery / "power_now")) return std::abs(sysfs_number(battery / "power_now")) / 1e6;
  return std::abs(sysfs_number(battery / "current_now")) * sysfs_number(battery / "voltage_now") /
         1e12;
}

/// A laptop with two batteries may empty one after the other.
double total_discharge_w(const std::vector<std::filesystem::path>& batteries) {
  std::optional<double> watts;
  for (const std::filesystem::path& battery : batteries) {
    if (sysfs_text(battery / "status") != "Discharging") continue;
    watts = watts.value_or(0) + discharge_w(battery);
  }
  if (!watts) throw MeterError("the battery is not discharging; unplug the charger to use it");
  return *watts;
}

}  // namespace

FoundMeter find_battery_meter(const Device& /*device*/) {
  std::vector<std::filesystem::path> batteries;
  std::vector<std::string> names;
  for (const std::filesystem::path& supply : sysfs_entries(sysfs_class("power_supply"))) {
    if (!is_system_battery(supply)) continue;
    batteries.push_back(supply);
    names.push_back(supply.filename().string());
  }
  if (batteries.empty()) return {.why_not = "there is no battery"};
  return PolledMeter::open(
      {.name = "battery " + join(names, " + "),
       .is_shared = true,
       .traits = {.lag_s = 2, .window_s = 2, .pause_s = 0.1, .patience_s = 40, .may_repeat = false},
       .read = [batteries] { return total_discharge_w(batteries); }});
}

}  // namespace cltune

// The kernel's hwmon class: the sensors of PCI cards, and the power rails of Jetson modules.

#include <algorithm>
#include <array>

#include "tuner/energy/meter_kinds.hpp"
#include "tuner/energy/polled_meter.hpp"
#include "tuner/energy/sysfs.hpp"
#include "tuner/support/text.hpp"

namespace cltune {
namespace {

struct CardSensor {
  const char* file;
  MeterTraits traits;
};

/// The best first. All are in millionths. On some of xe's cards only the second counter, the chip's
/// own, is there.
constexpr auto kCardSensors = std::to_array<CardSensor>(
    {{"energy1_input", {.counts_energy = true, .lag_s = 0.1, .window_s = 0.12}},
     {"energy2_input", {.counts_energy = true, .lag_s = 0.1, .window_s = 0.12}},
     {"power1_average", {.lag_s = 0.5, .window_s = 0.3, .pause_s = 0.01}},
     {"power1_input", {.lag_s = 0.2, .window_s = 0.3, .pause_s = 0.01}}});

std::vector<std::filesystem::path> chips_of_card(const std::string& pci_address) {
  std::vector<std::filesystem::path> chips = sysfs_entries(sysfs_class("hwmon"));
  std::erase_if(chips, [&](const std::filesystem::path& chip) {
    std::error_code ignored;
    const auto has = [&](const CardSensor& sensor) { return sysfs_has(chip / sensor.file); };
    // i915 repeats each tile's share of the card under a name such as "i915_gt0".
    return std::filesystem::canonical(chip / "device", ignored).filename() != pci_address ||
           sysfs_text(chip / "name").starts_with("i915_gt") ||
           std::ranges::none_of(kCardSensors, has);
  });
  return chips;
}

/// Drivers list sensors that the card then refuses to read, so each is tried.
FoundMeter open_card_sensor(const std::filesystem::path& chip) {
  std::string first_failure;
  for (const CardSensor& sensor : kCardSensors) {
    const std::filesystem::path file = chip / sensor.file;
    if (!sysfs_has(file)) continue;
    try {
      return PolledMeter::open(
          {.name = fmt::format("hwmon {} {}", sysfs_text(chip / "name"), sensor.file),
           // Only an APU has a northbridge's voltage, and its power includes the CPU's.
           .is_shared = sysfs_text(chip / "in1_label") == "vddnb",
           .traits = sensor.traits,
           .read = [file] { return sysfs_number(file) / 1e6; }});
    } catch (const MeterError& error) {
      if (first_failure.empty()) first_failure = error.what();
    }
  }
  throw MeterError(first_failure);
}

struct Rail {
  std::string label;
  std::filesystem::path millivolts;
  std::filesystem::path milliamperes;
};

std::vector<Rail> ina3221_rails() {
  std::vector<Rail> rails;
  for (const std::filesystem::path& chip : sysfs_entries(sysfs_class("hwmon"))) {
    if (sysfs_text(chip / "name") != "ina3221") continue;
    for (int channel = 1; channel <= 3; ++channel) {
      if (sysfs_text(chip / fmt::format("in{}_enable", channel)) == "0") continue;
      rails.push_back({sysfs_text(chip / fmt::format("in{}_label", channel)),
                       chip / fmt::format("in{}_input", channel),
                       chip / fmt::format("curr{}_input", channel)});
    }
  }
  return rails;
}

/// The rails that feed `part`, "CPU" or "GPU", or else the module's input.
std::vector<Rail> rails_of(std::string_view part) {
  std::vector<Rail> own;
  std::vector<Rail> inputs;
  for (const Rail& rail : ina3221_rails()) {
    if (contains_ignoring_case(rail.label, part)) own.push_back(rail);
    if (rail.label == "VDD_IN" || rail.label == "POM_5V_IN") inputs.push_back(rail);
  }
  return own.empty() ? inputs : own;
}

FoundMeter open_rail(const Rail& rail) {
  const bool only_gpu = rail.label.ends_with("GPU") && !contains_ignoring_case(rail.label, "CPU");
  return PolledMeter::open(
      {.name = "hwmon ina3221 " + rail.label,
       .is_shared = !only_gpu,
       .traits = {.lag_s = 0.2, .window_s = 0.3, .pause_s = 0.01, .may_rest = only_gpu},
       .read = [rail] {
         return sysfs_number(rail.millivolts) * sysfs_number(rail.milliamperes) / 1e6;
       }});
}

/// A Jetson's GPU is on no PCI bus, which its drivers report as no address or as zeros.
bool may_be_jetson_gpu(const Device& device) {
  return device.target.vendor == "nvidia" &&
         (device.pci_address.empty() || device.pci_address == "0000:00:00.0");
}

}  // namespace

FoundMeter find_hwmon_meter(const Device& device) {
  const std::string folder = sysfs_class("hwmon").string();
  if (device.runs_on_host() || may_be_jetson_gpu(device)) {
    const std::string_view part = device.runs_on_host() ? "CPU" : "GPU";
    const std::vector<Rail> rails = rails_of(part);
    if (rails.size() == 1) return open_rail(rails[0]);
    if (rails.empty()) return {.why_not = fmt::format("{} has no {} rail", folder, part)};
    throw MeterError("{} has {} rails that may feed the {}, among them {} and {}", folder,
                     rails.size(), part, rails[0].label, rails[1].label);
  }
  if (device.pci_address.empty()) {
    return {.why_not = "the driver gives no PCI address to find a sensor by"};
  }
  const std::vector<std::filesystem::path> chips = chips_of_card(device.pci_address);
  if (chips.size() == 1) return open_card_sensor(chips[0]);
  if (chips.empty()) {
    return {.why_not = fmt::format("{} has no power sensor for {}", folder, device.pci_address)};
  }
  throw MeterError("both {} and {} claim to measure {}", chips[0].string(), chips[1].string(),
                   device.pci_address);
}

}  // namespace cltune

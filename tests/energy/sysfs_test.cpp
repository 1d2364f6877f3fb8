// The trees follow the kernel's Documentation: power/powercap/powercap.rst, hwmon/ina3221.rst, and
// in ABI/testing, sysfs-class-power and sysfs-driver-intel-{i915,xe}-hwmon.

#include <unistd.h>

#include <fstream>
#include <map>

#include "tests/energy/meters.hpp"
#include "tuner/support/files.hpp"

namespace cltune::testing {
namespace {

namespace fs = std::filesystem;
using Attributes = std::map<std::string, std::string>;

class Sysfs {
 public:
  Sysfs() {
    fs::permissions(root_.path(), fs::perms::group_exec | fs::perms::others_exec,
                    fs::perm_options::add);
  }

  /// As in the kernel's tree, the class holds a link to a folder under devices/.
  fs::path add(const std::string& kind, const std::string& place, const Attributes& attributes) {
    fs::path folder = root_ / "devices" / place;
    fs::create_directories(folder);
    fs::create_directories(root_ / "class" / kind);
    fs::create_directory_symlink(folder, root_ / "class" / kind / folder.filename());
    set(folder, attributes);
    return folder;
  }

  fs::path zone(const std::string& place, const std::string& name) {
    return add("powercap", "virtual/powercap/" + place,
               {{"name", name}, {"energy_uj", "1000000"}, {"max_energy_range_uj", "262143328850"}});
  }

  fs::path chip(const std::string& parent, const Attributes& attributes) {
    fs::path folder = add("hwmon", fmt::format("{}/hwmon/hwmon{}", parent, chips_++), attributes);
    fs::create_directory_symlink("../..", folder / "device");
    return folder;
  }

  fs::path supply(const std::string& name, const Attributes& attributes) {
    return add("power_supply", "platform/power_supply/" + name, attributes);
  }

  static void set(const fs::path& folder, const Attributes& attributes) {
    // In one step like write_file(), but without waiting for the disk.
    for (const auto& [name, text] : attributes) {
      std::ofstream(folder / "draft") << text << '\n';
      fs::rename(folder / "draft", folder / name);
    }
  }

 private:
  TemporaryFolder root_;
  Variable sysfs_{"CLTUNE_SYSFS", root_.path().string()};
  Variable nvml_{"CLTUNE_NVML", "libabsent.so"};
  int chips_ = 0;
};

/// Root may read anything, so it asks as another user.
std::string why_denied(const fs::path& file, const Device& device) {
  constexpr uid_t kNobody = 65534;
  fs::permissions(file, fs::perms::none);
  const bool is_root = ::geteuid() == 0;
  if (is_root) REQUIRE(::seteuid(kNobody) == 0);
  std::string reason = why_no_meter(device);
  if (is_root) REQUIRE(::seteuid(0) == 0);
  return reason;
}

TEST_CASE_FIXTURE(Sysfs, "RAPL counts packages and memory, and nothing twice") {
  add("powercap", "virtual/powercap/intel-rapl", {{"enabled", "1"}});
  const std::vector<std::pair<fs::path, int>> zones{
      {zone("intel-rapl/intel-rapl:0", "package-0"), 1},
      {zone("intel-rapl/intel-rapl:0/intel-rapl:0:0", "core"), 2},
      {zone("intel-rapl/intel-rapl:0/intel-rapl:0:1", "uncore"), 4},
      {zone("intel-rapl/intel-rapl:0/intel-rapl:0:2", "dram"), 8},
      {zone("intel-rapl/intel-rapl:1", "package-1"), 16},
      {zone("intel-rapl/intel-rapl:2", "psys"), 32},
      {zone("intel-rapl-mmio/intel-rapl-mmio:0", "package-0"), 64}};
  const auto cpu = meter_of(host_cpu());
  const auto graphics = meter_of(gpu("intel", "0000:00:02.0"));
  for (const auto& [folder, joules] : zones) {
    set(folder, {{"energy_uj", std::to_string(1'000'000 * (1 + joules))}});
  }
  CHECK(cpu->name() == "RAPL package-0 + dram + package-1");
  CHECK(value_of(*cpu) == 1 + 8 + 16);
  CHECK(value_of(*graphics) == 4);
  check_contains(why_no_meter(gpu("intel", "0000:03:00.0"), {.kind = "rapl"}), "only CPUs");
}

TEST_CASE_FIXTURE(Sysfs, "each RAPL counter wraps around at its own range") {
  const fs::path package = zone("intel-rapl/intel-rapl:0", "package-0");
  const fs::path dram = zone("intel-rapl/intel-rapl:0/intel-rapl:0:0", "dram");
  set(package, {{"energy_uj", "262142328850"}});
  set(dram, {{"max_energy_range_uj", "65712999613"}, {"energy_uj", "65710999613"}});
  const auto meter = meter_of(host_cpu());
  set(package, {{"energy_uj", "4000000"}});
  CHECK(value_of(*meter) == 5);
  set(dram, {{"energy_uj", "500000"}});
  CHECK(value_of(*meter) == 7.5);
}

TEST_CASE_FIXTURE(Sysfs, "a counter that wraps around during a measurement gives the right power") {
  const fs::path package = zone("intel-rapl/intel-rapl:0", "package-0");
  constexpr std::int64_t kRangeUj = 5'000'000;
  set(package, {{"max_energy_range_uj", std::to_string(kRangeUj)}, {"energy_uj", "0"}});
  const auto meter = meter_of(host_cpu());
  std::int64_t total_uj = 0;
  const Load load = measure_load(*meter, Effort::careful, [&](std::size_t runs) {
    for (std::size_t run = 0; run < runs; ++run) {
      std::this_thread::sleep_for(std::chrono::milliseconds(5));
      total_uj += 200'000;
      set(package, {{"energy_uj", std::to_string(total_uj % kRangeUj)}});
    }
  });
  CHECK(total_uj > kRangeUj);
  CHECK(load.energy_mj() == doctest::Approx(200).epsilon(0.3));
}

TEST_CASE_FIXTURE(Sysfs, "a counter that stands still or holds junk is an error") {
  const fs::path package = zone("intel-rapl/intel-rapl:0", "package-0");
  const auto meter = meter_of(host_cpu());
  check_contains(failure_of(*meter), "did not move");
  set(package, {{"energy_uj", "n/a"}});
  check_contains(failure_of(*meter), "energy_uj holds \"n/a\"");
}

TEST_CASE_FIXTURE(Sysfs, "denied access says what to do") {
  const fs::path package = zone("intel-rapl/intel-rapl:0", "package-0");
  const std::string reason = why_denied(package / "energy_uj", host_cpu());
  check_contains(reason, "no permission to read RAPL");
  check_contains(reason, "intel-rapl:0/energy_uj");
  const fs::path card = chip("pci0000:00/0000:03:00.0", {{"name", "xe"}, {"energy1_input", "1"}});
  check_contains(why_denied(card / "energy1_input", gpu("intel", "0000:03:00.0")), "chmod a+r");
  const fs::path battery =
      supply("BAT0", {{"type", "Battery"}, {"status", "Discharging"}, {"power_now", "1"}});
  check_contains(why_denied(battery / "power_now", gpu("arm", "")), "no permission");
}

TEST_CASE_FIXTURE(Sysfs, "a card gets the hwmon sensor at its own address") {
  chip("pci0000:00/0000:03:00.0", {{"name", "amdgpu"}, {"power1_average", "187000000"}});
  chip("pci0001:00/0001:03:00.0",
       {{"name", "amdgpu"}, {"power1_input", "31000000"}, {"in1_label", "vddnb"}});
  chip("pci0000:00/0000:04:00.0", {{"name", "i915_gt0"}, {"energy1_input", "1000000"}});
  chip("pci0000:00/0000:04:00.0", {{"name", "i915"}, {"energy1_input", "9000000"}});
  const auto radeon = meter_of(gpu("amd", "0000:03:00.0"));
  const auto apu = meter_of(gpu("amd", "0001:03:00.0"));
  const auto arc = meter_of(gpu("intel", "0000:04:00.0"));
  CHECK(value_of(*radeon) == 187);
  CHECK(value_of(*apu) == 31);
  CHECK(value_of(*arc) == 9);
  CHECK((arc->traits().counts_energy && !radeon->traits().counts_energy));
  CHECK((apu->is_shared() && !radeon->is_shared()));
  check_contains(why_no_meter(gpu("amd", "0000:05:00.0")), "no power sensor for 0000:05:00.0");
  check_contains(why_no_meter(gpu("amd", "")), "no PCI address");
  chip("pci0000:00/0000:03:00.0", {{"name", "other"}, {"power1_input", "1"}});
  check_contains(why_no_meter(gpu("amd", "0000:03:00.0")), "claim to measure");
}

TEST_CASE_FIXTURE(Sysfs, "a sensor that cannot be read gives way to the card's next") {
  const fs::path card =
      chip("pci0000:00/0000:03:00.0", {{"name", "amdgpu"}, {"power1_input", "5000000"}});
  fs::create_directory(card / "power1_average");
  CHECK(meter_of(gpu("amd", "0000:03:00.0"))->name() == "hwmon amdgpu power1_input");
}

TEST_CASE_FIXTURE(Sysfs, "a Jetson's rails are chosen by label") {
  const fs::path rails = chip("platform/i2c-1/1-0040", {{"name", "ina3221"},
                                                        {"in1_label", "VDD_GPU_SOC"},
                                                        {"in1_input", "19000"},
                                                        {"curr1_input", "500"},
                                                        {"in2_label", "VDD_CPU_CV"},
                                                        {"in2_input", "19000"},
                                                        {"curr2_input", "100"},
                                                        {"in3_label", "VDD_IN"},
                                                        {"in3_input", "5000"},
                                                        {"curr3_input", "3000"}});
  CHECK(value_of(*meter_of(gpu("nvidia", ""))) == 9.5);
  CHECK(value_of(*meter_of(host_cpu())) == 1.9);
  check_contains(why_no_meter(gpu("nvidia", "0005:01:00.0")), "cannot load NVML");
  set(rails, {{"in1_enable", "0"}});
  CHECK(value_of(*meter_of(gpu("nvidia", ""))) == 15);
}

TEST_CASE_FIXTURE(Sysfs, "batteries count while they discharge, and a mouse's never") {
  supply("AC", {{"type", "Mains"}, {"online", "0"}});
  supply("hidpp_battery_0",
         {{"type", "Battery"}, {"scope", "Device"}, {"status", "Discharging"}, {"power_now", "9"}});
  check_contains(why_no_meter(host_cpu(), {.kind = "battery"}), "there is no battery");
  const fs::path first =
      supply("BAT0", {{"type", "Battery"}, {"status", "Charging"}, {"power_now", "12000000"}});
  const fs::path second = supply("BAT1", {{"type", "Battery"},
                                          {"status", "Full"},
                                          {"current_now", "-500000"},
                                          {"voltage_now", "4000000"}});
  check_contains(why_no_meter(host_cpu()), "unplug the charger");
  set(first, {{"status", "Discharging"}});
  const auto meter = meter_of(host_cpu());
  CHECK(value_of(*meter) == 12);
  set(second, {{"status", "Discharging"}});
  CHECK(value_of(*meter) == 14);
  for (const fs::path& battery : {first, second}) set(battery, {{"status", "Charging"}});
  check_contains(failure_of(*meter), "not discharging");
}

TEST_CASE_FIXTURE(Sysfs, "without a meter, the reason is given") {
  check_contains(why_no_meter(host_cpu()), "no RAPL package zone");
  check_contains(why_no_meter(host_cpu()), "--meter-command");
  zone("intel-rapl/intel-rapl:0", "package-0");
  check_contains(why_no_meter(host_cpu(), {.kind = "none"}), "--meter none");
  Device emulated = host_cpu();
  emulated.target.emulated = true;
  check_contains(why_no_meter(emulated, {.command = "echo 1"}), "emulated");
}

}  // namespace
}  // namespace cltune::testing

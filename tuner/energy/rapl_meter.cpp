// The processor's own energy counters, through the kernel's powercap class.

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>

#include "tuner/energy/meter_kinds.hpp"
#include "tuner/energy/polled_meter.hpp"
#include "tuner/energy/sysfs.hpp"
#include "tuner/support/shell.hpp"
#include "tuner/support/text.hpp"

namespace cltune {
namespace {

class RaplCounter {
 public:
  explicit RaplCounter(const std::filesystem::path& zone)
      : file_(zone / "energy_uj"),
        range_uj_(sysfs_number(zone / "max_energy_range_uj")),
        last_uj_(sysfs_number(file_)) {}

  double read_j() {
    const double now_uj = sysfs_number(file_);
    total_uj_ += now_uj - last_uj_ + (now_uj < last_uj_ ? range_uj_ : 0);
    last_uj_ = now_uj;
    return total_uj_ / 1e6;
  }

 private:
  std::filesystem::path file_;
  double range_uj_;
  double last_uj_;
  double total_uj_ = 0;
};

/// A package includes its "core" and "uncore" but not its "dram"; "psys" includes all of them.
/// The zones of "intel-rapl-mmio" repeat those of "intel-rapl", which AMD's processors use too.
std::vector<std::filesystem::path> rapl_zones(bool of_graphics) {
  std::vector<std::filesystem::path> zones = sysfs_entries(sysfs_class("powercap"));
  std::erase_if(zones, [&](const std::filesystem::path& zone) {
    if (!zone.filename().string().starts_with("intel-rapl:")) return true;
    const std::string name = sysfs_text(zone / "name");
    return of_graphics ? name != "uncore" : !name.starts_with("package-") && name != "dram";
  });
  return zones;
}

/// One command for all the counters, which the kernel reserves for root.
std::string rapl_permission_advice(const std::vector<std::filesystem::path>& zones) {
  std::vector<std::string> denied;
  for (const std::filesystem::path& zone : zones) {
    const std::filesystem::path file = zone / "energy_uj";
    if (::faccessat(AT_FDCWD, file.c_str(), R_OK, AT_EACCESS) != 0 && errno == EACCES) {
      denied.push_back(shell_word(file.string()));
    }
  }
  if (denied.empty()) return "";
  return "no permission to read RAPL; run as root, or allow it until the next boot with: "
         "sudo chmod a+r " +
         join(denied, " ");
}

}  // namespace

FoundMeter find_rapl_meter(const Device& device) {
  const bool of_graphics = is_intel_integrated_gpu(device);
  if (!of_graphics && !device.runs_on_host()) {
    return {.why_not = "RAPL measures only CPUs and Intel's integrated GPUs"};
  }
  const std::vector<std::filesystem::path> zones = rapl_zones(of_graphics);
  std::vector<std::string> names;
  for (const std::filesystem::path& zone : zones) {
    const std::string name = sysfs_text(zone / "name");
    if (std::ranges::count(names, name) == 0) names.push_back(name);
  }
  if (names.empty() || names == std::vector<std::string>{"dram"}) {
    return {.why_not = fmt::format("{} has no RAPL {} zone", sysfs_class("powercap").string(),
                                   of_graphics ? "uncore" : "package")};
  }
  if (const std::string advice = rapl_permission_advice(zones); !advice.empty()) {
    throw MeterError(advice);
  }
  return PolledMeter::open(
      {.name = "RAPL " + join(names, " + "),
       .is_shared = !of_graphics,
       .traits = {.counts_energy = true,
                  .lag_s = 0.05,
                  .window_s = 0.12,
                  .pause_s = 0.005,
                  .patience_s = 1,
                  .may_rest = of_graphics},
       .read = [counters = std::vector<RaplCounter>(zones.begin(), zones.end())]() mutable {
         double joules = 0;
         for (RaplCounter& counter : counters) joules += counter.read_j();
         return joules;
       }});
}

}  // namespace cltune

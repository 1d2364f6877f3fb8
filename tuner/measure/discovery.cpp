#include "tuner/measure/discovery.hpp"

#include <algorithm>
#include <chrono>

#include "tuner/device/drivers.hpp"
#include "tuner/measure/worker_process.hpp"
#include "tuner/support/error.hpp"
#include "tuner/support/files.hpp"
#include "tuner/support/json.hpp"
#include "tuner/support/text.hpp"

namespace cltune {
namespace {

constexpr std::chrono::seconds kDriverPatience{20};

struct DriverAnswer {
  std::vector<Device> devices;
  /// The library could not be loaded, which is the usual answer to a guess.
  bool absent = false;
  std::string failure;
};

DriverAnswer await_answer(WorkerProcess& worker, std::chrono::steady_clock::time_point deadline) {
  while (true) {
    const bool is_alive = worker.channel().read(false);
    if (const auto message = worker.channel().take()) {
      const Json& result = message->at("result");
      return {result.at("devices"), result.at("absent"), result.at("failure")};
    }
    if (!is_alive) return {.failure = "it " + worker.process().kill().describe()};
    if (std::chrono::steady_clock::now() > deadline) {
      return {.failure = fmt::format("it gave no answer in {} s", kDriverPatience.count())};
    }
    worker.wait(100);
  }
}

std::vector<std::string> environment_for([[maybe_unused]] const Device& device,
                                         std::vector<std::string> entries) {
#ifdef __x86_64__
  // Intel's FPGA emulator generates wrong code for processors that are newer than it is.
  if (device.target.type == "fpga" && device.target.emulated && __builtin_cpu_supports("avx2") &&
      environment_variable("CL_CONFIG_CPU_TARGET_ARCH").empty()) {
    entries.emplace_back("CL_CONFIG_CPU_TARGET_ARCH=core-avx2");
  }
#endif
  return entries;
}

bool add_new_devices(const std::vector<Device>& found, std::vector<Device>& devices) {
  const std::size_t before = devices.size();
  for (const Device& device : found) {
    const bool is_known = std::ranges::any_of(devices, [&](const Device& other) {
      return other.index == device.index && other.target.key() == device.target.key();
    });
    if (!is_known) devices.push_back(device);
  }
  return devices.size() > before;
}

void ask_drivers(const std::vector<std::string>& libraries, bool registered, Discovery& discovery,
                 const std::vector<std::string>& environment = {}) {
  std::vector<std::unique_ptr<WorkerProcess>> workers;
  for (const std::string& library : libraries) {
    workers.push_back(std::make_unique<WorkerProcess>(false, environment));
    workers.back()->channel().send({{"library", library}});
  }
  const auto deadline = std::chrono::steady_clock::now() + kDriverPatience;
  for (std::size_t i = 0; i < libraries.size(); ++i) {
    DriverAnswer answer = await_answer(*workers[i], deadline);
    for (Device& device : answer.devices) device.environment = environment_for(device, environment);
    if (add_new_devices(answer.devices, discovery.devices) && !registered) {
      discovery.notes.push_back(fmt::format(
          "using the OpenCL driver {}, which is installed but not registered", libraries[i]));
    }
    if (!answer.failure.empty() && (registered || !answer.absent)) {
      discovery.notes.push_back(
          fmt::format("skipping the OpenCL driver {}: {}", libraries[i], answer.failure));
    }
  }
}

std::int64_t chosen_flush_bytes() {
  const std::string text = environment_variable("CLTUNE_FLUSH_MIB");
  if (text.empty()) return 0;
  const std::int64_t mebibytes = parse_integer(text).value_or(0);
  if (mebibytes < 1 || mebibytes > 4096) {
    throw InputError("CLTUNE_FLUSH_MIB takes 1 to 4096; it is \"{}\"", text);
  }
  return mebibytes << 20;
}

}  // namespace

Discovery discover_devices() {
  Discovery discovery;
  const std::vector<std::string> registered = registered_drivers();
  // With none registered, libOpenCL may be a vendor's own or a simulator's rather than a loader.
  ask_drivers(registered.empty() ? std::vector<std::string>{""} : registered, true, discovery);
  if (discovery.devices.empty() || !drivers_are_overridden()) {
    std::vector<std::string> guesses = well_known_drivers();
    std::erase_if(guesses, [&](const std::string& guess) {
      return std::ranges::any_of(registered, [&](const std::filesystem::path& library) {
        return library.filename().string().starts_with(
            std::filesystem::path(guess).filename().string());
      });
    });
    ask_drivers(guesses, false, discovery);
  }
  for (Device& device : discovery.devices) device.target.flush_bytes = chosen_flush_bytes();
  return discovery;
}

Discovery discover_fpga_emulator() {
  std::filesystem::path folder = environment_variable("CLTUNE_FPGA_EMULATOR");
  const bool is_named = !folder.empty();
  folder = is_named ? std::filesystem::absolute(folder) : user_data_folder() / "fpga-emulator";
  Discovery discovery;
  std::error_code ignored;
  if (is_named || std::filesystem::exists(folder, ignored)) {
    ask_drivers({folder / "lib/intel-ocl-cpu/libintelocl_emu.so"}, true, discovery,
                {"LD_LIBRARY_PATH=" + (folder / "lib").string()});
  }
  return discovery;
}

}  // namespace cltune

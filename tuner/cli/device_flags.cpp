#include "tuner/cli/device_flags.hpp"

#include <unistd.h>

#include <algorithm>
#include <cstdlib>

#include "tuner/cli/console.hpp"
#include "tuner/cluster/offer.hpp"
#include "tuner/measure/discovery.hpp"
#include "tuner/space/profile.hpp"
#include "tuner/support/descriptor.hpp"
#include "tuner/support/error.hpp"
#include "tuner/support/files.hpp"
#include "tuner/support/text.hpp"
#include "tuner/sweep/device_selection.hpp"

namespace cltune::cli {

void add_profile_flag(CLI::App& parser, std::string& profile) {
  parser
      .add_option_function<std::string>(
          "--profile", [&profile](const std::string& text) { profile = canonical_profile(text); },
          "Impose an embedded device's limits, as in embedded or embedded:local=8K")
      ->type_name("PROFILE");
}

void add_binary_flags(CLI::App& parser, CommonFlags& flags) {
  parser
      .add_option("--binaries", flags.binaries, "Take programs from here, and keep new ones here")
      ->type_name("FOLDER")
      ->group("Without an online compiler");
  parser
      .add_option("--offline-compiler", flags.offline_compiler,
                  "Builds $CLTUNE_SOURCE with $CLTUNE_OPTIONS into $CLTUNE_BINARY")
      ->type_name("COMMAND")
      ->group("Without an online compiler");
}

std::vector<Device> find_devices_for(const std::string& words) {
  std::vector<Device> devices = find_devices();
  const auto is_emulator = [](const Device& device) {
    return device.target.type == "fpga" && device.target.emulated;
  };
  if (!contains_ignoring_case(words, "emulat") || std::ranges::any_of(devices, is_emulator)) {
    return devices;
  }
  const Discovery emulator = discover_fpga_emulator();
  std::ranges::for_each(emulator.notes, print_note);
  devices.insert(devices.end(), emulator.devices.begin(), emulator.devices.end());
  return devices;
}

std::vector<Device> as_flagged(std::vector<Device> devices, const CommonFlags& flags) {
  std::error_code ignored;
  if (std::filesystem::exists(flags.binaries, ignored) &&
      !std::filesystem::is_directory(flags.binaries, ignored)) {
    throw InputError("--binaries takes a folder, and {} is a file", flags.binaries);
  }
  for (Device& device : devices) {
    device.target = with_profile(device.target, flags.profile);
    if (!flags.binaries.empty()) device.binaries = std::filesystem::absolute(flags.binaries);
    device.offline_compiler = flags.offline_compiler;
  }
  return devices;
}

std::vector<Device> select_in_all_ranks(const std::vector<Device>& own, const std::string& words,
                                        const CommonFlags& flags) {
  if (flags.ranks == nullptr) return select_devices(own, words);
  const Discovery all = flags.ranks->gather(own);
  std::ranges::for_each(all.notes, print_note);
  std::vector<Device> chosen = select_devices(all.devices, words);
  std::erase_if(chosen, [](const Device& device) {
    return device.placement.host && device.target.type == "fpga";
  });
  chosen = deal_devices(chosen);
  const std::string advice = flags.ranks->binding_advice(chosen);
  if (!advice.empty()) print_note(advice);
  return chosen;
}

std::vector<Device> chosen_devices(const CommonFlags& flags) {
  const std::string words = flags.device_words();
  return as_flagged(select_in_all_ranks(find_devices_for(words), words, flags), flags);
}

void restart_if_needed_by(const Device& device) {
  bool is_needed = false;
  for (const std::string& entry : device.environment) {
    const std::string name = entry.substr(0, entry.find('='));
    const std::string value = entry.substr(name.size() + 1);
    const std::string present = environment_variable(name.c_str());
    if (std::ranges::count(split(present, ':'), value) > 0 || present.starts_with(value)) continue;
    // Other drivers may need what a search path has already.
    const bool is_kept = name.ends_with("PATH") && !present.empty();
    ::setenv(name.c_str(), (is_kept ? fmt::format("{}:{}", value, present) : value).c_str(), 1);
    is_needed = true;
  }
  if (!is_needed) return;
  std::string line = read_file("/proc/self/cmdline");
  std::vector<char*> arguments;
  for (std::size_t at = 0; at < line.size(); at = line.find('\0', at) + 1) {
    arguments.push_back(&line[at]);
  }
  arguments.push_back(nullptr);
  ::execv(std::filesystem::read_symlink("/proc/self/exe").c_str(), arguments.data());
  throw Error("cannot start again for {}: {}", device.target.name, last_system_error());
}

}  // namespace cltune::cli

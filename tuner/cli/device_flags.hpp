#pragma once

#include <CLI/CLI.hpp>
#include <string>
#include <vector>

#include "tuner/cli/flags.hpp"

namespace cltune::cli {

/// Sets `profile` to the flag's value in its canonical spelling.
void add_profile_flag(CLI::App& parser, std::string& profile);
/// --binaries and --offline-compiler, for the commands that build programs.
void add_binary_flags(CLI::App& parser, CommonFlags& flags);

/// This machine's devices, with Intel's FPGA emulator if the words ask for an emulator.
[[nodiscard]] std::vector<Device> find_devices_for(const std::string& words);

/// The devices under the flags' profile, and with their way to get binaries.
[[nodiscard]] std::vector<Device> as_flagged(std::vector<Device> devices, const CommonFlags& flags);

/// Those that the words name, among `own` and the devices of the flags' other ranks.
[[nodiscard]] std::vector<Device> select_in_all_ranks(const std::vector<Device>& own,
                                                      const std::string& words,
                                                      const CommonFlags& flags);

/// Those that --device selects, as flagged.
[[nodiscard]] std::vector<Device> chosen_devices(const CommonFlags& flags);

/// Starts this program again if a device's driver needs variables that it was not started with.
void restart_if_needed_by(const Device& device);

}  // namespace cltune::cli

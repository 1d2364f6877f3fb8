#pragma once

#include <string>
#include <vector>

#include "tuner/device/device.hpp"

namespace cltune {

/// "cpu", "gpu", "fpga" or "accelerator", in any letter case.
[[nodiscard]] bool is_device_type(const std::string& word);
/// A number of one or two digits. A longer one is part of a name, as in "4090".
[[nodiscard]] bool is_device_index(const std::string& word);

/// Throws Error, with advice, if there are no devices.
void require_a_device(const std::vector<Device>& devices);

/// Whether one word of `--device` other than an index names the target: "all", a type, or part of
/// its name, in any letter case.
[[nodiscard]] bool names_target(const std::string& word, const Target& target);

/// The devices that a comma list of such words and indices names, each once. "all" leaves FPGAs
/// out. Throws InputError for a word that names none, and Error if there are no devices at all.
[[nodiscard]] std::vector<Device> select_devices(const std::vector<Device>& devices,
                                                 const std::string& words);

}  // namespace cltune

#pragma once

#include <string>
#include <vector>

#include "tuner/device/device.hpp"

namespace cltune {

struct SplitDevices {
  /// In the order of the words.
  std::vector<Device> devices;
  std::vector<std::string> notes;
};

/// One device for each word of a comma list, which are those of select_devices(). Among runtimes
/// for one piece of hardware a word takes the one that it names, else the maker's own, else the
/// first. Throws InputError unless that gives two devices or more that can share a job.
[[nodiscard]] SplitDevices select_split_devices(const std::vector<Device>& all,
                                                const std::string& words);

[[nodiscard]] std::vector<Target> targets_of(const std::vector<Device>& devices);

}  // namespace cltune

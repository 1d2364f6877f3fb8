#include "tuner/sweep/device_selection.hpp"

#include <algorithm>

#include "tuner/support/error.hpp"
#include "tuner/support/text.hpp"

namespace cltune {
namespace {

/// Each rank counts its own devices.
std::size_t index_in_rank(const std::vector<Device>& devices, std::size_t place) {
  std::size_t first = place;
  while (first > 0 && devices[first - 1].placement.rank == devices[place].placement.rank) --first;
  return place - first;
}

std::vector<std::size_t> devices_named(const std::vector<Device>& devices,
                                       const std::string& word) {
  std::vector<std::size_t> named;
  for (std::size_t i = 0; i < devices.size(); ++i) {
    const bool is_left_out = to_lower(word) == "all" && devices[i].target.type == "fpga";
    const bool is_named = is_device_index(word) ? word == std::to_string(index_in_rank(devices, i))
                                                : names_target(word, devices[i].target);
    if (is_named && !is_left_out) named.push_back(i);
  }
  return named;
}

}  // namespace

bool is_device_type(const std::string& word) {
  const std::string lower = to_lower(word);
  return lower == "cpu" || lower == "gpu" || lower == "fpga" || lower == "accelerator";
}

bool is_device_index(const std::string& word) {
  return word.size() < 3 && parse_integer(word);
}

bool names_target(const std::string& word, const Target& target) {
  const std::string lower = to_lower(word);
  if (is_device_type(word)) return lower == target.type;
  return lower == "all" || lower == target.runtime ||
         (!word.empty() && contains_ignoring_case(target.name, word));
}

void require_a_device(const std::vector<Device>& devices) {
  if (devices.empty()) {
    throw Error(
        "no OpenCL platform was found\ninstall your device's OpenCL driver, or PoCL for the CPU "
        "(pocl-opencl-icd on Debian and Ubuntu); if OCL_ICD_VENDORS is set, check it");
  }
}

std::vector<Device> select_devices(const std::vector<Device>& devices, const std::string& words) {
  require_a_device(devices);
  std::vector<bool> is_chosen(devices.size());
  // A device's name may itself hold a comma.
  const bool is_one_name = !devices_named(devices, words).empty();
  for (const std::string& word : is_one_name ? std::vector{words} : split(words, ',')) {
    const std::vector<std::size_t> named = devices_named(devices, word);
    for (const std::size_t i : named) is_chosen[i] = true;
    if (!named.empty()) continue;
    std::string message = fmt::format("no device matches \"{}\"; there are:", word);
    for (std::size_t i = 0; i < devices.size(); ++i) {
      const std::string line = fmt::format("\n{}: {} ({})", index_in_rank(devices, i),
                                           devices[i].target.name, devices[i].target.type);
      if (message.find(line) == std::string::npos) message += line;
    }
    throw InputError(message);
  }
  std::vector<Device> chosen;
  for (std::size_t i = 0; i < devices.size(); ++i) {
    if (is_chosen[i]) chosen.push_back(devices[i]);
  }
  return chosen;
}

}  // namespace cltune

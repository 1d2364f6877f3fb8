#include "tuner/split/split_devices.hpp"

#include <algorithm>
#include <numeric>

#include "tuner/support/error.hpp"
#include "tuner/support/text.hpp"
#include "tuner/sweep/device_selection.hpp"

namespace cltune {
namespace {

std::string device_lines(const std::vector<Device>& all, const std::vector<std::size_t>& places) {
  std::string lines;
  for (const std::size_t i : places) {
    lines += fmt::format("\n{}: {} ({})", i, all[i].target.name, all[i].target.platform);
  }
  return lines;
}

std::vector<std::size_t> places_named(const std::vector<Device>& all, const std::string& word) {
  if (to_lower(word) == "all") {
    throw InputError("each word of --split names one device, so \"{}\" is none of them", word);
  }
  if (to_lower(word) == "fpga") throw InputError("--split takes no FPGA");
  // It says what there is, if the word names nothing.
  (void)select_devices(all, word);
  std::vector<std::size_t> places;
  for (std::size_t i = 0; i < all.size(); ++i) {
    if (is_device_index(word) ? word == std::to_string(i) : names_target(word, all[i].target)) {
      places.push_back(i);
    }
  }
  return places;
}

std::size_t choose_place(const std::vector<Device>& all, const std::string& word,
                         const std::vector<std::size_t>& free, std::vector<std::string>& notes) {
  if (free.empty()) {
    throw InputError("\"{}\" names a device that --split already has; give each device once", word);
  }
  const std::size_t chosen = *std::ranges::min_element(free, {}, [&](std::size_t i) {
    const Target& target = all[i].target;
    return std::tuple(target.emulated, target.runtime != to_lower(word),
                      target.runtime != target.vendor);
  });
  const Target& target = all[chosen].target;
  if (std::ranges::any_of(free,
                          [&](std::size_t i) { return all[i].hardware != all[chosen].hardware; })) {
    throw InputError("\"{}\" in --split names several devices; give the index of one:{}", word,
                     device_lines(all, free));
  }
  if (target.type == "fpga") throw InputError("--split takes no FPGA, and {} is one", target.name);
  if (!all[chosen].can_get_programs()) {
    throw InputError("--split builds from source, which {} cannot", target.name);
  }
  if (free.size() > 1 && target.runtime != to_lower(word)) {
    notes.push_back(fmt::format("\"{}\" is taken as device {}; an index chooses another:{}", word,
                                chosen, device_lines(all, free)));
  }
  return chosen;
}

}  // namespace

SplitDevices select_split_devices(const std::vector<Device>& all, const std::string& words) {
  const std::vector<std::string> list = split(words, ',');
  if (list.size() < 2 || std::ranges::count(list, "") > 0) {
    throw InputError("--split takes two devices or more, as in cpu,gpu; it was given \"{}\"",
                     words);
  }
  std::vector<std::vector<std::size_t>> named;
  named.reserve(list.size());
  for (const std::string& word : list) named.push_back(places_named(all, word));
  // The most exact word chooses first, so that "cpu,pocl" leaves PoCL to the second.
  std::vector<std::size_t> order(list.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, {}, [&](std::size_t i) { return named[i].size(); });
  SplitDevices chosen{std::vector<Device>(list.size())};
  for (const std::size_t i : order) {
    const std::size_t place = choose_place(all, list[i], named[i], chosen.notes);
    chosen.devices[i] = all[place];
    for (std::vector<std::size_t>& places : named) std::erase(places, place);
  }
  return chosen;
}

std::vector<Target> targets_of(const std::vector<Device>& devices) {
  std::vector<Target> targets;
  targets.reserve(devices.size());
  for (const Device& device : devices) targets.push_back(device.target);
  return targets;
}

}  // namespace cltune

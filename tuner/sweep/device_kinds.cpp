#include "tuner/sweep/device_kinds.hpp"

#include <algorithm>
#include <set>

#include "tuner/support/text.hpp"

namespace cltune {
namespace {

bool uses_host_memory(const Device& device) {
  return device.runs_on_host() || device.is_integrated;
}

/// A CPU's meter is safe, since all other work stops while the CPU is timed.
bool meter_sees_others(const DeviceKind& kind, const Device& member) {
  return kind.gauge.is_shared() && !member.runs_on_host();
}

bool disturb_each_other(const DeviceKind& left, const DeviceKind& right) {
  for (const Device& one : left.members) {
    for (const Device& other : right.members) {
      if (one.placement.node != other.placement.node) continue;
      if (one.hardware == other.hardware || (uses_host_memory(one) && uses_host_memory(other)) ||
          meter_sees_others(left, one) || meter_sees_others(right, other)) {
        return true;
      }
    }
  }
  return false;
}

std::string describe_members(const std::vector<Device>& members) {
  std::set<std::string> addresses;
  std::set<std::string> nodes;
  std::set<int> ranks;
  for (const Device& member : members) {
    addresses.insert(member.address());
    nodes.insert(member.placement.node);
    ranks.insert(member.placement.rank);
  }
  std::string devices = fmt::format("{}: one search on {}", members.front().target.name,
                                    count_of(addresses.size(), "device"));
  if (members.front().placement.node.empty()) return devices;
  return fmt::format("{}, through {} on {}", devices, count_of(ranks.size(), "rank"),
                     count_of(nodes.size(), "node"));
}

}  // namespace

Crew DeviceKind::hire(const SweepOptions& options, Pacer& pacer) const {
  return {members,
          {options.jobs, options.stop, [&pacer](const std::string& text) { pacer.note(text); }}};
}

std::vector<DeviceKind> kinds_of(const std::vector<Device>& devices, const SweepOptions& options,
                                 SweepObserver& observer) {
  std::vector<DeviceKind> kinds;
  for (const Device& device : devices) {
    const auto kind = std::ranges::find(kinds, device.target.key(),
                                        [](const DeviceKind& one) { return one.target().key(); });
    if (kind == kinds.end()) {
      kinds.push_back({{device}, EnergyGauge(device, options)});
    } else if (std::ranges::none_of(kind->members, [&](const Device& member) {
                 return member.address() == device.address() &&
                        member.placement.rank == device.placement.rank;
               })) {
      kind->members.push_back(device);
    }
  }
  for (const DeviceKind& kind : kinds) {
    if (kind.members.size() > 1 || kind.judge().placement.host) {
      observer.on_note(describe_members(kind.members));
    }
    const auto is_twin = [&](const Device& one) { return one.address() != kind.judge().address(); };
    if (options.heat_check_s > 0 && std::ranges::any_of(kind.members, is_twin)) {
      observer.on_note("--heat-check watches a single device, so it is off for " +
                       kind.target().name);
    }
  }
  return kinds;
}

std::vector<Lane> lanes_of(const std::vector<DeviceKind>& kinds) {
  std::vector<Lane> lanes;
  for (std::size_t place = 0; place < kinds.size(); ++place) {
    Lane joined{place};
    std::erase_if(lanes, [&](const Lane& lane) {
      const bool is_disturbed = std::ranges::any_of(
          lane, [&](std::size_t other) { return disturb_each_other(kinds[place], kinds[other]); });
      if (is_disturbed) joined.insert(joined.end(), lane.begin(), lane.end());
      return is_disturbed;
    });
    std::ranges::sort(joined);
    lanes.push_back(std::move(joined));
  }
  std::ranges::sort(lanes);
  return lanes;
}

}  // namespace cltune

#include "tuner/cluster/offer.hpp"

#include <unistd.h>

#include <algorithm>
#include <array>
#include <map>

#include "tuner/cluster/launch.hpp"
#include "tuner/support/error.hpp"
#include "tuner/support/json.hpp"

namespace cltune {
namespace {

std::size_t share_of_node(const Offer& offer, const std::vector<Offer>& offers) {
  const auto rivals = std::ranges::count_if(offers, [&](const Offer& other) {
    return other.node == offer.node &&
           std::ranges::find_first_of(other.cores, offer.cores) != other.cores.end();
  });
  return std::max<std::size_t>(1, offer.cores.size() / std::max<std::size_t>(1, rivals));
}

/// `places` are those of one kind on one node.
void deal_kind(const std::vector<Device>& seen, const std::vector<std::size_t>& places,
               std::map<std::size_t, Device>& dealt) {
  std::map<int, std::size_t> devices_of_rank;
  std::map<std::string, std::size_t> ranks_of_hardware;
  const auto give_to_idlest = [&](const auto& is_choice) {
    const auto load = [&](std::size_t place) {
      return std::tuple(!is_choice(seen[place]), devices_of_rank[seen[place].placement.rank],
                        ranks_of_hardware[seen[place].hardware]);
    };
    const std::size_t place = std::ranges::min(places, {}, load);
    ++devices_of_rank[seen[place].placement.rank];
    ++ranks_of_hardware[seen[place].hardware];
    dealt[place] = seen[place];
  };
  for (const std::size_t place : places) {
    const std::string& hardware = seen[place].hardware;
    if (ranks_of_hardware[hardware] > 0) continue;
    give_to_idlest([&](const Device& device) { return device.hardware == hardware; });
  }
  for (const std::size_t place : places) {
    const int rank = seen[place].placement.rank;
    if (devices_of_rank[rank] > 0) continue;
    give_to_idlest([&](const Device& device) { return device.placement.rank == rank; });
  }
  std::map<std::string, std::size_t> seats_taken;
  for (const std::size_t place : places) {
    if (!dealt.contains(place)) continue;
    dealt[place].placement.sharers = ranks_of_hardware[seen[place].hardware];
    dealt[place].placement.seat = seats_taken[seen[place].hardware]++;
  }
}

}  // namespace

CLTUNE_JSON_FIELDS(Offer, offer, version, node, cores, devices, notes)

Offer own_offer(Discovery discovery) {
  std::array<char, 256> name{};
  ::gethostname(name.data(), name.size() - 1);
  return {CLTUNE_VERSION, name.data(), allowed_cores(), std::move(discovery.devices),
          std::move(discovery.notes)};
}

Discovery pool_offers(const std::vector<Offer>& offers) {
  Discovery all;
  const auto note = [&](const std::string& text) {
    if (std::ranges::count(all.notes, text) == 0) all.notes.push_back(text);
  };
  for (int rank = 0; rank < std::ssize(offers); ++rank) {
    const Offer& offer = offers[rank];
    if (offer.node.empty()) continue;
    if (offer.version != offers.front().version) {
      throw InputError("rank {} on {} runs cltune {}, and rank 0 runs {}; all need the same", rank,
                       offer.node, offer.version, offers.front().version);
    }
    for (const std::string& text : offer.notes) note(fmt::format("on {}: {}", offer.node, text));
    if (offer.devices.empty()) note("a rank on " + offer.node + " finds no OpenCL device");
    const std::size_t cores = share_of_node(offer, offers);
    for (const Device& device : offer.devices) {
      all.devices.emplace_back(device).placement = {rank, offer.node, cores};
    }
  }
  return all;
}

std::vector<Device> deal_devices(const std::vector<Device>& seen) {
  std::map<std::pair<std::string, std::string>, std::vector<std::size_t>> kinds_on_nodes;
  for (std::size_t place = 0; place < seen.size(); ++place) {
    kinds_on_nodes[{seen[place].placement.node, seen[place].target.key()}].push_back(place);
  }
  std::map<std::size_t, Device> dealt;
  for (const auto& [kind, places] : kinds_on_nodes) deal_kind(seen, places, dealt);
  std::vector<Device> devices;
  devices.reserve(dealt.size());
  for (auto& [place, device] : dealt) devices.push_back(std::move(device));
  return devices;
}

}  // namespace cltune

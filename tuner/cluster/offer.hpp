#pragma once

#include "tuner/measure/discovery.hpp"

namespace cltune {

/// What one rank has.
struct Offer {
  std::string version;
  std::string node;
  std::vector<int> cores;
  std::vector<Device> devices;
  std::vector<std::string> notes;
};

void to_json(Json& json, const Offer& offer);
void from_json(const Json& json, Offer& offer);

[[nodiscard]] Offer own_offer(Discovery discovery);

/// The devices of all ranks, whose offers are in their order, each with its rank, node and cores.
[[nodiscard]] Discovery pool_offers(const std::vector<Offer>& offers);

/// Where a node's ranks see the same devices, gives each device to one rank. A rank that is left
/// with none of a kind shares one, so that its cores build too.
[[nodiscard]] std::vector<Device> deal_devices(const std::vector<Device>& seen);

}  // namespace cltune

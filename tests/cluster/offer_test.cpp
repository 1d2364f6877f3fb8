#include "tuner/cluster/offer.hpp"

#include <doctest/doctest.h>

#include "tuner/support/error.hpp"
#include "tuner/support/text.hpp"

namespace cltune {
namespace {

Offer offer_on(const std::string& node, std::vector<int> cores, const std::string& cards) {
  Offer offer{"1", node, std::move(cores)};
  for (const char card : cards) offer.devices.push_back({.hardware = std::string(1, card)});
  return offer;
}

/// Each device as its rank, its card, and how many ranks have that card.
std::string dealt_from(const std::vector<Offer>& offers) {
  std::vector<std::string> words;
  for (const Device& device : deal_devices(pool_offers(offers).devices)) {
    const Placement& placement = device.placement;
    words.push_back(fmt::format("{}{}{}", placement.rank, device.hardware, placement.sharers));
  }
  return join(words, " ");
}

TEST_CASE("a node's devices are dealt to its ranks") {
  const Offer four = offer_on("n", {0}, "abcd");
  const Offer two = offer_on("n", {0}, "ab");
  CHECK(dealt_from({four}) == "0a1 0b1 0c1 0d1");
  CHECK(dealt_from({four, four}) == "0a1 0c1 1b1 1d1");
  CHECK(dealt_from({two, two, two, two}) == "0a2 1b2 2a2 3b2");
  CHECK(dealt_from({offer_on("n", {0}, "b"), offer_on("n", {0}, "a")}) == "0b1 1a1");
  // Nodes have their cards at the same addresses.
  CHECK(dealt_from({two, offer_on("m", {0}, "ab")}) == "0a1 0b1 1a1 1b1");
}

TEST_CASE("ranks share the cores that they have in common") {
  const Offer free = offer_on("n", {0, 1, 2, 3}, "a");
  const Discovery all =
      pool_offers({free, free, offer_on("n", {4, 5, 6}, "a"), offer_on("m", {0, 1, 2, 3}, "a")});
  std::vector<std::size_t> cores;
  cores.reserve(all.devices.size());
  for (const Device& device : all.devices) cores.push_back(device.placement.cores);
  CHECK(cores == std::vector<std::size_t>{2, 2, 3, 4});
}

TEST_CASE("ranks of another version are refused") {
  CHECK_THROWS_AS((void)pool_offers({offer_on("n", {0}, "a"), {"2", "m"}}), InputError);
}

}  // namespace
}  // namespace cltune

#include "tuner/split/split_devices.hpp"

#include <doctest/doctest.h>

#include "tuner/support/error.hpp"

namespace cltune {
namespace {

TEST_CASE("each word of a split takes one device") {
  const auto device = [](const char* type, const char* vendor, const char* runtime, int index) {
    return Device{.target = {.name = vendor, .type = type, .vendor = vendor, .runtime = runtime},
                  .index = index,
                  .hardware = index < 2 ? "host" : std::to_string(index)};
  };
  const std::vector<Device> all{
      device("cpu", "intel", "pocl", 0), device("cpu", "intel", "intel", 1),
      device("gpu", "nvidia", "nvidia", 2), device("gpu", "amd", "amd", 3)};
  const SplitDevices chosen = select_split_devices(all, "nvidia,cpu");
  CHECK(chosen.devices[0].index == 2);
  CHECK(chosen.devices[1].index == 1);
  CHECK(chosen.notes.size() == 1);
  CHECK(select_split_devices(all, "cpu,1").devices[0].index == 0);
  CHECK_THROWS_WITH_AS((void)select_split_devices(all, "cpu,gpu"),
                       doctest::Contains("names several devices"), InputError);
}

}  // namespace
}  // namespace cltune

#include "tests/energy/meters.hpp"

namespace cltune::testing {
namespace {

struct StandInNvml {
  Variable library{"CLTUNE_NVML", CLTUNE_NVML_SHIM};
  const MeterChoice nvml{.kind = "nvml"};
};

TEST_CASE_FIXTURE(StandInNvml, "NVML's card is matched by UUID before PCI address") {
  const auto by_uuid = meter_of(gpu("nvidia", "0001:3b:00.0", "00112233445566778899aabbccddeeff"));
  CHECK(by_uuid->name() == "NVML");
  CHECK(glance_at(*by_uuid).power_w == doctest::Approx(300).epsilon(0.2));
  const auto by_address = meter_of(gpu("nvidia", "0001:3b:00.0"));
  CHECK(measure_idle_w(*by_address, [] {}) == doctest::Approx(150).epsilon(0.2));
}

TEST_CASE_FIXTURE(StandInNvml, "a card without an energy counter gives its power") {
  const auto meter = meter_of(gpu("nvidia", "0000:af:02.1"));
  CHECK_FALSE(meter->traits().counts_energy);
  CHECK(value_of(*meter) == 75);
}

TEST_CASE_FIXTURE(StandInNvml, "NVML's card is never guessed") {
  check_contains(why_no_meter(gpu("nvidia", ""), nvml), "NVML has no card");
  check_contains(why_no_meter(gpu("nvidia", "0000:01:00.0"), nvml), "0000:01:00.0");
  check_contains(why_no_meter(gpu("nvidia", "0000:d8:00.0"), nvml), "MIG slice");
  check_contains(why_no_meter(gpu("nvidia", "", std::string(32, '4')), nvml), "MIG slice");
}

TEST_CASE_FIXTURE(StandInNvml, "an NVML that does not start says why") {
  const Variable no_driver("NVML_SHIM_NO_DRIVER", "1");
  check_contains(why_no_meter(gpu("nvidia", "0000:3b:00.0"), nvml), "Driver Not Loaded");
  const Variable other_library("CLTUNE_NVML", "libm.so.6");
  check_contains(why_no_meter(gpu("nvidia", "0000:3b:00.0"), nvml), "is not NVML");
}

}  // namespace
}  // namespace cltune::testing

#include "tuner/estimate/occupancy.hpp"

#include <doctest/doctest.h>

#include <set>

#include "tuner/estimate/banks.hpp"

#if __has_include(<cuda_occupancy.h>)
#include <cuda_occupancy.h>
#endif

namespace cltune {
namespace {

Architecture architecture_named(const std::string& name) {
  const auto found = find_architecture(name);
  REQUIRE(found);
  return found.value_or(Architecture());
}

#if __has_include(<cuda_occupancy.h>)

/// What cudaGetDeviceProperties says of a card, which the calculator takes as given.
struct NvidiaCard {
  int major = 0;
  int minor = 0;
  int threads = 0;
  std::size_t shared_kibibytes = 0;
  int block_registers = 65536;
};

int calculated_blocks(const NvidiaCard& card, const GroupResources& group) {
  cudaOccDeviceProp device;
  device.computeMajor = card.major;
  device.computeMinor = card.minor;
  device.maxThreadsPerBlock = 1024;
  device.maxThreadsPerMultiprocessor = card.threads;
  device.regsPerBlock = card.block_registers;
  device.regsPerMultiprocessor = 65536;
  device.warpSize = 32;
  device.numSms = 1;
  device.sharedMemPerMultiprocessor = card.shared_kibibytes << 10U;
  device.reservedSharedMemPerBlock = card.major >= 8 ? 1024 : 0;
  // How much one block may have is for the device's limits to say, so here it may have all.
  device.sharedMemPerBlock = device.sharedMemPerMultiprocessor - device.reservedSharedMemPerBlock;
  device.sharedMemPerBlockOptin = device.sharedMemPerBlock;
  cudaOccFuncAttributes kernel;
  kernel.maxThreadsPerBlock = 1024;
  kernel.numRegs = static_cast<int>(group.registers);
  kernel.sharedSizeBytes = group.local_bytes;
  const cudaOccDeviceState state;
  cudaOccResult result{};
  const cudaOccError error = cudaOccMaxActiveBlocksPerMultiprocessor(
      &result, &device, &kernel, &state, static_cast<int>(group.work_items), 0);
  return error == CUDA_OCC_SUCCESS ? result.activeBlocksPerMultiprocessor : -1;
}

void compare_with_calculator(const NvidiaCard& card, const Architecture& architecture) {
  for (const int items : {1, 32, 33, 64, 96, 128, 160, 200, 256, 320, 384, 512, 640, 800, 1024}) {
    for (int registers = 3; registers <= 255; registers += registers < 75 ? 1 : 6) {
      for (const int bytes : {0, 1, 2200, 3072, 3073, 6400, 10000, 16384, 32768, 49152, 65536,
                              98304, 101376, 150000, 232448, 232449}) {
        const GroupResources group{items, registers, bytes};
        const std::int64_t ours = resident_groups(architecture, group);
        const int theirs = calculated_blocks(card, group);
        if (ours == theirs) continue;
        FAIL(architecture.name, ": ", items, " work-items, ", registers, " registers, ", bytes,
             " bytes: ", ours, " groups, not ", theirs);
      }
    }
  }
}

#endif

}  // namespace

TEST_CASE("occupancy agrees with NVIDIA's calculator") {
#if __has_include(<cuda_occupancy.h>)
  const std::vector<NvidiaCard> cards{
      {5, 0, 2048, 64},   {5, 2, 2048, 96},        {5, 3, 2048, 64, 32768}, {6, 0, 2048, 64},
      {6, 1, 2048, 96},   {6, 2, 2048, 64, 32768}, {7, 0, 2048, 96},        {7, 2, 2048, 96},
      {7, 5, 1024, 64},   {8, 0, 2048, 164},       {8, 6, 1536, 100},       {8, 7, 1536, 164},
      {8, 8, 1536, 100},  {8, 9, 1536, 100},       {9, 0, 2048, 228},       {10, 0, 2048, 228},
      {10, 1, 1536, 228}, {10, 3, 2048, 228},      {11, 0, 1536, 228},      {12, 0, 1536, 100},
      {12, 1, 1536, 100}};
  for (const NvidiaCard& card : cards) {
    const std::string name = "sm_" + std::to_string(10 * card.major + card.minor);
    if (calculated_blocks(card, {}) < 0) {
      CHECK(card.major != 7);
      MESSAGE("skipped: this toolkit does not know ", name);
      continue;
    }
    compare_with_calculator(card, architecture_named(name));
  }
#else
  MESSAGE("skipped: the CUDA toolkit's cuda_occupancy.h was not found");
#endif
}

TEST_CASE("waves for each scheduler agree with what Clang 14 prints for AMD") {
  const std::vector<std::int64_t> registers{24, 41, 65, 85, 100, 129, 201};
  const std::vector<std::pair<std::string, std::vector<std::int64_t>>> printed{
      {"gfx900", {10, 5, 3, 2, 2, 1, 1}},
      {"gfx90a", {8, 8, 7, 5, 4, 3, 2}},
      {"gfx1010", {20, 20, 14, 11, 9, 7, 4}},
      {"gfx1030", {16, 16, 12, 10, 9, 7, 4}}};
  for (const auto& [name, waves] : printed) {
    const Architecture architecture = architecture_named(name);
    for (std::size_t i = 0; i < registers.size(); ++i) {
      CHECK(resident_groups(architecture, {256, registers[i]}) * waves_in_group(architecture, 256) /
                architecture.schedulers ==
            (architecture.lanes == 64 ? waves[i] : waves[i] / 2 * 2));
    }
  }
}

TEST_CASE("on Intel, threads and local memory limit occupancy, and registers do not") {
  const Architecture arc = architecture_named("xe-hpg");
  CHECK(resident_groups(arc, {256, 120}) == 8);
  CHECK(resident_groups(arc, {256, 120, 32768}) == 4);
}

TEST_CASE("every architecture has a name of its own, and holds a usual group") {
  std::set<std::string> names;
  for (const Architecture& architecture : builtin_architectures()) {
    CHECK(names.insert(architecture.name).second);
    CHECK(resident_groups(architecture, {256, 32, 16384}) >= 2);
  }
  CHECK_FALSE(find_architecture("sm_999"));
}

TEST_CASE("an access takes a cycle for each word of its busiest bank") {
  const Architecture hopper = architecture_named("sm_90");
  const auto cycles = [&](std::int64_t bytes, std::int64_t stride, std::int64_t active = 32) {
    return bank_cycles(hopper, {true, bytes, {stride}, {active, 1, 1}, 32});
  };
  CHECK(cycles(4, 0) == 1);
  CHECK(cycles(4, 4) == 1);
  CHECK(cycles(4, 8) == 2);
  CHECK(cycles(4, 12) == 1);
  CHECK(cycles(4, 128) == 32);
  CHECK(cycles(4, 128, 5) == 5);
  CHECK(cycles(16, 16) == 4);
  // Rows of local memory conflict; rows of an image are given the benefit of the doubt.
  CHECK(bank_cycles(hopper, {true, 4, {4, 4096}, {8, 4, 1}, 8}) == 4);
  CHECK(bank_cycles(hopper, {false, 4, {4, 4096}, {8, 4, 1}, 8}) == 1);
}

}  // namespace cltune

#include "tuner/network/memory_layout.hpp"

#include <set>

#include "tests/helpers/errors.hpp"

namespace cltune {
namespace {

/// Ten layers in a row, each of which packs its weights once. All add the first one's output.
struct LayerChain {
  static constexpr std::size_t kLayers = 10;
  static constexpr std::size_t kBytes = 400;

  LayerChain() {
    for (const char* name : {"input", "shortcut", "weights"}) add_buffer(name, BufferRole::input);
    add_buffer("output", BufferRole::output);
    add_buffer("packed", BufferRole::scratch);
    add_buffer("partial", BufferRole::scratch);
    const auto buffer = Argument::of_buffer;
    plan.launches = {{.arguments = {buffer(2), buffer(4)}, .is_setup = true},
                     {.arguments = {buffer(0), buffer(1), buffer(3), buffer(4), buffer(5)}}};
    network.tensors.assign(2 * kLayers + 1, {"", ElementType::u8, kBytes});
    network.layers.resize(kLayers);
    for (std::size_t i = 0; i < kLayers; ++i) {
      network.tensors[kLayers + 1 + i].constant = std::make_shared<Array>();
      network.layers[i].tensors = {{"input", i},
                                   {"shortcut", i == 0 ? 0 : 1},
                                   {"weights", kLayers + 1 + i},
                                   {"output", i + 1}};
    }
    network.inputs = {{"x", 0}};
    network.outputs = {{"y", kLayers}};
    layout = lay_out_memory(network, std::vector<const Plan*>(kLayers, &plan));
  }

  void add_buffer(const std::string& name, BufferRole role) {
    plan.buffers.push_back({name, role, ElementType::u8, {kBytes}});
  }

  Plan plan;
  Network network;
  MemoryLayout layout;
};

}  // namespace

TEST_CASE_FIXTURE(LayerChain, "blocks are shared by what is not alive together") {
  // Two ports, the packed weights, and a layer's input, shortcut, output and partial sums.
  CHECK(layout.bytes(false) == (2 + kLayers + 4) * kBytes);
  CHECK(layout.bytes(true) == layout.bytes(false) + kBytes);
  for (std::size_t i = 2; i < kLayers; ++i) {
    const std::vector<std::size_t>& blocks = layout.of_layers[i];
    CHECK(std::set(blocks.begin(), blocks.end()).size() == blocks.size());
    CHECK(blocks[1] == layout.of_layers[0][3]);
  }
}

TEST_CASE_FIXTURE(LayerChain, "a network that is too large for the device is refused") {
  const auto refusal = [&](std::int64_t all, std::int64_t one) {
    return testing::error_of(
        [&] { check_memory(network, layout, {.global_bytes = all, .max_buffer_bytes = one}); });
  };
  CHECK(refusal(6800, 400).empty());
  testing::check_contains(refusal(6799, 400), "of device memory");
  testing::check_contains(refusal(6800, 399), "400 bytes in one buffer");
}

}  // namespace cltune

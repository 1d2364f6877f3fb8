#include "tuner/split/team.hpp"

#include <doctest/doctest.h>

#include <algorithm>
#include <cstring>

#include "tuner/space/problem_file.hpp"
#include "tuner/split/split_devices.hpp"
#include "tuner/support/random.hpp"

namespace cltune {
namespace {

Problem row_sums_problem() {
  const auto source = [](const std::string&, const std::vector<std::string>&) {
    return R"(kernel void sums(global const int* input, global int* output, int height) {
      const int x = get_global_id(0), y = get_global_id(1);
      output[y * 12 + x] = input[max(y - 2, 0) * 12 + x] + input[min(y + 1, height - 1) * 12 + x];
    })";
  };
  return parse_problem(R"({"source": "sums.cl",
    "case": {"height": {"range": [1, 99], "default": 60, "known_at": "run"}},
    "buffers": {"input": {"role": "input", "type": "i32", "shape": ["height", 12]},
                "output": {"role": "output", "type": "i32", "shape": ["height", 12]}},
    "launches": [{"kernel": "sums", "global": [12, "height"], "local": [1, 1],
                  "arguments": ["input", "output", {"i32": "height"}]}],
    "split": {"rows": "height", "buffers": ["input", "output"], "above": 2, "below": 1}})",
                       "sums.json", {source});
}

TEST_CASE("devices that copy and a CPU that works in place fill one output") {
  constexpr std::size_t kWidth = 12;
  constexpr std::size_t kRows = 60;
  const std::vector<Device> all = query_devices();
  const auto cpu = std::ranges::find_if(all, &Device::runs_on_host);
  REQUIRE(cpu != all.end());
  // The outer two are treated as cards, with pinned memory and transfers.
  std::vector<Device> devices(3, *cpu);
  for (const std::size_t i : {0, 2}) devices[i].hardware = devices[i].target.type = "gpu";
  const BandCutter cutter(row_sums_problem(), {{"height", 60}}, targets_of(devices));
  Team team(devices, cutter.buffers(), cutter.banded());

  Random random(0);
  for (int trial = 0; trial < 40; ++trial) {
    const std::size_t top = random.below(kRows + 1);
    const std::size_t middle = random.below(kRows - top + 1);
    const std::size_t job = team.prepare(cutter.cut({{top}, {middle}, {kRows - top - middle}}));
    std::vector<std::int32_t> input(kRows * kWidth);
    for (std::int32_t& value : input) value = static_cast<std::int32_t>(random.below(1000));
    std::vector<std::int32_t> expected(input.size());
    for (std::size_t i = 0; i < input.size(); ++i) {
      const std::size_t y = i / kWidth;
      expected[i] = input[(std::max<std::size_t>(y, 2) - 2) * kWidth + i % kWidth] +
                    input[std::min(y + 1, kRows - 1) * kWidth + i % kWidth];
    }
    std::memcpy(team.memory(0).data(), input.data(), team.memory(0).size());
    team.run(job);
    CAPTURE(top);
    CAPTURE(middle);
    CHECK(std::ranges::equal(team.memory(1), std::as_bytes(std::span(expected))));
  }
}

}  // namespace
}  // namespace cltune

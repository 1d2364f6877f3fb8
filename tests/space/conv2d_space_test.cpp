#include <doctest/doctest.h>

#include <algorithm>
#include <thread>

#include "tests/helpers/problems.hpp"
#include "tuner/space/catalogue.hpp"
#include "tuner/space/hardware_counts.hpp"
#include "tuner/space/planner.hpp"
#include "tuner/support/child_process.hpp"
#include "tuner/support/files.hpp"

namespace cltune {
namespace {

/// The code that the compiler sees once the macros are gone, and the launch's geometry.
std::string code_and_launch(const Plan& plan) {
  const TemporaryFolder folder;
  write_file(folder / "kernel.c", plan.program.text());
  // The FPGA kernels drop their unrolling when they are compiled for a CPU.
  ChildProcess preprocessor(
      {{CLTUNE_CXX_COMPILER, "-E", "-P", "-x", "c", "-D__NV_CL_C_VERSION", "-D__clang__",
        "-U__x86_64__", "-U__aarch64__", folder / "kernel.c", "-o", folder / "kernel.i"}});
  while (!preprocessor.poll()) std::this_thread::sleep_for(std::chrono::milliseconds(2));
  REQUIRE(preprocessor.poll()->code == 0);
  return read_file(folder / "kernel.i") + to_text(Json(plan.launches[0].global)) +
         to_text(Json(plan.launches[0].local));
}

/// Two configs that differ only in that the second has the axis's next value.
std::optional<std::pair<Config, Config>> adjacent_pair(const ConfigList& configs, std::size_t axis,
                                                       std::size_t value) {
  for (std::size_t i = configs.size() / 2, end = i + configs.size(); i < end; ++i) {
    if (configs[i % configs.size()][axis] != value) continue;
    Config other = configs.at(i % configs.size());
    ++other[axis];
    if (configs.find(other)) return std::pair(configs.at(i % configs.size()), other);
  }
  return std::nullopt;
}

Target described_target(const std::string& type) {
  Target target = testing::described_gpu();
  target.type = type;
  if (type != "gpu") target.vendor = target.runtime = "intel";
  return target;
}

Hardware design_counts(const Space& space, const NamedValues& wanted) {
  Config config(space.axes().size());
  for (std::size_t axis = 0; axis < config.size(); ++axis) {
    const std::vector<Value>& values = space.axes()[axis].values;
    if (const Value* value = find_value(wanted, space.axes()[axis].name)) {
      config[axis] =
          static_cast<Config::value_type>(std::ranges::find(values, *value) - values.begin());
    }
  }
  REQUIRE(space.broken_by(config) == nullptr);
  return hardware_of(space, config);
}

}  // namespace

TEST_CASE("every value of every conv2d parameter changes the code or the launch") {
  const Problem problem = load_problem("conv2d");
  for (const char* type : {"cpu", "gpu", "fpga"}) {
    const Space space = testing::space_of(problem, {{"filter", {"5"}}}, described_target(type));
    const ConfigList configs = testing::all_configs(space);
    for (std::size_t axis = 0; axis < space.axes().size(); ++axis) {
      for (std::size_t value = 0; value + 1 < space.axes()[axis].values.size(); ++value) {
        INFO(std::string(type), " ", space.axes()[axis].name, " ",
             space.axes()[axis].values[value].to_string());
        const auto pair = adjacent_pair(configs, axis, value);
        REQUIRE(pair.has_value());
        CHECK((code_and_launch(plan_of(space, pair->first)) !=
               code_and_launch(plan_of(space, pair->second))));
      }
    }
  }
}

TEST_CASE("compute units are replicated on FPGAs alone") {
  const Problem problem = load_problem("conv2d");
  for (const std::string type : {"cpu", "gpu", "accelerator", "fpga"}) {
    const Space space = testing::space_of(problem, {}, described_target(type));
    const auto axis = std::ranges::find(space.axes(), "COMPUTE_UNITS", &Axis::name);
    CHECK((axis->values == std::vector<Value>{1}) == (type != "fpga"));
  }
}

TEST_CASE("conv2d's FPGA designs keep the vendors' rules and do all of the work") {
  const Problem problem = load_problem("conv2d");
  for (const std::string vendor : {"intel", "xilinx"}) {
    Target target = described_target("fpga");
    target.vendor = vendor;
    target.max_work_group = 4096;
    const Space space =
        testing::space_of(problem, {{"filter", {"4x7"}}, {"border", {"reflect"}}}, target);
    const ConfigList configs = testing::all_configs(space);
    CHECK(configs.size() > 100);
    CHECK(configs.size() < 2600);
    const Work work = work_of(space);
    for (std::size_t i = 0; i < configs.size(); ++i) {
      const Hardware design = hardware_of(space, configs[i]);
      const std::size_t block_x = plan_of(space, configs[i]).launches[0].local[0];
      REQUIRE(block_x % static_cast<std::size_t>(design.simd_lanes) == 0);
      REQUIRE((vendor == "intel" || design.simd_lanes * design.copies == 1));
      REQUIRE(2 * design.copies * design.multiply_adds * design.cycles > work.flops);
    }
  }
}

TEST_CASE("conv2d's FPGA designs do not depend on half arithmetic") {
  const Problem problem = load_problem("conv2d");
  const auto count = [&](bool has_half) {
    Target target = described_target("fpga");
    target.fp16 = has_half;
    return testing::all_configs(testing::space_of(problem, {{"precision", {"fp16"}}}, target))
        .size();
  };
  CHECK(count(true) == count(false));
}

TEST_CASE("conv2d's cycle counts include halos, fills and whole blocks") {
  const Problem problem = load_problem("conv2d");
  const Space space = testing::space_of(problem, {{"filter", {"5"}}}, described_target("fpga"));

  const Hardware stream =
      design_counts(space, {{"VARIANT", "line_buffer"}, {"VECTOR_WIDTH", 8}, {"UNROLL", "all"}});
  CHECK(stream.multiply_adds == 25 * 8);
  CHECK(stream.cycles == 25 + (1920 / 8 + 2) * (1080 + 4));

  // 30 by 34 groups of 1,024 work-items, which copy 34 by 36 vectors in two passes.
  const Hardware blocks = design_counts(
      space, {{"BLOCK_X", 32}, {"BLOCK_Y", 32}, {"VECTOR_WIDTH", 2}, {"UNROLL", "all"}});
  CHECK(blocks.multiply_adds == 25 * 2);
  CHECK(blocks.cycles == 30 * 34 * 2 * 1024 + 1024);
}

}  // namespace cltune

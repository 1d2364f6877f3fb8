#include "tuner/estimate/estimator.hpp"

#include <algorithm>
#include <cmath>

#include "tests/helpers/errors.hpp"
#include "tests/helpers/problems.hpp"
#include "tuner/space/catalogue.hpp"
#include "tuner/space/planner.hpp"

namespace cltune {
namespace {

constexpr Rates kHopperRates{3e9, 6e10};

Target described_hopper() {
  Target target = testing::described_gpu();
  target.architecture = "sm_90";
  target.compute_units = 132;
  target.clock_mhz = 1980;
  target.local_bytes = 216 << 10;
  return target;
}

/// A long vector. Each parameter's second value is bad for one reason.
Problem hinted_problem() {
  return testing::doubling_problem(R"json({
    "case": {"length": {"default": 16777216}}, "constraints": [],
    "parameters": {"GROUP": [64, 2048], "PER_ITEM": [4, 65536], "STRIDE": [4, 128],
                   "LOCAL": [0, 200000], "LIVE": [8, 3000]},
    "launches": [{"kernel": "twice", "global": ["length // PER_ITEM"], "local": ["GROUP"],
                  "local_bytes": "LOCAL", "private_bytes": "4 * LIVE", "arguments": [],
                  "accesses": {"memory": "global", "count": "8 * PER_ITEM", "bytes": 4,
                               "stride": "STRIDE"}}]})json");
}

Outcome trial_of(double time_ms, std::optional<double> registers = {}, double spilled_bytes = 0) {
  Outcome outcome{.observations = {{"run", "time_ms", time_ms}}};
  if (registers) {
    outcome.observations.push_back({"build", "registers", *registers, Source::compiler});
    outcome.observations.push_back({"build", "spilled_bytes", spilled_bytes, Source::compiler});
  }
  return outcome;
}

struct EstimatedSpace {
  explicit EstimatedSpace(Problem described, const Target& target = described_hopper(),
                          const std::vector<Setting>& settings = {},
                          const Rates& rates = kHopperRates)
      : problem(std::move(described)),
        space(testing::space_of(problem, settings, target)),
        configs(list_configs(space, Narrowing(space, settings))),
        estimator(space, configs, Limits::reported_by(target), rates) {}

  std::string reason(const Config& config) {
    return estimator.prune(config).value_or(PruningReason()).name;
  }

  std::size_t softly_pruned() {
    std::size_t count = 0;
    for (std::size_t i = 0; i < configs.size(); ++i) {
      const auto found = estimator.prune(configs[i]);
      count += found && !found->is_hard ? 1 : 0;
    }
    return count;
  }

  Problem problem;
  Space space;
  ConfigList configs;
  Estimator estimator;
};

}  // namespace

TEST_CASE("each stage prunes for its own reason, the hard limits first") {
  EstimatedSpace hinted(hinted_problem());
  hinted.estimator.learn(Config{0, 0, 0, 0, 0}, trial_of(0.05));
  CHECK(hinted.reason({0, 0, 0, 0, 0}).empty());
  CHECK(hinted.reason({1, 1, 1, 1, 1}) == "work-group size");
  CHECK(hinted.reason({0, 0, 1, 0, 0}) == "roofline");
  CHECK(hinted.reason({0, 0, 0, 1, 0}) == "occupancy");
  CHECK(hinted.reason({0, 1, 0, 0, 0}) == "wave quantisation");

  // A hint alone never prunes for spills; builds that bear it out do.
  CHECK(hinted.estimator.estimate(Config{0, 0, 0, 0, 1}).spilled_bytes > 10000.0);
  CHECK(hinted.reason({0, 0, 0, 0, 1}).empty());
  for (std::size_t i = 2; i < 16; ++i) {
    const bool spills = hinted.configs[i][4] == 1;
    hinted.estimator.learn(hinted.configs[i], trial_of(1e3, spills ? 255 : 32, spills ? 11000 : 0));
  }
  CHECK(hinted.reason({0, 0, 0, 0, 1}) == "spills");
}

TEST_CASE("nothing is pruned that could beat the best time, however slow that is") {
  EstimatedSpace hinted(hinted_problem());
  CHECK(hinted.softly_pruned() > 0);
  hinted.estimator.learn(Config{0, 0, 0, 0, 0}, trial_of(100));
  CHECK(hinted.softly_pruned() == 0);
}

TEST_CASE("a trial that beats its bound loosens every bound") {
  EstimatedSpace hinted(hinted_problem());
  const Config overstated{0, 0, 1, 0, 0};
  hinted.estimator.learn(overstated, trial_of(0.05));
  CHECK(hinted.reason(overstated).empty());
  CHECK(hinted.reason({0, 0, 1, 0, 1}).empty());
  CHECK(hinted.estimator.estimate(overstated).bound_ms.value_or(0) == doctest::Approx(0.05));
}

TEST_CASE("a CPU and an unknown GPU get their limits only") {
  Target unknown = described_hopper();
  unknown.architecture = "sm_999";
  Target cpu = described_hopper();
  cpu.type = "cpu";
  for (const Target& target : {unknown, cpu}) {
    EstimatedSpace hinted(hinted_problem(), target);
    hinted.estimator.learn(Config{0, 0, 0, 0, 0}, trial_of(0.05));
    CHECK(hinted.softly_pruned() == 0);
    CHECK(hinted.reason({1, 0, 0, 0, 0}) == "work-group size");
    const Estimate estimate = hinted.estimator.estimate(Config{0, 0, 0, 0, 0});
    CHECK_FALSE(estimate.occupancy);
    CHECK(estimate.bound_ms.value_or(0) == doctest::Approx(8 * 16777216 / 3e9));
  }
}

TEST_CASE("a problem without hints has what its geometry tells, and then what builds tell") {
  EstimatedSpace plain(testing::doubling_problem(), described_hopper(), {}, {});
  const Config config{3, 0};
  const Estimate before = plain.estimator.estimate(config);
  CHECK_FALSE(before.registers);
  CHECK_FALSE(before.private_bytes);
  CHECK(before.occupancy == 1.0);
  CHECK(before.wave_efficiency == 16.0 / (132 * 32));

  plain.estimator.learn(config, trial_of(0.01, 128));
  const Estimate after = plain.estimator.estimate(config);
  CHECK(after.register_source == Source::compiler);
  CHECK(after.occupancy == 0.25);
  const Estimate other = plain.estimator.estimate(Config{2, 1});
  CHECK(other.register_source == Source::modelled);
  CHECK(other.registers.value_or(0) == doctest::Approx(128).epsilon(0.05));
  CHECK(plain.softly_pruned() == 0);
}

TEST_CASE("builds correct the registers of the configs that are not built, in any order") {
  const std::vector<Setting> settings{{"filter", {"7"}}, {"BLOCK_X", {"32"}}, {"BLOCK_Y", {"4"}}};
  EstimatedSpace forwards(load_problem("conv2d"), described_hopper(), settings);
  EstimatedSpace backwards(load_problem("conv2d"), described_hopper(), settings);
  EstimatedSpace untaught(load_problem("conv2d"), described_hopper(), settings);
  const auto truth = [&](std::size_t i) {
    return std::round(
        30 + untaught.estimator.estimate(untaught.configs[i]).private_bytes.value_or(0) / 2);
  };
  constexpr std::size_t kStep = 53;
  const std::size_t last = (untaught.configs.size() - 1) / kStep * kStep;
  for (std::size_t i = 0; i <= last; i += kStep) {
    forwards.estimator.learn(forwards.configs[i], trial_of(1, truth(i)));
    backwards.estimator.learn(backwards.configs[last - i], trial_of(1, truth(last - i)));
  }
  double error = 0;
  double untaught_error = 0;
  for (std::size_t i = 7; i < last; i += kStep) {
    const ConfigView config = untaught.configs[i];
    const auto registers = forwards.estimator.estimate(config).registers;
    CHECK(registers == backwards.estimator.estimate(config).registers);
    error += std::abs(registers.value_or(0) - truth(i));
    untaught_error +=
        std::abs(untaught.estimator.estimate(config).registers.value_or(0) - truth(i));
  }
  CHECK(error < untaught_error / 4);
}

TEST_CASE("the expected time prunes only once trials have tested it") {
  EstimatedSpace conv2d(
      load_problem("conv2d"), described_hopper(),
      {{"filter", {"9"}}, {"size", {"4096"}}, {"BLOCK_X", {"32"}}, {"BLOCK_Y", {"4"}}});
  std::vector<std::pair<double, Config>> ranked;
  ranked.reserve(conv2d.configs.size());
  for (std::size_t i = 0; i < conv2d.configs.size(); ++i) {
    ranked.emplace_back(conv2d.estimator.estimate(conv2d.configs[i]).expected_ms.value_or(0),
                        conv2d.configs.at(i));
  }
  std::ranges::sort(ranked);
  const auto expected_to_lose = [&] {
    return std::ranges::count_if(
        ranked, [&](const auto& entry) { return conv2d.reason(entry.second) == "expected time"; });
  };
  for (std::size_t i = 0; i < 20; ++i) {
    if (i == 19) CHECK(expected_to_lose() == 0);
    conv2d.estimator.learn(ranked[i].second, trial_of(ranked[i].first));
  }
  CHECK(expected_to_lose() > 0);
  // One that was expected to be slow turns out to be as fast as the best.
  conv2d.estimator.learn(ranked.back().second, trial_of(ranked.front().first));
  CHECK(conv2d.softly_pruned() == 0);
}

TEST_CASE("conv2d keeps configs on every vendor, in awkward cases too") {
  const std::vector<std::vector<Setting>> cases{
      {{"filter", {"31"}}, {"size", {"1"}}},
      {{"filter", {"1x9"}}, {"size", {"100000x3"}}, {"precision", {"fp16"}}},
      {{"filter", {"31"}}, {"size", {"31x9000"}}, {"precision", {"fp64"}}, {"border", {"valid"}}}};
  for (const char* architecture : {"sm_61", "sm_90", "gfx90a", "gfx1100", "xe-hpg"}) {
    for (std::vector<Setting> settings : cases) {
      settings.insert(settings.end(),
                      {{"BLOCK_Y", {"4"}}, {"OUTPUTS_Y", {"2"}}, {"OUTPUTS_X", {"1"}}});
      Target target = described_hopper();
      target.architecture = architecture;
      EstimatedSpace conv2d(load_problem("conv2d"), target, settings);
      bool is_sound = true;
      bool keeps_one = false;
      for (std::size_t i = 0; i < conv2d.configs.size(); ++i) {
        const Estimate estimate = conv2d.estimator.estimate(conv2d.configs[i]);
        is_sound = is_sound && estimate.bound_ms > 0.0 &&
                   estimate.bound_ms <= estimate.expected_ms && estimate.occupancy <= 1.0 &&
                   estimate.wave_efficiency <= 1.0;
        keeps_one = keeps_one || !conv2d.estimator.prune(conv2d.configs[i]);
      }
      CHECK(is_sound);
      CHECK(keeps_one);
    }
  }
}

TEST_CASE("a mistake in a launch's accesses is named") {
  const auto error_of_access = [](const std::string& access) {
    return testing::error_of([&] {
      testing::doubling_problem(
          R"({"launches": [{"kernel": "k", "global": [1], "arguments": [], "accesses": )" + access +
          "}]}");
    });
  };
  testing::check_contains(error_of_access(R"({"memory": "shared", "count": 1, "bytes": 4})"),
                          R"(not "shared")");
  testing::check_contains(
      error_of_access(R"({"memory": "local", "count": 1, "bytes": 4, "stride": [1, 1, 1, 1]})"),
      "at most three dimensions");
}

TEST_CASE("the arithmetic rate prunes no variant that can beat it") {
  Target target = described_hopper();
  target.runtime = "nvidia";
  for (const auto& [precision, variant] :
       {std::pair("fp16", "tensor_core"), {"fp32", "winograd"}}) {
    const std::string captured = variant;
    CAPTURE(captured);
    EstimatedSpace layer(load_problem("convolution"), target,
                         {{"precision", {precision}}, {"batch", {"32"}}, {"VARIANT", {variant}}});
    const double at_rate_ms = work_of(layer.space).flops.value() / *kHopperRates.flops_per_ms;
    // A plain product that reaches the rate is the hardest rival that they can have.
    const Config plain =
        list_configs(layer.space, Narrowing(layer.space, {{"VARIANT", {"implicit_gemm"}}})).at(0);
    const double bound_ms = layer.estimator.estimate(plain).bound_ms.value();
    layer.estimator.learn(plain, trial_of(std::max(at_rate_ms, bound_ms)));
    CHECK(layer.softly_pruned() == 0);
    const double least_ms = layer.estimator.estimate(layer.configs[0]).bound_ms.value();
    CHECK((least_ms < at_rate_ms / 4) == (precision == std::string("fp16")));
  }
}

}  // namespace cltune

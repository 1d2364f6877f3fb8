#include "tuner/search/model_search.hpp"

#include <doctest/doctest.h>

#include <algorithm>
#include <cmath>
#include <filesystem>
#include <limits>
#include <map>
#include <set>

#include "tuner/support/files.hpp"
#include "tuner/support/random.hpp"
#include "tuner/support/text.hpp"

namespace cltune {
namespace {

using Landscape = std::function<std::optional<double>(ConfigView)>;

constexpr std::uint64_t kModelSeeds = 4;

/// 3,072 configs, with the kinds of parameter that kernels have.
SearchSpace kernel_like_space() {
  SearchSpace space{.axes = {{"GROUP_X", {}},
                             {"GROUP_Y", {1, 2, 4, 8}},
                             {"ROWS", {1, 2, 3, 4, 5, 6, 7, 8}},
                             {"SOURCE", {"global", "local", "image"}},
                             {"UNROLL", {false, true}},
                             {"FIXED", {7}}},
                    .configs = {ConfigList(6)}};
  for (int size = 16; size <= 256; size += 16) space.axes[0].values.emplace_back(size);
  for (int i = 0; i < 16 * 4 * 8 * 3 * 2; ++i) {
    space.configs.listed.push_back(Config{std::uint16_t(i / 192), std::uint16_t(i / 48 % 4),
                                          std::uint16_t(i / 6 % 8), std::uint16_t(i / 2 % 3),
                                          std::uint16_t(i % 2), 0});
  }
  return space;
}

/// The least time is 1. Odd widths are slow, and large groups fail.
std::optional<double> kernel_like_time(ConfigView config) {
  const int width = 16 * (config[0] + 1);
  const int group = width << config[1];
  if (group > 512) return std::nullopt;
  return ((width & (width - 1)) == 0 ? 1 : 1.6) * (1 + 0.2 * std::abs(std::log2(group / 128.0))) *
         (1 + 0.05 * std::abs(config[1] - 1)) * (1 + 0.15 * std::abs(config[2] - 4)) *
         (config[3] == 1 ? 1 : 1.5) * (config[4] == 1 ? 1 : 1.2);
}

struct ModelRun {
  std::vector<Config> asked;
  double best_time = std::numeric_limits<double>::infinity();
  std::size_t failures = 0;
  /// The count of trials at which it first said that it had converged.
  std::optional<std::size_t> converged_at;
};

/// Keeps `in_flight` trials running, and ends them in a random order.
ModelRun run_model(const SearchSpace& space, const Landscape& time_of, std::size_t budget,
                   std::uint64_t seed = 0, std::size_t in_flight = 1) {
  const auto strategy = make_model_search(space, seed);
  Random random(seed);
  ModelRun run;
  std::vector<Config> running;
  while (run.asked.size() < budget) {
    for (const Config& config : strategy->ask(in_flight - running.size())) {
      running.push_back(config);
    }
    if (running.empty()) break;
    random.shuffle(running);
    const std::optional<double> time = time_of(running.back());
    strategy->tell(running.back(), time);
    run.asked.push_back(running.back());
    running.pop_back();
    run.best_time = std::min(run.best_time, time.value_or(run.best_time));
    run.failures += time ? 0 : 1;
    if (!run.converged_at && strategy->has_converged()) run.converged_at = run.asked.size();
  }
  return run;
}

/// The mean over seeds of 1 / best time.
double mean_best_speed(const SearchSpace& space, const Landscape& time_of, std::size_t budget,
                       std::size_t in_flight = 1) {
  double sum = 0;
  for (std::uint64_t seed = 0; seed < kModelSeeds; ++seed) {
    sum += 1 / run_model(space, time_of, budget, seed, in_flight).best_time;
  }
  return sum / kModelSeeds;
}

/// Every `stride`th config of the kernel-like space, in another unit and a little off.
Prior kernel_like_prior(const SearchSpace& space, std::size_t stride) {
  Prior prior;
  Random random(1);
  for (std::size_t i = 0; i < space.configs.listed.size(); i += stride) {
    const auto time = kernel_like_time(prior.configs.emplace_back(space.configs.listed.at(i)));
    const double factor = 1000 + 30 * random.fraction();
    prior.times.push_back(time ? std::optional(*time * factor) : std::nullopt);
  }
  return prior;
}

}  // namespace

TEST_CASE("auto finds the best of a rugged space, one at a time or in batches") {
  const SearchSpace space = kernel_like_space();
  CHECK(mean_best_speed(space, kernel_like_time, 50) > 0.97);
  CHECK(mean_best_speed(space, kernel_like_time, 80, 16) > 0.97);
}

TEST_CASE("auto repeats itself when trials end out of order, and differs by seed") {
  const SearchSpace space = kernel_like_space();
  const std::vector<Config> asked = run_model(space, kernel_like_time, 40, 3, 8).asked;
  CHECK(std::set(asked.begin(), asked.end()).size() == 40);
  CHECK(run_model(space, kernel_like_time, 40, 3, 8).asked == asked);
  CHECK(run_model(space, kernel_like_time, 40, 4, 8).asked != asked);
}

TEST_CASE("auto learns where configs fail") {
  const Landscape mostly_failing = [](ConfigView config) {
    return config[3] == 1 ? kernel_like_time(config) : std::nullopt;
  };
  // Blind draws would fail 47 times in 60.
  CHECK(run_model(kernel_like_space(), mostly_failing, 60).failures < 30);
}

TEST_CASE("auto survives outcomes that are all alike, all failures or not times at all") {
  const SearchSpace space = kernel_like_space();
  for (const std::optional<double> time :
       {std::optional(1.0), std::optional(0.0), std::optional<double>(),
        std::optional(std::numeric_limits<double>::quiet_NaN())}) {
    const ModelRun run = run_model(
        space, [&](ConfigView) { return time; }, 20);
    CHECK(std::set(run.asked.begin(), run.asked.end()).size() == 20);
  }
}

TEST_CASE("auto copes with a space of one config, or of none") {
  SearchSpace space{.configs = {ConfigList(0)}};
  const Landscape constant = [](ConfigView) { return 1.0; };
  CHECK(run_model(space, constant, 5).asked.empty());
  space.configs.listed.push_back(Config());
  space.estimate = constant;
  CHECK(run_model(space, constant, 5).asked.size() == 1);
}

TEST_CASE("auto tries every start, but only the first few when it has priors") {
  SearchSpace space = kernel_like_space();
  for (std::size_t i = 0; i < 8; ++i) space.starts.push_back(space.configs.listed.at(i));
  CHECK(run_model(space, kernel_like_time, 8).asked == space.starts);
  space.priors = {kernel_like_prior(space, 1)};
  const std::vector<Config> asked = run_model(space, kernel_like_time, 8).asked;
  CHECK(std::ranges::mismatch(asked, space.starts).in1 - asked.begin() == 3);
}

TEST_CASE("auto follows a good estimate, and gets over a misleading or absent one") {
  SearchSpace space = kernel_like_space();
  space.estimate = kernel_like_time;
  CHECK(mean_best_speed(space, kernel_like_time, 5) > 0.94);
  space.estimate = [](ConfigView config) { return 1 / kernel_like_time(config).value_or(9); };
  CHECK(mean_best_speed(space, kernel_like_time, 60) > 0.94);
  space.estimate = [](ConfigView) { return std::nullopt; };
  CHECK(mean_best_speed(space, kernel_like_time, 60) > 0.94);
}

TEST_CASE("auto weighs priors by how well they agree") {
  SearchSpace space = kernel_like_space();
  Prior shuffled = kernel_like_prior(space, 1);
  Random(2).shuffle(shuffled.times);
  const Prior failed{{space.configs.listed.at(0)}, {std::nullopt}};
  space.priors = {shuffled, Prior(), failed};
  CHECK(mean_best_speed(space, kernel_like_time, 60) > 0.94);
  space.priors.push_back(kernel_like_prior(space, 1));
  CHECK(mean_best_speed(space, kernel_like_time, 12) > 0.94);
}

TEST_CASE("auto generalises from a prior of scattered configs") {
  SearchSpace space = kernel_like_space();
  const double without = mean_best_speed(space, kernel_like_time, 8);
  space.priors = {kernel_like_prior(space, 23)};
  CHECK(mean_best_speed(space, kernel_like_time, 8) > without + 0.1);
}

TEST_CASE("auto proposes all that is not pruned, and asks about each config once") {
  SearchSpace space = kernel_like_space();
  std::size_t questions = 0;
  space.is_pruned = [&](ConfigView config) {
    ++questions;
    return config[0] != 2 || config[1] != 3 || config[2] != 1;
  };
  CHECK(run_model(space, kernel_like_time, 100).asked.size() == 6);
  CHECK(questions == space.configs.listed.size());
}

TEST_CASE("auto leaves the sample of a space that is too large to list") {
  constexpr std::size_t kAxes = 12;
  SearchSpace space{
      .configs = {ConfigList(kAxes), [](ConfigView config) { return config[0] != 3; }}};
  for (std::size_t i = 0; i < kAxes; ++i) {
    space.axes.push_back({std::string(i + 1, 'P'), {1, 2, 4, 8, 16, 32, 64, 128}});
  }
  const Landscape slope = [](ConfigView config) {
    double time = 1;
    for (std::size_t i = 0; i < kAxes; ++i)
      time += 0.1 * std::abs(config[i] - int(i % 8)) / double(i + 1);
    return time;
  };
  Random random(0);
  std::set<Config> sample;
  while (sample.size() < 2000) {
    Config config(kAxes);
    for (std::uint16_t& value : config) value = std::uint16_t(random.below(8));
    if (space.configs.contains(config)) sample.insert(config);
  }
  double best_listed = std::numeric_limits<double>::infinity();
  for (const Config& config : sample) {
    space.configs.listed.push_back(config);
    best_listed = std::min(best_listed, *slope(config));
  }
  const ModelRun run = run_model(space, slope, 120);
  CHECK(run.best_time < best_listed);
  CHECK(std::ranges::all_of(run.asked, space.configs.member));
}

TEST_CASE("auto converges after 40 trials at the least, or sooner if priors prove good") {
  SearchSpace space = kernel_like_space();
  const std::size_t alone = run_model(space, kernel_like_time, 130).converged_at.value_or(0);
  CHECK(alone >= 40);
  space.priors = {kernel_like_prior(space, 1)};
  CHECK(run_model(space, kernel_like_time, 40).converged_at.value_or(alone) < alone / 2);
  Random(2).shuffle(space.priors[0].times);
  CHECK_FALSE(run_model(space, kernel_like_time, 39).converged_at);
}

TEST_CASE("auto comes close to the optimum of a recorded space in 50 trials") {
  const std::filesystem::path path =
      CLTUNE_SOURCE_DIR "/../shared/data/recorded-spaces/convolution_MI250X.csv";
  if (!std::filesystem::exists(path)) {
    MESSAGE("skipped: the recorded spaces are absent");
    return;
  }
  const std::vector<std::string> lines = split(trim(read_file(path)), '\n');
  const std::vector<std::string> names = split(lines.front(), ',');
  const std::size_t width = names.size() - 2;
  SearchSpace space{.configs = {ConfigList(width)}};
  std::vector<std::set<std::int64_t>> values(width);
  std::map<std::vector<std::int64_t>, std::optional<double>> rows;
  for (std::size_t line = 1; line < lines.size(); ++line) {
    const std::vector<std::string> cells = split(lines[line], ',');
    std::vector<std::int64_t> row(width);
    for (std::size_t i = 0; i < width; ++i) values[i].insert(row[i] = *parse_integer(cells[i]));
    rows[row] = parse_real(cells[width]);
  }
  for (std::size_t i = 0; i < width; ++i) {
    space.axes.push_back({names[i], {values[i].begin(), values[i].end()}});
  }
  std::vector<std::optional<double>> times;
  double optimum = std::numeric_limits<double>::infinity();
  for (const auto& [row, time] : rows) {
    Config config(width);
    for (std::size_t i = 0; i < width; ++i) {
      config[i] = std::uint16_t(std::distance(values[i].begin(), values[i].find(row[i])));
    }
    space.configs.listed.push_back(config);
    times.push_back(time);
    optimum = std::min(optimum, time.value_or(optimum));
  }
  const Landscape recorded = [&](ConfigView config) {
    return times[*space.configs.listed.find(config)];
  };
  CHECK(optimum * mean_best_speed(space, recorded, 50) > 0.8);
}

}  // namespace cltune

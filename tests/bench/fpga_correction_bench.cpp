// How well FpgaCorrection predicts Spector's compiled designs from 40 of them, beside ridge
// regression on the knobs. See docs/fpga-correction.md.

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <filesystem>
#include <numeric>
#include <random>

#include "tuner/estimate/fpga_correction.hpp"
#include "tuner/support/error.hpp"
#include "tuner/support/files.hpp"
#include "tuner/support/text.hpp"

namespace cltune {
namespace {

constexpr std::size_t kTrainingDesigns = 40;
constexpr int kSeeds = 20;
constexpr double kRidgePenalty = 1;
constexpr double kRidgeProductScale = 0.4;
constexpr std::array kScored{kFpgaFigures[0], kFpgaFigures[2], kFpgaFigures[3], kFpgaFigures[4],
                             kFpgaFigures[5]};
/// The Stratix V A7; an ALM has four registers.
constexpr FpgaFigures kCapacity{
    .logic = 234720, .registers = 4 * 234720, .ram_blocks = 2560, .dsps = 256};

using Designs = std::vector<DesignRecord>;

Designs read_designs(const std::filesystem::path& path) {
  const std::vector<std::string> lines = split(trim(read_file(path)), '\n');
  const std::vector<std::string> names = split(lines.at(0), ',');
  const auto knob_count =
      static_cast<std::size_t>(std::ranges::find(names, "logic") - names.begin());
  Designs designs(lines.size() - 1);
  if (designs.size() <= kTrainingDesigns) throw InputError("{}: too few designs", path.string());
  for (std::size_t row = 0; row < designs.size(); ++row) {
    const std::vector<std::string> cells = split(lines[row + 1], ',');
    const auto cell = [&](const std::string& name) {
      const auto column = static_cast<std::size_t>(std::ranges::find(names, name) - names.begin());
      if (const auto value = parse_real(column < cells.size() ? cells[column] : "")) return *value;
      throw InputError("{}:{}: no number for {}", path.string(), row + 2, name);
    };
    DesignRecord& design = designs[row];
    for (std::size_t i = 0; i < knob_count; ++i) design.knobs[names[i]] = cell(names[i]);
    design.quick = {.logic = cell("est_logic_pct") / 100 * *kCapacity.logic,
                    .registers = cell("est_reg_pct") / 100 * *kCapacity.registers,
                    .ram_blocks = cell("est_ram_pct") / 100 * *kCapacity.ram_blocks,
                    .dsps = cell("est_dsp_pct") / 100 * *kCapacity.dsps};
    design.actual = {.logic = cell("logic"),
                     .ram_blocks = cell("ram_blocks"),
                     .dsps = cell("dsps"),
                     .fmax_mhz = cell("fmax_mhz"),
                     .time_ms = cell("time")};
  }
  return designs;
}

/// Ridge regression of a figure's logarithm on the knobs' standardised logarithms and their
/// pairwise products.
class Ridge {
 public:
  Ridge(const Designs& training, const FpgaFigure& figure)
      : offset_(figure.member == &FpgaFigures::dsps ? 1 : 0) {
    const auto count = static_cast<double>(training.size());
    for (const DesignRecord& design : training) {
      for (const auto& [name, value] : design.knobs) {
        moments_[name].first += logarithm(value) / count;
        moments_[name].second += logarithm(value) * logarithm(value) / count;
      }
    }
    const std::size_t size = features(training.front()).size();
    // The normal equations, with the right-hand side as the last column.
    std::vector<std::vector<double>> equations;
    equations.resize(size);
    for (std::vector<double>& equation : equations) equation.resize(size + 1);
    for (const DesignRecord& design : training) {
      std::vector<double> row = features(design);
      row.push_back(std::log(*(design.actual.*figure.member) + offset_));
      for (std::size_t i = 0; i < size; ++i) {
        for (std::size_t j = 0; j <= size; ++j) equations[i][j] += row[i] * row[j];
      }
    }
    for (std::size_t i = 1; i < size; ++i) equations[i][i] += kRidgePenalty;
    for (std::size_t pivot = 0; pivot < size; ++pivot) {
      for (std::size_t i = 0; i < size; ++i) {
        if (i == pivot) continue;
        const double ratio = equations[i][pivot] / equations[pivot][pivot];
        for (std::size_t j = 0; j <= size; ++j) equations[i][j] -= ratio * equations[pivot][j];
      }
    }
    weights_.resize(size);
    for (std::size_t i = 0; i < size; ++i) weights_[i] = equations[i][size] / equations[i][i];
  }

  [[nodiscard]] double predict(const DesignRecord& design) const {
    const std::vector<double> row = features(design);
    return std::exp(std::inner_product(row.begin(), row.end(), weights_.begin(), 0.0)) - offset_;
  }

 private:
  static double logarithm(double knob) { return knob > 0 ? 1 + std::log2(knob) : 0; }

  [[nodiscard]] std::vector<double> features(const DesignRecord& design) const {
    const std::size_t count = design.knobs.size();
    std::vector<double> row{1};
    row.reserve((count + 1) * (count + 2) / 2);
    for (const auto& [name, value] : design.knobs) {
      const auto [mean, square] = moments_.at(name);
      row.push_back((logarithm(value) - mean) / std::sqrt(std::max(square - mean * mean, 0.01)));
    }
    for (std::size_t i = 1; i <= count; ++i) {
      for (std::size_t j = i; j <= count; ++j) row.push_back(kRidgeProductScale * row[i] * row[j]);
    }
    return row;
  }

  double offset_;
  /// Each knob's mean logarithm and mean squared logarithm.
  std::map<std::string, std::pair<double, double>> moments_;
  std::vector<double> weights_;
};

/// Our median error, ridge regression's, and how often our range holds the truth. Each list has a
/// value per design, seed or benchmark, and is empty where the truth is always zero.
using Score = std::array<std::vector<double>, 3>;
using Scores = std::array<Score, kScored.size()>;

double median_of(std::vector<double> values) {
  std::ranges::sort(values);
  return (values[values.size() / 2] + values[(values.size() - 1) / 2]) / 2;
}

double mean_of(const std::vector<double>& values) {
  return std::accumulate(values.begin(), values.end(), 0.0) / static_cast<double>(values.size());
}

/// Adds the median errors of `parts`, and its mean share in range, to `whole`.
void add_summary(Scores& whole, const Scores& parts) {
  for (std::size_t i = 0; i < parts.size(); ++i) {
    const auto& [ours, ridge, in_range] = parts.at(i);
    if (ours.empty()) continue;
    whole.at(i)[0].push_back(median_of(ours));
    whole.at(i)[1].push_back(median_of(ridge));
    whole.at(i)[2].push_back(mean_of(in_range));
  }
}

Scores score_designs(Designs designs, int seed) {
  // std::shuffle differs between standard libraries.
  std::mt19937 random(seed);
  for (std::size_t i = 0; i < kTrainingDesigns; ++i) {
    std::swap(designs[i], designs[i + random() % (designs.size() - i)]);
  }
  const Designs training(designs.begin(), designs.begin() + kTrainingDesigns);
  const FpgaCorrection correction(training, {});
  std::vector<Ridge> ridges;
  ridges.reserve(kScored.size());
  for (const FpgaFigure& figure : kScored) ridges.emplace_back(training, figure);

  Scores scores;
  for (std::size_t row = kTrainingDesigns; row < designs.size(); ++row) {
    const DesignRecord unseen{.knobs = designs[row].knobs, .quick = designs[row].quick};
    const auto [value, low, high] = correction.predict(unseen);
    for (std::size_t i = 0; i < kScored.size(); ++i) {
      const auto member = kScored.at(i).member;
      const double truth = *(designs[row].actual.*member);
      if (truth == 0) continue;  // It has no relative error.
      auto& [ours, ridge, in_range] = scores.at(i);
      ours.push_back(std::abs(*(value.*member) / truth - 1));
      ridge.push_back(std::abs(ridges[i].predict(unseen) / truth - 1));
      in_range.push_back(*(low.*member) <= truth && truth <= *(high.*member) ? 1 : 0);
    }
  }
  return scores;
}

void print_means(const std::string& name, const Scores& seeds) {
  fmt::print("{:<12}", name);
  for (const auto& [ours, ridge, in_range] : seeds) {
    if (ours.empty()) {
      fmt::print("{:>19}", "-");
    } else {
      fmt::print("{:9.1f}{:6.1f}{:4.0f}", 100 * mean_of(ours), 100 * mean_of(ridge),
                 100 * mean_of(in_range));
    }
  }
  fmt::print("\n");
}

void run_benchmark(const std::filesystem::path& folder) {
  std::vector<std::filesystem::path> files;
  for (const auto& entry : std::filesystem::directory_iterator(folder)) {
    if (entry.path().extension() == ".csv") files.push_back(entry.path());
  }
  if (files.empty()) throw InputError("{} has no .csv file", folder.string());
  std::ranges::sort(files);

  fmt::print(
      "Trained on {} designs, mean of {} seeds. In percent: our median error, ridge\n"
      "regression's, and how often our range holds the truth.\n\n{:<12}",
      kTrainingDesigns, kSeeds, "");
  for (const FpgaFigure& figure : kScored) fmt::print("{:>19}", figure.name);
  fmt::print("\n");
  std::vector<Scores> benchmarks_by_seed(kSeeds);
  for (const auto& file : files) {
    const Designs designs = read_designs(file);
    Scores seeds;
    for (int seed = 0; seed < kSeeds; ++seed) {
      const Scores scores = score_designs(designs, seed);
      add_summary(seeds, scores);
      add_summary(benchmarks_by_seed[seed], scores);
    }
    print_means(file.stem().string(), seeds);
  }
  Scores overall;
  for (const Scores& benchmarks : benchmarks_by_seed) add_summary(overall, benchmarks);
  print_means("overall", overall);
}

}  // namespace
}  // namespace cltune

int main(int argc, char** argv) {
  try {
    if (argc != 2) throw cltune::InputError("usage: bench_fpga_correction SPECTOR_FOLDER");
    cltune::run_benchmark(argv[1]);
    return 0;
  } catch (const std::exception& error) {
    fmt::print(stderr, "error: {}\n", error.what());
    return 1;
  }
}

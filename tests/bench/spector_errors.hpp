// The untrained FPGA model against Spector's compiled designs.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <filesystem>
#include <string>
#include <vector>

#include "tests/bench/spector_counts.hpp"
#include "tuner/estimate/fpga_model.hpp"
#include "tuner/support/error.hpp"
#include "tuner/support/files.hpp"
#include "tuner/support/text.hpp"

namespace cltune::spector {

struct Benchmark {
  const char* name;
  Hardware (*count)(const Row&);
  /// The unit of its "time" column, as its host program measures it.
  double time_unit_ms;
};

inline constexpr std::array<Benchmark, 3> kBenchmarks{
    {{"sobel", sobel, 1}, {"fir", fir, 1000}, {"mm", matrix_multiply, 1}}};

struct FigureError {
  FpgaFigure figure;
  std::size_t designs = 0;
  /// Of |model - truth| / truth.
  double median_error = 0;
  /// Four designs in five are within this factor of the truth, either way.
  double factor = 0;
  /// The median of model / truth, and the factor once that is divided out.
  double bias = 0;
  double unbiased_factor = 0;
};

inline std::vector<Row> read_rows(const std::filesystem::path& path) {
  const std::vector<std::string> lines = split(trim(read_file(path)), '\n');
  if (lines.size() < 2) throw InputError("{} has no designs", path.string());
  const std::vector<std::string> columns = split(lines.front(), ',');
  std::vector<Row> rows(lines.size() - 1);
  for (std::size_t line = 1; line < lines.size(); ++line) {
    const std::vector<std::string> cells = split(lines[line], ',');
    for (std::size_t column = 0; column < std::min(columns.size(), cells.size()); ++column) {
      if (const auto value = parse_real(cells[column])) rows[line - 1][columns[column]] = *value;
    }
  }
  return rows;
}

template <typename Measure>
double quantile_of(std::vector<double> values, double share, const Measure& measure) {
  std::ranges::transform(values, values.begin(), measure);
  std::ranges::sort(values);
  return values.at(static_cast<std::size_t>(share * static_cast<double>(values.size())));
}

inline FigureError summarise(const FpgaFigure& figure, const std::vector<double>& ratios) {
  const auto factor_about = [&](double centre) {
    return quantile_of(ratios, 0.8,
                       [&](double ratio) { return std::max(ratio / centre, centre / ratio); });
  };
  const double bias = quantile_of(ratios, 0.5, std::identity());
  const double error = quantile_of(ratios, 0.5, [](double ratio) { return std::abs(ratio - 1); });
  return {figure, ratios.size(), error, factor_about(1), bias, factor_about(bias)};
}

/// For every figure but the registers, which the data lacks.
inline std::vector<FigureError> errors_of(const Benchmark& benchmark,
                                          const std::filesystem::path& folder) {
  const Board board = load_board("stratix5");
  const std::vector<Row> rows = read_rows(folder / (std::string(benchmark.name) + ".csv"));
  std::vector<FigureError> errors;
  for (const FpgaFigure& figure : kFpgaFigures) {
    if (figure.name == "registers") continue;
    std::vector<double> ratios;
    ratios.reserve(rows.size());
    for (const Row& row : rows) {
      const double model = (model_design(benchmark.count(row), board).*figure.member).value_or(0);
      // No DSPs count as one, so that there is a ratio.
      ratios.push_back(figure.name == "time_ms"
                           ? model / (row.at("time") * benchmark.time_unit_ms)
                           : std::max(model, 1.0) /
                                 std::max(row.at(std::string(figure.name)), 1.0));
    }
    errors.push_back(summarise(figure, ratios));
  }
  return errors;
}

}  // namespace cltune::spector

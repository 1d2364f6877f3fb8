#include "tuner/cli/fpga_output.hpp"

#include <fmt/core.h>

#include <cmath>

#include "tuner/support/json.hpp"
#include "tuner/sweep/fpga_designs.hpp"

namespace cltune::cli {

std::vector<std::string> resource_headings() {
  return {">logic", ">registers", ">RAM", ">DSPs", ">MHz", "limited by"};
}

std::vector<std::string> resource_cells(const FpgaSummary& summary) {
  std::vector<std::string> cells;
  cells.reserve(resource_headings().size());
  for (const FpgaFigure& resource : kFpgaResources) {
    cells.push_back(fmt::format("{:.0f}%", 100 * summary.shares.at(std::string(resource.name))));
  }
  cells.push_back(fmt::format("{:.0f}", summary.figures.at("fmax_mhz")));
  cells.push_back(resource_words(summary.limited_by));
  return cells;
}

}  // namespace cltune::cli

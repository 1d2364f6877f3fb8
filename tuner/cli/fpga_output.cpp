#include "tuner/cli/fpga_output.hpp"

#include <fmt/core.h>

#include <cmath>

#include "tuner/support/json.hpp"
#include "tuner/sweep/fpga_designs.hpp"

namespace cltune::cli {
namespace {

Json figure_json(const std::string& name, double value) {
  return name == "fmax_mhz" ? Json(std::round(100 * value) / 100) : Json(std::llround(value));
}

}  // namespace

Json resources_json(const FpgaSummary& summary) {
  Json json;
  Json ranges = Json::object();
  for (const FpgaFigure& figure : kFpgaFigures) {
    const std::string name(figure.name);
    if (!summary.figures.contains(name)) continue;
    json[name] = figure_json(name, summary.figures.at(name));
    if (!summary.low.contains(name)) continue;
    ranges[name] = {figure_json(name, summary.low.at(name)),
                    figure_json(name, summary.high.at(name))};
  }
  json.update({{"source", summary.resource_source},
               {"fmax_source", summary.fmax_source},
               {"logic_unit", summary.logic_unit},
               {"shares", summary.shares},
               {"ranges", ranges},
               {"limited_by", summary.limited_by}});
  return json;
}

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

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "reports/report_svg.hpp"
#include "reports/report_template.hpp"
#include "reports/report_words.hpp"
#include "tuner/support/json.hpp"

namespace cltune::reporting {
namespace {

/// Good configs lie close together, so it is linear and does not start at zero.
class FrontScale {
 public:
  FrontScale(const Json& points, const char* field, double from, double to) : from_(from), to_(to) {
    std::vector<double> values;
    values.reserve(points.size());
    for (const Json& point : points) values.push_back(point.at(field));
    const auto [least, most] = std::ranges::minmax(values);
    const double room = std::max({0.08 * (most - least), 0.03 * most, 1e-9});
    low_ = std::max(0.0, least - room);
    high_ = most + room;
  }

  double operator()(double value) const {
    return from_ + (value - low_) / (high_ - low_) * (to_ - from_);
  }

  [[nodiscard]] Json ticks() const {
    if (!std::isfinite(high_)) return Json::array();
    const double least_step = (high_ - low_) / 6;
    const double unit = std::pow(10.0, std::floor(std::log10(least_step)));
    const double step = unit * (least_step <= 2 * unit ? 2 : least_step <= 5 * unit ? 5 : 10);
    Json marks = Json::array();
    for (auto count = std::llround(std::ceil(low_ / step));
         static_cast<double>(count) * step <= high_; ++count) {
      const double value = static_cast<double>(count) * step;
      marks.push_back({{"at", (*this)(value)}, {"label", fmt::format("{:.6g}", value)}});
    }
    return marks;
  }

 private:
  double from_;
  double to_;
  double low_ = 0;
  double high_ = 0;
};

const Json* result_with_longest_front(const Json& document, const Json& comparison) {
  const Json* chosen = nullptr;
  std::ptrdiff_t longest = 0;
  for (const Json& row : comparison.at("rows")) {
    for (const Json& id : row.at("results")) {
      const Json& result = document.at("results").at(id.get<std::size_t>());
      const std::ptrdiff_t length =
          std::ranges::count_if(result.at("energy_points"),
                                [](const Json& point) { return point.at("on_front") == true; });
      if (length <= longest) continue;
      longest = length;
      chosen = &result;
    }
  }
  return chosen;
}

}  // namespace

std::string energy_front_svg(const Json& document, const Json& comparison) {
  const Json* result = result_with_longest_front(document, comparison);
  if (result == nullptr) return "";
  const Json& points = result->at("energy_points");
  // The plot's edges are those of the template.
  const FrontScale x_of(points, "time_ms", 64, 500);
  const FrontScale y_of(points, "energy_mj", 316, 64);
  const Json& device = document.at("devices").at(result->at("device").get<std::size_t>());
  Json chart{
      {"width", 760},
      {"height", 368},
      {"title",
       shortened(fmt::format("Energy against time at {} on {}", result->at("x").get<std::string>(),
                             device.at("label").get<std::string>()),
                 80)},
      {"subtitle",
       "mJ for one run; no other config is both faster and more frugal than one on the line"},
      {"x_ticks", x_of.ticks()},
      {"y_ticks", y_of.ticks()},
      {"front", Json::array()},
      {"others", Json::array()}};
  // They come with the most frugal first, which along the front is the slowest first.
  for (const Json& point : points) {
    chart[point.at("on_front") == true ? "front" : "others"].push_back(
        {{"x", x_of(point.at("time_ms"))}, {"y", y_of(point.at("energy_mj"))}});
  }
  chart["start"] = chart.at("front").front();
  return fill_template("front.svg", chart);
}

}  // namespace cltune::reporting

#include "reports/report_svg.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <functional>
#include <map>

#include "reports/report_template.hpp"
#include "reports/report_words.hpp"
#include "tuner/support/json.hpp"
#include "tuner/support/text.hpp"

namespace cltune::reporting {
namespace {

constexpr double kChartWidth = 760;
constexpr double kChartTop = 64;
/// One for each colour of the frame's template, so that colour is never the only sign.
constexpr auto kMarkers = std::to_array<std::string_view>(
    {"M-4.5 0a4.5 4.5 0 1 0 9 0a4.5 4.5 0 1 0-9 0z", "M-4-4h8v8h-8z", "M0-5.5l5 9h-10z",
     "M0-5.5l5.5 5.5-5.5 5.5-5.5-5.5z", "M0 5.5l5-9h-10z", "M5.5 0l-9 5v-10z", "M-5.5 0l9 5v-10z"});

/// Maps values to pixels, logarithmically.
class LogScale {
 public:
  LogScale(double least, double most, double from, double to) : from_(from), to_(to) {
    const double margin = std::max(0.06 * (std::log10(most) - std::log10(least)), 0.03);
    low_ = std::log10(least) - margin;
    high_ = std::log10(most) + margin;
  }

  double operator()(double value) const {
    return from_ + (std::log10(value) - low_) / (high_ - low_) * (to_ - from_);
  }

  /// The finest round values that are not crowded.
  [[nodiscard]] Json ticks() const {
    constexpr double kLeastGap = 30;
    std::vector<double> steps;
    if (high_ - low_ < 0.5) {
      steps = {1, 1.1, 1.2, 1.3, 1.5, 1.7, 2, 2.5, 3, 3.5, 4, 4.5, 5, 6, 7, 8, 9};
    } else if (high_ - low_ < 1.2) {
      steps = {1, 1.5, 2, 3, 5, 7};
    } else {
      steps = high_ - low_ < 3 ? std::vector<double>{1, 2, 5} : std::vector<double>{1};
    }
    Json marks = Json::array();
    double last = -kLeastGap;
    for (int power = static_cast<int>(std::floor(low_)); power <= high_; ++power) {
      for (const double step : steps) {
        const double value = step * std::pow(10.0, power);
        const bool is_inside = std::log10(value) >= low_ && std::log10(value) <= high_;
        if (!is_inside || std::abs((*this)(value)-last) < kLeastGap * 0.7) continue;
        last = (*this)(value);
        marks.push_back({{"at", last}, {"label", fmt::format("{:.6g}", value)}});
      }
    }
    return marks;
  }

 private:
  double from_;
  double to_;
  double low_ = 0;
  double high_ = 0;
};

struct Point {
  std::size_t row = 0;
  double value = 0;
  double low = 0;
  double high = 0;
  bool is_measured = true;
};

bool is_drawable(double value) {
  return value > 0 && std::isfinite(value);
}

using PointOf = std::function<std::optional<Point>(const Json& result)>;
/// By device.
using Series = std::vector<std::pair<std::size_t, std::vector<Point>>>;

/// The highest first, as the eye finds them.
Series series_of(const Json& document, const Json& comparison, const PointOf& point_of) {
  std::map<std::size_t, std::vector<Point>> by_device;
  const Json& rows = comparison.at("rows");
  for (std::size_t row = 0; row < rows.size(); ++row) {
    for (const Json& id : rows[row].at("results")) {
      const Json& result = document.at("results").at(id.get<std::size_t>());
      std::optional<Point> point = point_of(result);
      if (!point || !is_drawable(point->value)) continue;
      point->row = row;
      if (!is_drawable(point->low)) point->low = point->value;
      if (!is_drawable(point->high)) point->high = point->value;
      by_device[result.at("device").get<std::size_t>()].push_back(*point);
    }
  }
  Series series(by_device.begin(), by_device.end());
  std::ranges::stable_sort(series, std::greater(), [](const auto& one) {
    return std::ranges::max(one.second, {}, &Point::value).value;
  });
  return series;
}

Json drawn_series(const std::vector<Point>& points, const std::function<double(std::size_t)>& x_of,
                  const LogScale& y_of) {
  Json drawn{{"points", Json::array()}, {"segments", Json::array()}};
  for (std::size_t i = 0; i < points.size(); ++i) {
    const Point& point = points[i];
    drawn["points"].push_back({{"x", x_of(point.row)},
                               {"y", y_of(point.value)},
                               {"low", y_of(point.low)},
                               {"high", y_of(point.high)},
                               {"is_modelled", !point.is_measured}});
    if (i == 0) continue;
    const Point& before = points[i - 1];
    drawn["segments"].push_back({{"x1", x_of(before.row)},
                                 {"y1", y_of(before.value)},
                                 {"x2", x_of(point.row)},
                                 {"y2", y_of(point.value)},
                                 {"is_modelled", !point.is_measured || !before.is_measured}});
  }
  drawn["is_modelled"] = !std::ranges::all_of(points, &Point::is_measured);
  return drawn;
}

std::string lines_svg(const Json& document, const Json& comparison, const std::string& title,
                      std::string subtitle, const PointOf& point_of) {
  constexpr double kLeft = 64;
  constexpr double kRight = 500;
  constexpr double kBottom = 316;
  constexpr std::size_t kLettersAcross = 56;
  Series series = series_of(document, comparison, point_of);
  if (series.empty()) return "";
  if (series.size() > kMarkers.size()) {
    subtitle += fmt::format("; the {} highest of {} devices", kMarkers.size(), series.size());
    series.resize(kMarkers.size());
  }
  std::vector<double> bounds;
  for (const auto& [device, points] : series) {
    for (const Point& point : points) bounds.insert(bounds.end(), {point.low, point.high});
  }
  const LogScale y_of(std::ranges::min(bounds), std::ranges::max(bounds), kBottom, kChartTop);
  const Json& rows = comparison.at("rows");
  const double step = (kRight - kLeft) / static_cast<double>(rows.size());
  const auto x_of = [&](std::size_t row) {
    return kLeft + step * (static_cast<double>(row) + 0.5);
  };

  Json chart{{"width", kChartWidth},          {"height", kBottom + 52},
             {"title", shortened(title, 80)}, {"subtitle", subtitle},
             {"axis", comparison.at("axis")}, {"y_ticks", y_of.ticks()}};
  std::size_t widest = 0;
  for (const Json& row : rows) widest = std::max(widest, row.at("x").get<std::string>().size());
  const std::size_t stride = 1 + rows.size() * (widest + 1) / kLettersAcross;
  for (std::size_t row = 0; row < rows.size(); row += stride) {
    chart["x_ticks"].push_back({{"at", x_of(row)}, {"label", rows[row].at("x")}});
  }
  const Json& devices = document.at("devices");
  for (std::size_t i = 0; i < series.size(); ++i) {
    const auto& [device, points] = series[i];
    // Side by side, so that overlapping intervals can be told apart.
    const double shift = std::min(4.0, step / 16) *
                         (static_cast<double>(i) - static_cast<double>(series.size() - 1) / 2);
    Json drawn = drawn_series(
        points, [&](std::size_t row) { return x_of(row) + shift; }, y_of);
    // A device keeps its look from chart to chart, where there are looks enough.
    const std::size_t look = devices.size() <= kMarkers.size() ? device : i;
    drawn.update({{"look", look},
                  {"marker", kMarkers.at(look)},
                  {"name", shortened(devices.at(device).at("label"), 30)},
                  {"legend_y", kChartTop + 10 + 36 * static_cast<double>(i)}});
    chart["series"].push_back(std::move(drawn));
  }
  return fill_template("lines.svg", chart);
}

std::string chart_title(const std::string& what, const Json& comparison) {
  return std::string(trim(what + " of " + comparison.at("problem").get<std::string>() + " " +
                          comparison.at("label").get<std::string>()));
}

}  // namespace

std::string throughput_svg(const Json& document, const Json& comparison) {
  const std::string metric = comparison.at("metric");
  const auto point_of = [&](const Json& result) -> std::optional<Point> {
    if (result.at(metric).is_null()) return std::nullopt;
    const double rate = result.at(metric);
    const Json& interval = result.at("time_ci_ms");
    const auto rate_at = [&](std::size_t end) {
      return interval.is_null()
                 ? rate
                 : rate * result.at("time_ms").get<double>() / interval.at(end).get<double>();
    };
    return Point{0, rate, rate_at(1), rate_at(0), result.at("source") == "measured"};
  };
  return lines_svg(document, comparison, chart_title("Throughput", comparison),
                   fmt::format("{}, log scale; bars are 95% intervals or a model's error range",
                               metric == "gb_per_s" ? "GB/s" : "GFLOP/s"),
                   point_of);
}

std::string speed_up_svg(const Json& document, const Json& comparison) {
  const auto point_of = [](const Json& result) -> std::optional<Point> {
    if (result.at("speed_up").is_null()) return std::nullopt;
    return Point{.value = result.at("speed_up"),
                 .is_measured = result.at("source") == "measured" &&
                                result.at("baseline_source") == "measured"};
  };
  return lines_svg(document, comparison, chart_title("Speed-up", comparison),
                   "Times as fast as the device's own baseline, log scale", point_of);
}

std::string changes_svg(const Json& document) {
  constexpr std::size_t kMostBars = 24;
  constexpr double kRowHeight = 22;
  std::vector<const Json*> changes;
  for (const Json& change : document.at("changes")) {
    const bool has_changed = change.at("change") == "faster" || change.at("change") == "slower";
    if (has_changed && is_drawable(change.at("ratio"))) changes.push_back(&change);
  }
  if (changes.empty()) return "";
  const auto ratio_of = [](const Json* change) { return change->at("ratio").get<double>(); };
  std::string subtitle = "Old time over new, log scale; only changes beyond the intervals";
  std::ranges::stable_sort(changes, std::greater(), [&](const Json* change) {
    return std::abs(std::log(ratio_of(change)));
  });
  if (changes.size() > kMostBars) {
    subtitle += fmt::format("; the {} largest of {}", kMostBars, changes.size());
    changes.resize(kMostBars);
  }
  std::ranges::stable_sort(changes, {}, ratio_of);
  const LogScale x_of(std::min(ratio_of(changes.front()), 1.0),
                      std::max(ratio_of(changes.back()), 1.0), 420, 610);
  const double bottom = kChartTop + kRowHeight * static_cast<double>(changes.size());
  Json chart{{"width", kChartWidth},
             {"height", bottom + 16},
             {"title", "Changes since " + shortened(document.at("against_name"), 60)},
             {"subtitle", subtitle},
             {"unchanged_x", x_of(1)},
             {"bottom", bottom},
             {"bars", Json::array()}};
  for (const Json* change : changes) {
    const double ratio = ratio_of(change);
    const bool is_modelled = change->at("source") != "measured";
    const std::string name = fmt::format("{}: {} {}", shortened(change->at("device"), 24),
                                         change->at("problem").get<std::string>(),
                                         values_in_words(change->at("case"), false));
    Json& bars = chart["bars"];
    bars.push_back({{"y", kChartTop + kRowHeight * static_cast<double>(bars.size())},
                    {"x", std::min(x_of(1), x_of(ratio))},
                    {"length", std::max(std::abs(x_of(ratio) - x_of(1)), 1.0)},
                    {"name", shortened(name, 60)},
                    {"ratio", figure(ratio)},
                    {"change", change->at("change")},
                    {"is_modelled", is_modelled}});
  }
  return fill_template("changes.svg", chart);
}

}  // namespace cltune::reporting

#include "tuner/energy/meter_line.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "tuner/energy/meter.hpp"
#include "tuner/support/text.hpp"

namespace cltune {
namespace {

struct MeterUnit {
  std::string_view name;
  MeterLine one;
};

constexpr auto kMeterUnits = std::to_array<MeterUnit>({{"", {1, false}},
                                                       {"W", {1, false}},
                                                       {"kW", {1e3, false}},
                                                       {"mW", {1e-3, false}},
                                                       {"uW", {1e-6, false}},
                                                       {"µW", {1e-6, false}},
                                                       {"J", {1, true}},
                                                       {"kJ", {1e3, true}},
                                                       {"mJ", {1e-3, true}},
                                                       {"uJ", {1e-6, true}},
                                                       {"µJ", {1e-6, true}},
                                                       {"Wh", {3600, true}},
                                                       {"kWh", {3.6e6, true}},
                                                       {"mWh", {3.6, true}},
                                                       {"uWh", {3.6e-3, true}},
                                                       {"µWh", {3.6e-3, true}}});

/// Short, and safe for a terminal and for JSON even if the line is binary.
std::string line_excerpt(std::string_view line) {
  std::string shown(line.substr(0, 60));
  std::ranges::replace_if(
      shown, [](unsigned char byte) { return byte < ' ' || byte > '~'; }, '?');
  return shown;
}

}  // namespace

MeterLine parse_meter_line(std::string_view line) {
  line = trim(line);
  const std::size_t end = std::min(line.find_first_not_of("+-.0123456789eE"), line.size());
  // Bench instruments write "+1.25E+01".
  const std::size_t start = line.starts_with('+') ? 1 : 0;
  const std::optional<double> number = parse_real(line.substr(start, end - start));
  const auto* unit = std::ranges::find(kMeterUnits, trim(line.substr(end)), &MeterUnit::name);
  if (!number || unit == kMeterUnits.end() || !std::isfinite(*number * unit->one.value)) {
    throw MeterError("printed \"{}\"; a reading is a number and a unit such as W, mW, J, mJ or Wh",
                     line_excerpt(line));
  }
  if (*number < 0) throw MeterError("printed \"{}\", which is negative", line_excerpt(line));
  return {*number * unit->one.value, unit->one.is_energy};
}

}  // namespace cltune

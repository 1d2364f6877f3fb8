#include "tuner/cli/energy_output.hpp"

#include <algorithm>
#include <set>

#include "results/result_json.hpp"
#include "tuner/cli/console.hpp"
#include "tuner/support/text.hpp"

namespace cltune::cli {

std::vector<std::string> energy_headings() {
  return {">mJ", ">W", ">GFLOP/s/W"};
}

std::vector<std::string> energy_cells(const Result& result) {
  if (!result.energy) return {"-", "-", "-"};
  const EnergyPoint& winner = result.energy->winner;
  return {format_figure(winner.energy_mj()), format_figure(winner.power_w),
          format_figure(gflop_per_joule(result))};
}

std::string meter_in_words(const EnergySummary& energy) {
  return printable(energy.meter) +
         (energy.is_shared ? ", which may see more than this device" : "") +
         (energy.idle_w ? ", " + format_figure(energy.idle_w, " W when idle (included)") : "");
}

void print_meters(std::span<const Result> results) {
  std::set<std::string> seen;
  for (const Result& result : results) {
    if (!result.energy || !seen.insert(result.energy->meter).second) continue;
    fmt::print("  meter: {}\n", meter_in_words(*result.energy));
  }
  if (!seen.empty()) fmt::print("  mJ and W are of runs in a row, with warm caches\n\n");
}

void print_front(const EnergySummary& energy) {
  std::vector<EnergyPoint> front = pareto_front(energy.points);
  const auto is_winner = [&](const EnergyPoint& point) {
    return point.config == energy.winner.config;
  };
  if (front.size() == 1 && is_winner(front.front())) {
    fmt::print("    of {} under the meter, it is both the fastest and the most frugal\n",
               count_of(energy.points.size(), "config"));
    return;
  }
  if (front.empty()) return;
  fmt::print("    the time-energy front, of {} under the meter:\n",
             count_of(energy.points.size(), "config"));
  Table table({">run ms", ">mJ", ">W", "differs from the winner in"});
  for (EnergyPoint& point : front) {
    const bool has_won = is_winner(point);
    std::erase_if(point.config, [&](const NamedValue& value) {
      return std::ranges::count(energy.winner.config, value) > 0;
    });
    table.add_row({format_figure(point.run_ms), format_figure(point.energy_mj()),
                   format_figure(point.power_w),
                   has_won ? "(the winner)" : describe(point.config)});
  }
  table.print("      ");
}

}  // namespace cltune::cli

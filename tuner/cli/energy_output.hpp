#pragma once

#include <span>
#include <string>
#include <vector>

#include "results/records.hpp"

namespace cltune::cli {

/// The columns that a table of winners gains from a meter.
[[nodiscard]] std::vector<std::string> energy_headings();
[[nodiscard]] std::vector<std::string> energy_cells(const Result& result);

/// "NVML, 70.2 W when idle".
[[nodiscard]] std::string meter_in_words(const EnergySummary& energy);

/// A line for each meter of the results.
void print_meters(std::span<const Result> results);

/// The time-energy front, with only the parameters that differ from the winner's.
void print_front(const EnergySummary& energy);

}  // namespace cltune::cli

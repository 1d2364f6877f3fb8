#pragma once

#include <string>
#include <vector>

#include "results/records.hpp"

namespace cltune::cli {

/// Table columns for the shares, the clock and what limits a design.
[[nodiscard]] std::vector<std::string> resource_headings();
[[nodiscard]] std::vector<std::string> resource_cells(const FpgaSummary& summary);

}  // namespace cltune::cli

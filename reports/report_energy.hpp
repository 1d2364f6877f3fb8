#pragma once

#include <optional>
#include <string>
#include <vector>

#include "reports/report_verdict.hpp"

// What a report says of energy.
namespace cltune::reporting {

/// That of the device's energy winner if it has one, else of its fastest config.
[[nodiscard]] std::optional<Score> energy_score(const ReportEntry& entry);

/// A sentence that says which of those two each figure is of; empty if there is no figure.
[[nodiscard]] std::string describe_energy_winners(const std::vector<const Contender*>& contenders);

/// Adds a result's fields on energy to it.
void add_energy_fields(const ReportEntry& entry, Json& result);

/// Names the meters, what they cover, and the devices that have none.
void add_meter_caveats(const Comparison& comparison, std::vector<std::string>& caveats);

}  // namespace cltune::reporting

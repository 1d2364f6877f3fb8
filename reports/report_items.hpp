#pragma once

#include "reports/report_layout.hpp"

// The document's members that come from the winners alone.
namespace cltune::reporting {

[[nodiscard]] Json device_json(std::size_t id, const ReportEntry& newest, const std::string& label);
[[nodiscard]] Json comparison_json(const Comparison& comparison);
[[nodiscard]] Json contender_json(std::size_t comparison, const Row& row,
                                  const Contender& contender);

/// What became of each old result, and what is new: the slower first, the largest change first.
[[nodiscard]] Json changes_json(const Layout& layout, const std::vector<const ReportEntry*>& old,
                                const Labels& labels);

}  // namespace cltune::reporting

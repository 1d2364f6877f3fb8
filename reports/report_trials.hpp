#pragma once

#include "reports/report_layout.hpp"
#include "results/trial_scan.hpp"

// What a report tells from the trials behind a winner.
namespace cltune::reporting {

/// The failed trials by cause. Reads the messages of up to `most_read`, and gives no cause for the
/// rest, or for those that a sample of the trials lacks.
[[nodiscard]] Json failures_of(const ReportEntry& entry, const TrialScan& scan,
                               std::size_t most_read);

/// A result's "detail"; null if no trial has a time. Reads the configs of up to `most_read`.
[[nodiscard]] Json detail_of(const ReportEntry& entry, const TrialScan& scan,
                             std::size_t most_read);

/// Appends how the other winners of the row did on the host.
void add_portability(std::size_t comparison, const Row& row, const Contender& host,
                     const TrialScan& scan, Json& portability);

}  // namespace cltune::reporting

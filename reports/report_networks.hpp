#pragma once

#include "reports/report_layout.hpp"

namespace cltune::reporting {

/// Fills in the document's "networks", and adds the devices that only they have. `devices` are the
/// entries of those that it has. Beyond `most_bytes`, networks are left out, with a note.
void add_networks(const ReportInput& input, const Labels& labels,
                  std::vector<const ReportEntry*> devices, std::size_t most_bytes, Json& document);

/// One of the document's networks as text in rows and cells, for the page and for Markdown.
[[nodiscard]] Json network_view(const Json& document, const Json& network);

}  // namespace cltune::reporting

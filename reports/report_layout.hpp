#pragma once

#include <string>
#include <vector>

#include "reports/report.hpp"

// Sorts winners into devices and into comparisons of like cases.
namespace cltune::reporting {

struct Contender {
  const ReportEntry* entry = nullptr;
  std::size_t id = 0;
  std::size_t device = 0;
  std::string label;
  /// A transfer's time has no interval of its own. This is the range of the device's times for as
  /// many bytes, over the comparison's cases.
  double least_transfer_ms = 0;
  double most_transfer_ms = 0;

  [[nodiscard]] const Result& result() const { return entry->result; }
};

/// One case.
struct Row {
  std::string x;
  /// The fastest first.
  std::vector<Contender> contenders;
};

struct Comparison {
  /// The case field in which the rows differ; empty if there is none.
  std::string axis;
  NamedValues fixed;
  std::string label;
  std::vector<Row> rows;

  [[nodiscard]] const ReportEntry& first() const { return *rows.front().contenders.front().entry; }
};

/// A short name that no other device has, by ReportEntry::device.
using Labels = std::map<std::string, std::string>;
[[nodiscard]] Labels label_devices(const ReportInput& input);

struct Layout {
  /// The newest result of each device.
  std::vector<const ReportEntry*> devices;
  /// The contenders' ids count up through these.
  std::vector<Comparison> comparisons;
};

[[nodiscard]] Layout lay_out_report(const std::vector<const ReportEntry*>& entries,
                                    const Labels& labels);

/// "3x3 to 7x7 and 11x11", from the rows' rising indices.
[[nodiscard]] std::string describe_rows(const Comparison& comparison,
                                        const std::vector<std::size_t>& indices);

}  // namespace cltune::reporting

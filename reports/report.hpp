#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "results/network_result.hpp"
#include "results/store.hpp"
#include "tuner/support/json_fwd.hpp"

// The document that every form of a report shows. See docs/reports.md.
namespace cltune {

/// What a result was tuned on, beyond its case.
struct ReportedProblem {
  std::string description;
  /// Differs between versions of the kernel; empty if the kernel is not stored.
  std::string version;
  /// The user's own data and limit on the error, in words; empty if there are none.
  std::string conditions;
  /// Differs wherever those do.
  std::string conditions_key;
};

/// A winner with a time above zero.
struct ReportEntry {
  Result result;
  /// Where its trials are.
  const Store* store = nullptr;
  /// Equal for the results of one device.
  std::string device;
  ReportedProblem problem;
  /// What the board's description says, for a device whose bandwidth is not measured.
  std::optional<double> board_gb_per_s;
  /// The same study's winner for energy, if it is current.
  std::optional<Result> energy_winner;

  /// Equal for entries that answer the same question.
  [[nodiscard]] std::string question() const;
};

/// A network's latest run on one device.
struct ReportedNetwork {
  NetworkResult result;
  /// Stands for the device, and has no winner.
  ReportEntry host;
  std::optional<double> old_latency_ms;
};

struct ReportInput {
  std::string version;
  std::vector<std::string> databases;
  std::vector<std::string> notes;
  /// One for each device and question.
  std::vector<ReportEntry> entries;
  std::optional<std::string> against_name;
  std::vector<ReportEntry> old_entries;
  std::vector<ReportedNetwork> networks;
};

enum class ReportExtent : std::uint8_t {
  /// Under 3.5 MB: details go first, then the cases that the fewest devices have.
  bounded,
  /// Every result, and nothing that comes from the other trials.
  all_winners,
};

[[nodiscard]] Json report_document(const ReportInput& input,
                                   ReportExtent extent = ReportExtent::bounded);

}  // namespace cltune

#pragma once

#include <map>
#include <vector>

#include "tuner/sweep/report.hpp"

namespace cltune {

/// Keeps the latest run of each network on each device, of those that a report asks for.
class NetworkChoice {
 public:
  /// The options must outlive it.
  explicit NetworkChoice(const ReportOptions& options) : options_(options) {}

  /// `is_old` marks the store to compare against. The store must outlive the report.
  void add(const Store& store, bool is_old);

  [[nodiscard]] std::vector<ReportedNetwork> take() const;

  /// Drops the results that the report shows as layers, since a network has dozens.
  [[nodiscard]] std::vector<Result> without_layers(std::vector<Result> results) const;

 private:
  /// A network's key, and a device.
  using Place = std::pair<std::string, std::string>;

  [[nodiscard]] bool is_wanted(const NetworkResult& network) const;

  const ReportOptions& options_;
  std::map<Place, ReportedNetwork> now_;
  std::map<Place, double> old_latencies_ms_;
};

}  // namespace cltune

#pragma once

#include <optional>
#include <string>
#include <vector>

#include "reports/report_layout.hpp"

namespace cltune::reporting {

enum class Measure : std::uint8_t { kernel, with_transfers, energy, measured_only };

/// A contender's time or energy.
struct Score {
  const Contender* contender = nullptr;
  double value = 0;
  double low = 0;
  double high = 0;
  Source source = Source::measured;

  /// The device's label, marked if the figure is not measured.
  [[nodiscard]] std::string name() const;
};

/// Who wins one case.
struct Verdict {
  Measure measure = Measure::kernel;
  /// Those whose interval lies wholly above no other, the best first. Several are a tie.
  std::vector<Score> leaders;
  /// The best of the others.
  std::optional<Score> runner_up;
  /// The labels of the devices that lack the figure.
  std::vector<std::string> unknown;

  [[nodiscard]] bool is_contested() const { return leaders.size() > 1 || runner_up; }
  [[nodiscard]] std::optional<double> factor() const;
  /// The weakest among the leaders and the runner-up.
  [[nodiscard]] Source source() const;
  [[nodiscard]] std::vector<std::size_t> leading_devices() const;
  /// "A", "A and B (modelled)".
  [[nodiscard]] std::string leader_names() const;
  [[nodiscard]] std::string text() const;
};

/// The time with its interval, which is a point if the result is unconfirmed.
[[nodiscard]] Score time_score(const Result& result);

/// Empty if no contender has the figure.
[[nodiscard]] std::optional<Verdict> judge(const Row& row, Measure measure);

/// Null for no verdict.
[[nodiscard]] Json verdict_json(const std::optional<Verdict>& verdict);

}  // namespace cltune::reporting

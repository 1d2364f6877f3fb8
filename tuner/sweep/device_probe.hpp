#pragma once

#include <functional>
#include <map>

#include "tuner/estimate/estimator.hpp"
#include "tuner/measure/job_runner.hpp"
#include "tuner/sweep/pacer.hpp"

namespace cltune {

/// Measures what a device can do, when that is first needed, and keeps it in the store.
/// Probing replaces what the runner has loaded.
class DeviceProbe {
 public:
  DeviceProbe(Target target, JobRunner& runner, Store& store, Pacer& pacer, bool fresh);

  /// The reported limits, with each that `most` exceeds replaced by what launches confirm.
  [[nodiscard]] Limits confirm_limits(const Needs& most);

  [[nodiscard]] Rates rates(const Work& work);

 private:
  using Measurement = std::function<std::optional<double>()>;
  [[nodiscard]] std::optional<double> fact(const std::string& name, const Measurement& measure);
  [[nodiscard]] std::int64_t largest_that_runs(const std::string& probe, std::int64_t reported);
  [[nodiscard]] std::optional<double> fastest_rate(const std::string& probe,
                                                   const Setting& setting);

  Target target_;
  JobRunner& runner_;
  Store& store_;
  Pacer& pacer_;
  bool fresh_;
  std::map<std::string, std::optional<double>> known_;
};

/// The limits that earlier sweeps confirmed, else the reported ones.
[[nodiscard]] Limits known_limits(const Target& target, const Store& store);

[[nodiscard]] Rates known_rates(const Target& target, const Work& work, const Store& store);

/// The least time that the rates allow for the work.
[[nodiscard]] std::optional<double> limit_ms(const Work& work, const Rates& rates);

}  // namespace cltune

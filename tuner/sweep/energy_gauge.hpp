#pragma once

#include "tuner/measure/job_evaluator.hpp"
#include "tuner/sweep/notebook.hpp"
#include "tuner/sweep/pacer.hpp"

namespace cltune {

/// A device's meter as a sweep sees it. Workers read the meter; what they read becomes observations
/// of trials, under the meter's name, so that two meters' figures are never compared.
class EnergyGauge {
 public:
  /// Throws InputError if the user's command does not work.
  EnergyGauge(const Device& device, const SweepOptions& options);

  [[nodiscard]] bool has_meter() const { return why_not_.empty(); }
  [[nodiscard]] bool is_shared() const { return is_shared_; }
  /// If the options need a meter and there is none: why, and what to do.
  [[nodiscard]] std::optional<std::string> refusal() const;
  [[nodiscard]] const std::string& stage() const { return stage_; }
  [[nodiscard]] bool has_measured(const Result& result) const;

  /// Without a meter, it asks for nothing.
  [[nodiscard]] Metering request(Effort effort, std::size_t rounds) const;
  /// What suits a winner, in the time that the case has.
  [[nodiscard]] Metering request_for_winner(const Pacer& pacer) const;

  /// The observations of each candidate. A meter that failed is given up with a note, and there are
  /// none; if the objective needs it, this throws DeviceFailure.
  [[nodiscard]] std::vector<std::vector<Observation>> observe(const MeterReadings& readings,
                                                              Pacer& pacer);
  /// Adds to the configs' trials. If one of them failed, records that instead and returns false.
  bool measure(const std::vector<Config>& configs, const Metering& metering,
               JobEvaluator& evaluator, Notebook& notebook, Pacer& pacer);

  [[nodiscard]] std::optional<EnergyPoint> point_of(const Trial& trial) const;
  [[nodiscard]] std::optional<double> idle_w_of(const Trial& trial) const;
  /// Empty unless this meter has measured the winner.
  [[nodiscard]] std::optional<EnergySummary> summarise(const Trial& winner,
                                                       const std::map<Config, Trial>& trials) const;

 private:
  std::string device_name_;
  MeterChoice choice_;
  Objective objective_;
  std::string why_not_;
  std::string name_;
  bool is_shared_ = false;
  std::string stage_;
  /// Measured once in a sweep.
  std::optional<double> idle_w_;
};

}  // namespace cltune

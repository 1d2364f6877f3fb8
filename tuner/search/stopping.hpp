#pragma once

#include <cstddef>
#include <optional>
#include <vector>

namespace cltune {

/// Says when more trials are unlikely to pay: once the best time has stood for long enough. That is
/// sooner if the priors foretold the outcomes, since they have then done the exploring.
class StoppingRule {
 public:
  /// `prior_speed` is what the priors expected, from 0 to 1, if there are any.
  void record(std::optional<double> time, std::optional<double> prior_speed);
  [[nodiscard]] bool is_met() const;

 private:
  struct Foretold {
    double expected = 0;
    double speed = 0;
  };

  [[nodiscard]] bool priors_proved_good() const;

  std::size_t trials_ = 0;
  /// The last time that was a real gain on the one before, and the count of trials then.
  std::optional<double> mark_;
  std::size_t trials_at_mark_ = 0;
  std::vector<Foretold> foretold_;
};

}  // namespace cltune

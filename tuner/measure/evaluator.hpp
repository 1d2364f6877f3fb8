#pragma once

#include <chrono>
#include <cstddef>
#include <vector>

#include "tuner/space/config.hpp"
#include "tuner/space/trial.hpp"

namespace cltune {

struct Evaluation {
  Config config;
  Outcome outcome;
};

/// Turns configs of one space into outcomes, several at a time.
class Evaluator {
 public:
  virtual ~Evaluator() = default;

  /// How many more configs it could start on now.
  [[nodiscard]] virtual std::size_t free_slots() const = 0;
  /// How many have been submitted and not yet returned.
  [[nodiscard]] virtual std::size_t pending() const = 0;

  virtual void submit(const Config& config) = 0;

  /// What has finished, in any order. Waits about `patience` for the first.
  [[nodiscard]] virtual std::vector<Evaluation> poll(std::chrono::milliseconds patience) = 0;

  /// Drops everything that is pending.
  virtual void cancel() = 0;
};

}  // namespace cltune

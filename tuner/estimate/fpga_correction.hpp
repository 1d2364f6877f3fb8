#pragma once

#include <map>
#include <memory>
#include <string>
#include <vector>

#include "tuner/estimate/fpga_figures.hpp"

namespace cltune {

/// One design, with whatever is known of it. Any figure may be missing.
struct DesignRecord {
  /// Its parameters and build-time case values; a name such as STAGING=local is a knob of its own,
  /// 1 where it holds. An absent knob is 0. Empty for a design of another problem.
  std::map<std::string, double> knobs;
  /// From the untrained model.
  FpgaFigures modelled;
  /// From the compiler's quick estimate.
  FpgaFigures quick;
  /// From a full compile, and the time from a board.
  FpgaFigures actual;
};

/// The truth is between `low` and `high` about four times in five.
struct FpgaPrediction {
  FpgaFigures value;
  FpgaFigures low;
  FpgaFigures high;
};

/// Learns, from the designs of one board that a compiler or the board has seen, how the truth
/// differs from the model and from the quick estimate.
class FpgaCorrection {
 public:
  /// `untrained_error` holds the model's error factors, which apply while nothing is known.
  FpgaCorrection(const std::vector<DesignRecord>& known, const FpgaFigures& untrained_error);

  /// Ignores `design.actual`. A figure is missing only if there is nothing to predict it from.
  [[nodiscard]] FpgaPrediction predict(const DesignRecord& design) const;

 private:
  struct Models;
  std::shared_ptr<const Models> models_;
};

}  // namespace cltune

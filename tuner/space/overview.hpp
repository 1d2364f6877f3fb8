#pragma once

#include <vector>

#include "tuner/space/config.hpp"
#include "tuner/space/problem.hpp"

namespace cltune {

/// A parameter's values in the default cases on a typical CPU, GPU and FPGA, all together.
struct ParameterOverview {
  Axis axis;
  /// Whether its values depend on the device or the case.
  bool varies = false;
};

[[nodiscard]] std::vector<ParameterOverview> overview_of_parameters(const Problem& problem);

}  // namespace cltune

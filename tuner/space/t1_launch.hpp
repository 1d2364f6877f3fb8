#pragma once

#include <map>
#include <string>

#include "tuner/space/t1_space.hpp"

namespace cltune::t1 {

struct Geometry {
  /// A problem file's launch, with its `global` and `local`.
  JsonNode launch;
  /// The formulas of the macros that Kernel Tuner adds, if the file is written for it.
  std::map<std::string, std::string> macros;
};

/// From the kernel's LocalSize, and its GlobalSize or its ProblemSize and GridDiv. Throws
/// InputError.
[[nodiscard]] Geometry translate_geometry(const JsonNode& kernel, const SpaceReader& space,
                                          Findings& findings);

}  // namespace cltune::t1

#pragma once

#include <string>
#include <vector>

#include "tuner/runtime/runtime.hpp"

namespace cl {
class Kernel;  // NOLINT(readability-identifier-naming)
}  // namespace cl

// What holds a desktop's driver to an imposed profile. None of it affects a target that has none.

namespace cltune {

/// The program as the profile's compiler would see it: with its macros, and failing to build where
/// it uses a type that the profile lacks.
[[nodiscard]] Program within_profile(const Program& program, const Target& target);

/// The log of such a build, led by the cause if the profile is that.
[[nodiscard]] std::string explain_profile_failure(const std::string& log);

/// Throws Error if the launch, whose arguments are set, needs more than the profile has.
void check_against_profile(const cl::Kernel& kernel, const Launch& launch,
                           const std::vector<DeviceBuffer>& buffers, const Target& target);

}  // namespace cltune

#pragma once

#include <string>
#include <vector>

#include "tuner/space/plan.hpp"
#include "tuner/space/target.hpp"

namespace cltune {

/// What --profile takes, as in "embedded:local=8K", in the one spelling that targets store. Empty
/// text stays empty. Throws InputError.
[[nodiscard]] std::string canonical_profile(const std::string& text);

/// The target within a profile's limits, under a name that says so. A profile only takes away: what
/// the device lacks stays absent. Empty text changes nothing. Throws InputError.
[[nodiscard]] Target with_profile(Target target, const std::string& text);

/// For people: that an embedded target is one, and what it lacks.
[[nodiscard]] std::string describe_profile(const Target& target);

/// Widens tolerances and thins out data as far as an embedded target's arithmetic needs.
void allow_for_profile(const Target& target, std::vector<BufferPlan>& buffers);

}  // namespace cltune

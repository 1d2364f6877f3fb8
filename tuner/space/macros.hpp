#pragma once

#include <string>

#include "tuner/space/space.hpp"

namespace cltune {

/// The `#define` lines through which a kernel sees its case and, if `with_config`, its config.
/// A name such as `local` also defines NAME_IS_LOCAL, since `#if` cannot compare names.
[[nodiscard]] std::string macros_of(const Problem& problem, const Slots& slots, bool with_config);

}  // namespace cltune

// cltune's C++ API: define a problem, sweep it, and look up the winners. See docs/api.md.
#pragma once

#include <cltune/v1.hpp>

namespace cltune {

using namespace v1;

}  // namespace cltune

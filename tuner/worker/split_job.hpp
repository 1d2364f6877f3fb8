#pragma once

#include "tuner/worker/tuner_link.hpp"

namespace cltune {

/// Opens the devices that a WorkerBench's first message names, and serves it from then on.
[[noreturn]] void serve_split(const Json& opening, TunerLink& link);

}  // namespace cltune

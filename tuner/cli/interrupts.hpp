#pragma once

#include <atomic>

namespace cltune::cli {

/// Gives a flag that the first Ctrl-C or SIGTERM sets. A second ends the process at once.
const std::atomic<bool>* catch_interrupts();

}  // namespace cltune::cli

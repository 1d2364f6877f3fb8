#include "tuner/cli/interrupts.hpp"

#include <csignal>

namespace cltune::cli {

const std::atomic<bool>* catch_interrupts() {
  static std::atomic<bool> interrupted;
  struct sigaction action {};
  action.sa_handler = [](int) { interrupted = true; };
  action.sa_flags = SA_RESETHAND | SA_RESTART;
  ::sigaction(SIGINT, &action, nullptr);
  ::sigaction(SIGTERM, &action, nullptr);
  return &interrupted;
}

}  // namespace cltune::cli

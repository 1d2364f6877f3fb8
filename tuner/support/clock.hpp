#pragma once

#include <chrono>

namespace cltune {

[[nodiscard]] inline double seconds_since(std::chrono::steady_clock::time_point start) {
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

template <typename Action>
[[nodiscard]] double milliseconds_of(const Action& action) {
  const auto start = std::chrono::steady_clock::now();
  action();
  return 1e3 * seconds_since(start);
}

}  // namespace cltune

#pragma once

#include <doctest/doctest.h>

#include <string>
#include <string_view>

#include "tuner/support/error.hpp"

namespace cltune::testing {

/// The message of the `Expected` that `action` throws; empty if it throws nothing.
template <typename Expected = InputError, typename Action>
std::string error_of(const Action& action) {
  try {
    action();
  } catch (const Expected& error) {
    return error.what();
  }
  return {};
}

inline void check_contains(const std::string& text, const std::string& part) {
  CHECK_MESSAGE(text.find(part) != std::string::npos, "\"", part, "\" is not in \"", text, "\"");
}

}  // namespace cltune::testing

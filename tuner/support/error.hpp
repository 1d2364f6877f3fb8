#pragma once

#include <fmt/core.h>

#include <stdexcept>
#include <utility>

namespace cltune {

/// The work failed. The message is for the user: what, where, and how to fix it.
class Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;

  template <typename First, typename... Rest>
  Error(fmt::format_string<First, Rest...> format, First&& first, Rest&&... rest)
      : std::runtime_error(
            fmt::format(format, std::forward<First>(first), std::forward<Rest>(rest)...)) {}
};

/// The user's arguments or files are at fault.
class InputError : public Error {
 public:
  using Error::Error;
};

}  // namespace cltune

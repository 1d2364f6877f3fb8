#pragma once

#include <array>
#include <csetjmp>
#include <cstdio>

#include "tuner/support/error.hpp"

namespace cltune::detail {

/// Turns a C library's fatal-error callback into an InputError. It jumps out of the library first,
/// because an exception cannot cross C frames on every platform.
class CodecGuard {
 public:
  explicit CodecGuard(const char* context) : context_(context) {}

  /// `step` must own nothing with a destructor, since a jump would skip it.
  template <typename Step>
  void run(const Step& step) {
    if (setjmp(landing_) != 0) throw InputError("{}: {}", context_, cause_.data());
    step();
  }

  /// For the library's callbacks, during `run`.
  [[noreturn]] void fail(const char* cause) {
    std::snprintf(cause_.data(), cause_.size(), "%s", cause);
    std::longjmp(landing_, 1);
  }

 private:
  const char* context_;
  std::array<char, 256> cause_{};
  std::jmp_buf landing_{};
};

}  // namespace cltune::detail

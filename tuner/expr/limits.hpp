#pragma once

#include <cstddef>

// Bounds on the time, memory and stack that one expression can take; see docs/expressions.md.
namespace cltune::expr {

inline constexpr std::size_t kMaxTextBytes = 16'384;
inline constexpr std::size_t kMaxTreeHeight = 200;
inline constexpr std::size_t kMaxStringBytes = 16'384;
/// Counts what nested lists and strings hold, since sharing lets a short text build a vast value.
inline constexpr std::size_t kMaxListItems = 100'000;
inline constexpr std::size_t kMaxListDepth = 16;
inline constexpr std::size_t kMaxSteps = 5'000'000;
/// An evaluation's steps beyond these count as costly.
inline constexpr std::size_t kCheapSteps = 1'000;

}  // namespace cltune::expr

#pragma once

#include <cstddef>
#include <cstdint>

namespace cltune {

/// A NaN in every floating type, so that a stray read spoils the result. Neighbouring buffers get
/// different ones, so that copying one guard zone to another shows.
[[nodiscard]] constexpr std::uint16_t poison_of(std::size_t buffer) {
  return static_cast<std::uint16_t>(0xFFF1 + buffer % 14);
}

}  // namespace cltune

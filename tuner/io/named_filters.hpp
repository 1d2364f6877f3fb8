#pragma once

#include <cstddef>
#include <optional>
#include <string_view>

#include "tuner/support/array.hpp"

namespace cltune::detail {

/// Far above what a kernel takes, so that the kernel's own limit is the one that users meet.
inline constexpr std::size_t kMaxNamedFilterSide = 999;

/// The weights of the filter of that name; nothing if there is none.
[[nodiscard]] std::optional<Array> named_filter(std::string_view name);

}  // namespace cltune::detail

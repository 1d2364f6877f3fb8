#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "tuner/support/element.hpp"

namespace cltune::draft {

struct Numbers {
  ElementType element = ElementType::fp32;
  int lanes = 1;

  /// As in OpenCL C: "float4".
  [[nodiscard]] std::string name() const;
  [[nodiscard]] std::size_t bytes() const { return size_of(element) * (lanes == 3 ? 4 : lanes); }
  bool operator==(const Numbers&) const = default;
};

struct Type {
  enum class Kind { numbers, structure, image, sampler, other };

  Kind kind = Kind::other;
  Numbers numbers;
  /// Of a structure, with arrays and inner structures written out.
  std::vector<Numbers> fields;
  int image_dimensions = 0;
  /// The open macro that names it, if one does.
  std::string macro;
  bool is_pointer = false;
  bool is_const = false;
  bool is_local = false;

  /// Of the value, or of what it points to.
  [[nodiscard]] std::size_t bytes() const;
  [[nodiscard]] bool is_integer() const;
  bool operator==(const Type&) const = default;
};

/// The type that OpenCL C gives this name.
[[nodiscard]] std::optional<Type> basic_type(std::string_view name);

/// Whether the word may stand beside a type, as `const` and `__global` do.
[[nodiscard]] bool is_qualifier(std::string_view word);

}  // namespace cltune::draft

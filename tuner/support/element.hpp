#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace cltune {

/// The type of a buffer's elements or of a scalar argument.
enum class ElementType : std::uint8_t { i8, u8, i16, u16, i32, u32, i64, u64, fp16, fp32, fp64 };

/// Takes our names ("fp16", "u32") and OpenCL C's ("half", "uint"), in any letter case.
[[nodiscard]] std::optional<ElementType> parse_element_type(std::string_view name);
[[nodiscard]] std::vector<std::string> element_type_names();

/// A scalar type, or an OpenCL C vector of it.
struct VectorType {
  ElementType element = ElementType::fp32;
  std::size_t lanes = 1;

  /// A vector of three takes the room of four.
  [[nodiscard]] std::size_t stored_lanes() const { return lanes == 3 ? 4 : lanes; }
};

/// Takes what parse_element_type() does, and "float4", "uchar16" and so on.
[[nodiscard]] std::optional<VectorType> parse_vector_type(std::string_view name);

[[nodiscard]] std::string name_of(ElementType type);
[[nodiscard]] std::string opencl_name_of(ElementType type);
[[nodiscard]] std::size_t size_of(ElementType type);
[[nodiscard]] bool is_floating(ElementType type);

[[nodiscard]] double load_element(ElementType type, const std::byte* from);

/// Rounds to nearest, ties to even. Integer types saturate, and take NaN as 0.
void store_element(ElementType type, double value, std::byte* to);

}  // namespace cltune

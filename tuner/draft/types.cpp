#include "tuner/draft/types.hpp"

#include <algorithm>

#include "tuner/draft/tokens.hpp"
#include "tuner/support/text.hpp"

namespace cltune::draft {

std::string Numbers::name() const {
  return opencl_name_of(element) + (lanes > 1 ? std::to_string(lanes) : "");
}

std::size_t Type::bytes() const {
  if (fields.empty()) return numbers.bytes();
  const auto aligned = [](std::size_t size, std::size_t to) { return (size + to - 1) / to * to; };
  std::size_t size = 0;
  std::size_t widest = 1;
  for (const Numbers& field : fields) {
    size = aligned(size, field.bytes()) + field.bytes();
    widest = std::max(widest, field.bytes());
  }
  return aligned(size, widest);
}

bool Type::is_integer() const {
  return kind == Kind::numbers && !is_pointer && !is_floating(numbers.element);
}

std::optional<Type> basic_type(std::string_view name) {
  const std::string_view stem = name.substr(0, name.find_first_of("0123456789"));
  const std::string_view lanes = name.substr(stem.size());
  if (is_one_of(stem, "char uchar short ushort int uint long ulong half float double") &&
      (lanes.empty() || is_one_of(lanes, "2 3 4 8 16"))) {
    return Type{
        .kind = Type::Kind::numbers,
        .numbers = {*parse_element_type(stem), static_cast<int>(parse_integer(lanes).value_or(1))}};
  }
  if (is_one_of(name, "size_t ptrdiff_t intptr_t uintptr_t")) return basic_type("ulong");
  if (is_one_of(name, "unsigned atomic_uint")) return basic_type("uint");
  if (is_one_of(name, "signed atomic_int")) return basic_type("int");
  if (name == "sampler_t") return Type{.kind = Type::Kind::sampler};
  if (is_one_of(name, "image1d_t image2d_t image3d_t")) {
    return Type{.kind = Type::Kind::image, .image_dimensions = name[5] - '0'};
  }
  if (is_one_of(name,
                "void bool event_t queue_t pipe image1d_array_t image1d_buffer_t "
                "image2d_array_t image2d_depth_t")) {
    return Type{};
  }
  return std::nullopt;
}

bool is_qualifier(std::string_view word) {
  if (word.starts_with("__")) word.remove_prefix(2);
  if (word.ends_with("__")) word.remove_suffix(2);
  return is_one_of(word,
                   "const volatile restrict global local constant private generic read_only "
                   "write_only read_write static inline extern register");
}

}  // namespace cltune::draft

#pragma once

#include <cstddef>
#include <vector>

#include "tuner/support/element.hpp"

namespace cltune {

/// A dense row-major array in host memory.
struct Array {
  ElementType type = ElementType::fp32;
  std::vector<std::size_t> shape;
  std::vector<std::byte> bytes;

  [[nodiscard]] static Array zeros(ElementType type, const std::vector<std::size_t>& shape) {
    std::size_t size = size_of(type);
    for (const std::size_t side : shape) size *= side;
    return {type, shape, std::vector<std::byte>(size)};
  }

  [[nodiscard]] std::size_t count() const { return bytes.size() / size_of(type); }

  [[nodiscard]] double get(std::size_t index) const {
    return load_element(type, &bytes[index * size_of(type)]);
  }
  void set(std::size_t index, double value) {
    store_element(type, value, &bytes[index * size_of(type)]);
  }

  [[nodiscard]] Array converted_to(ElementType wanted) const {
    if (wanted == type) return *this;
    Array result = zeros(wanted, shape);
    for (std::size_t i = 0; i < count(); ++i) result.set(i, get(i));
    return result;
  }
};

}  // namespace cltune

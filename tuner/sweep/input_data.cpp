#include "tuner/sweep/input_data.hpp"

#include <cstring>

namespace cltune {

Array plane_of(const InputData& data, const InputLayout& layout, std::size_t channel) {
  const Array& whole = data.array;
  if (!layout.channels && !layout.widens) return whole;
  std::vector<std::size_t> shape = whole.shape;
  if (data.is_complex) shape.pop_back();
  if (layout.channels) shape.pop_back();
  if (data.is_complex || layout.widens) shape.push_back(2);
  Array plane = Array::zeros(whole.type, shape);
  const std::size_t size = size_of(whole.type) * (data.is_complex ? 2 : 1);
  const std::size_t step = layout.widens ? 2 * size : size;
  const std::size_t stride = size * layout.channels.value_or(1);
  for (std::size_t from = channel * size, to = 0; from < whole.bytes.size();
       from += stride, to += step) {
    std::memcpy(&plane.bytes[to], &whole.bytes[from], size);
  }
  return plane;
}

std::vector<const BufferSpec*> inputs_of(const Problem& problem) {
  std::vector<const BufferSpec*> inputs;
  for (const BufferSpec& buffer : problem.buffers) {
    if (has_input_role(buffer.role)) inputs.push_back(&buffer);
  }
  return inputs;
}

bool has_lanes(const BufferSpec& buffer) {
  const auto type = buffer.type.slots_read().empty()
                        ? parse_vector_type(buffer.type.evaluate_string({}))
                        : std::nullopt;
  return buffer.image.channels > 1 || (type && type->lanes > 1);
}

}  // namespace cltune

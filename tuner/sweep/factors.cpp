#include "tuner/sweep/factors.hpp"

#include <algorithm>
#include <cmath>
#include <map>

#include "tuner/io/weights.hpp"
#include "tuner/support/error.hpp"

namespace cltune {
namespace {

/// Each buffer's place among the user's inputs: by name, or else in order.
std::map<std::string, std::size_t> places_by_buffer(const Problem& problem,
                                                    const NamedInputs& inputs) {
  std::map<std::string, std::size_t> places;
  for (std::size_t i = 0; i < inputs.size(); ++i) places.emplace(inputs[i].first, i);
  std::size_t next = 0;
  for (const BufferSpec* buffer : inputs_of(problem)) {
    while (next < inputs.size() && !inputs[next].first.empty()) ++next;
    if (next < inputs.size() && places.emplace(buffer->name, next).second) ++next;
  }
  return places;
}

/// Returns the column, and leaves the row in the data.
Array split_matrix(InputData& data) {
  const Array matrix = data.array;
  const std::size_t width = matrix.shape[1];
  std::size_t pivot = 0;
  for (std::size_t i = 0; i < matrix.count(); ++i) {
    if (std::abs(matrix.get(i)) > std::abs(matrix.get(pivot))) pivot = i;
  }
  Array row = Array::zeros(ElementType::fp64, {width});
  Array column = Array::zeros(ElementType::fp64, {matrix.shape[0]});
  // The row is scaled to a sum of magnitudes of 1, so that its results stay in the input's range.
  const std::size_t row_start = pivot - pivot % width;
  double scale = 0;
  for (std::size_t x = 0; x < width; ++x) scale += std::abs(matrix.get(row_start + x));
  for (std::size_t x = 0; x < width && scale > 0; ++x)
    row.set(x, matrix.get(row_start + x) / scale);
  for (std::size_t y = 0; y < column.count() && scale > 0; ++y) {
    column.set(y, matrix.get(y * width + pivot % width) / matrix.get(pivot) * scale);
  }
  for (std::size_t i = 0; i < matrix.count(); ++i) {
    const double error = std::abs(column.get(i / width) * row.get(i % width) - matrix.get(i));
    if (error <= 1e-6 * std::abs(matrix.get(pivot))) continue;
    throw InputError("{} is not separable: row {} is not a multiple of row {}", data.label,
                     i / width + 1, pivot / width + 1);
  }
  data.array = row;
  return column;
}

}  // namespace

void add_columns(const Problem& problem, NamedInputs& inputs) {
  const std::map<std::string, std::size_t> places = places_by_buffer(problem, inputs);
  for (const BufferSpec& buffer : problem.buffers) {
    if (buffer.column_of.empty() || places.contains(buffer.name)) continue;
    const auto row_place = places.find(buffer.column_of);
    if (row_place == places.end()) continue;
    InputData& row = inputs[row_place->second].second;
    InputData column = row;
    const std::vector<std::size_t>& shape = row.array.shape;
    // Text has no other way to write a list than as one row or column.
    const bool is_text = !row.is_typed && !is_filter_name(row.label);
    if (shape.size() == 2 && !row.is_complex && (!is_text || (shape[0] > 1 && shape[1] > 1))) {
      column.array = split_matrix(row);
    }
    inputs.emplace_back(buffer.name, std::move(column));
  }
}

}  // namespace cltune

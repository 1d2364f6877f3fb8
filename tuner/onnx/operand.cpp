#include "tuner/onnx/operand.hpp"

#include <algorithm>
#include <span>

#include "tuner/support/error.hpp"

namespace cltune::importer {

Operand Operand::of(Constant array) {
  const Shape shape(array->shape.begin(), array->shape.end());
  std::ignore = element_count(shape);
  const ElementType type = array->type;
  return {type, shape, View::dense(shape), std::move(array)};
}

Operand Operand::of(const std::vector<double>& values, ElementType type) {
  auto array = std::make_shared<Array>(Array::zeros(type, {values.size()}));
  for (std::size_t i = 0; i < values.size(); ++i) array->set(i, values[i]);
  return of(std::move(array));
}

Operand Operand::of(const Integers& values) {
  auto array = std::make_shared<Array>(Array::zeros(ElementType::i64, {values.size()}));
  std::ranges::copy(std::as_bytes(std::span(values)), array->bytes.begin());
  return of(std::move(array));
}

Operand Operand::scalar(double value, ElementType type) {
  return of({value}, type).reshaped({});
}

Operand Operand::empty(const Shape& shape, ElementType type) {
  return of({}, type).reshaped(shape);
}

Operand Operand::reshaped(const Shape& wanted) const {
  if (element_count(wanted) != count()) {
    throw InputError("{} cannot be reshaped to {}", shape_text(shape), shape_text(wanted));
  }
  Operand result = *this;
  result.shape = wanted;
  result.view = view.reshaped(wanted).value_or(view);
  return result;
}

}  // namespace cltune::importer

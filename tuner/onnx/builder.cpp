#include "tuner/onnx/builder.hpp"

#include <algorithm>
#include <cstring>

#include "tuner/onnx/constants.hpp"
#include "tuner/space/catalogue.hpp"
#include "tuner/support/error.hpp"
#include "tuner/support/hash.hpp"

namespace cltune::importer {
namespace {

constexpr std::size_t kMostLayers = 100000;

/// Puts the settings in the problem's order, and checks them against its ranges.
Case case_of(const Step& step, const std::vector<CaseField>& fields) {
  Case the_case;
  the_case.reserve(fields.size());
  try {
    for (const CaseField& field : fields) {
      the_case.push_back({field.name, field.parse(step.settings.at(field.name)).front()});
    }
  } catch (const InputError& error) {
    throw InputError("the layer \"{}\" ({}): {}", step.layer.name, step.layer.problem,
                     error.what());
  }
  return the_case;
}

}  // namespace

std::string extent_text(Shape sides) {
  std::ranges::reverse(sides);
  return shape_text(sides);
}

Builder::Builder(ElementType precision, std::size_t most_bytes) : bytes_left_(most_bytes) {
  network_.precision = precision;
}

ElementType Builder::working_type(ElementType type) const {
  return type == ElementType::fp16 || type == ElementType::fp32 ? precision() : type;
}

ElementType Builder::stored_type(const Operand& operand) const {
  return operand.constant ? operand.constant->type : tensor(operand.tensor).type;
}

void Builder::note(const std::string& text) {
  if (std::ranges::count(network_.notes, text) == 0) network_.notes.push_back(text);
}

void Builder::spend(std::int64_t count, ElementType type) {
  const std::size_t bytes = count * size_of(type);
  if (bytes > bytes_left_) {
    throw InputError("a constant of {} elements is out of all proportion to the file", count);
  }
  bytes_left_ -= bytes;
}

Operand Builder::add_input(const std::string& name, ElementType type, const Shape& shape) {
  const std::size_t place = add_tensor(name, type, shape);
  network_.inputs.push_back({name, place, {shape.begin(), shape.end()}});
  if (tensor(place).count == 0) return Operand::empty(shape, type);
  return {type, shape, View::dense(shape), nullptr, place};
}

void Builder::add_output(const std::string& name, std::size_t tensor, const Shape& shape) {
  network_.tensors[tensor].name = name;
  network_.outputs.push_back({name, tensor, {shape.begin(), shape.end()}});
  writers_.erase(tensor);
}

std::size_t Builder::add_tensor(const std::string& name, ElementType type, const Shape& shape) {
  network_.tensors.push_back({name, type, static_cast<std::size_t>(element_count(shape))});
  return network_.tensors.size() - 1;
}

std::size_t Builder::add_constant(const Constant& constant) {
  network_.tensors.push_back({"constant", constant->type, constant->count(), constant});
  return network_.tensors.size() - 1;
}

bool Builder::can_be_output(std::size_t tensor) const {
  return writers_.contains(tensor);
}

Operand Builder::add_step(const std::string& problem, Settings settings, Bindings bindings,
                          const Shape& shape, ElementType stored, bool is_layout) {
  if (element_count(shape) == 0) throw InputError("its result, {}, is empty", shape_text(shape));
  if (steps_.size() == kMostLayers) throw InputError("it makes over {} layers", kMostLayers);
  const std::string stem = node_->name + (is_layout ? ":layout" : "");
  std::string name = stem;
  while (name_counts_.contains(name)) name = fmt::format("{}:{}", stem, ++name_counts_[stem]);
  name_counts_[name] = 1;

  for (const auto& [buffer, place] : bindings) read_.insert(place);
  const std::size_t output = add_tensor(name, stored, shape);
  bindings["output"] = output;
  Layer layer{name, is_layout ? "Layout" : node_->op, problem, {}, std::move(bindings)};
  steps_.push_back({std::move(layer), std::move(settings), next_position_++, node_});
  writers_[output] = &steps_.back();
  return {stored, shape, View::dense(shape), nullptr, output, {}, {}, !is_layout};
}

Step* Builder::open_step(const Operand& operand) {
  if (operand.constant || !operand.is_exclusive || operand.is_padded()) return nullptr;
  if (stored_type(operand) != working_type(operand.type) || read_.contains(operand.tensor)) {
    return nullptr;
  }
  const auto writer = writers_.find(operand.tensor);
  return writer != writers_.end() ? writer->second : nullptr;
}

void Builder::absorb(Step& step) {
  if (step.node != node_) step.layer.operators += "+" + node_->op;
  step.node = node_;
}

Constant Builder::values(const Operand& constant, ElementType type) {
  Constant result = constant.constant;
  if (!constant.view.is_whole(result->count())) {
    spend(constant.count(), result->type);
    result = std::make_shared<const Array>(gathered(*result, constant.view));
  }
  if (result->type == type) return result;
  spend(constant.count(), type);
  return std::make_shared<const Array>(cast_to(*result, type));
}

Constant Builder::stored_values(const Operand& constant, ElementType type) {
  const Constant source = values(constant, constant.constant->type);
  Constant result = values(Operand::of(source), type);
  check_fits_fp16(*source, *result);
  return result;
}

std::vector<double> Builder::reals(const Operand& constant) {
  spend(constant.count(), ElementType::fp64);
  const Constant array = values(constant, constant.type);
  std::vector<double> result(array->count());
  for (std::size_t i = 0; i < result.size(); ++i) result[i] = array->get(i);
  return result;
}

Integers Builder::integers(const Operand& constant) {
  constexpr std::int64_t kMostIntegers = 65536;
  if (is_floating(constant.type) || constant.count() > kMostIntegers) {
    throw InputError("it needs a short list of integers, and has {} of {}",
                     shape_text(constant.shape), name_of(constant.type));
  }
  const Constant array = values(constant, ElementType::i64);
  Integers result(array->count());
  if (!result.empty()) std::memcpy(result.data(), array->bytes.data(), array->bytes.size());
  return result;
}

void Builder::add_weights(Step& step) {
  const auto bind = [&](const std::string& buffer, const Constant& constant) {
    step.layer.tensors[buffer] = add_constant(constant);
    network_.tensors.back().name = step.layer.name + ":" + buffer;
  };
  if (!step.bias.empty()) bind("bias", Operand::of(step.bias, ElementType::fp32).constant);
  if (!step.weights) return;
  const Operand& weights = *step.weights;
  if (std::ranges::all_of(step.scale, [](double factor) { return factor == 1; })) {
    bind("weights", stored_values(weights, precision()));
    return;
  }
  spend(weights.count(), precision());
  const Constant source = values(weights, weights.type);
  const auto scaled = std::make_shared<const Array>(scaled_rows(*source, step.scale, precision()));
  check_fits_fp16(*source, *scaled, step.scale);
  bind("weights", scaled);
}

Network Builder::finish() {
  writers_.clear();
  std::ranges::sort(steps_, {}, &Step::position);
  std::map<std::string, std::vector<CaseField>> fields;
  std::string summary;
  for (Step& step : steps_) {
    const std::string& problem = step.layer.problem;
    if (!fields.contains(problem)) fields[problem] = load_problem(problem).case_fields;
    step.layer.the_case = case_of(step, fields[problem]);
    try {
      add_weights(step);
    } catch (const InputError& error) {
      throw InputError("node \"{}\" ({}): {}", step.layer.name, step.layer.operators, error.what());
    }
    summary += fmt::format("{} {}\n", problem, describe(step.layer.the_case));
    network_.layers.push_back(std::move(step.layer));
  }
  network_.key = fingerprint(summary);
  return std::move(network_);
}

}  // namespace cltune::importer

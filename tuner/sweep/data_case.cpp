#include "tuner/sweep/data_case.hpp"

#include <algorithm>

#include "tuner/support/error.hpp"
#include "tuner/support/text.hpp"

namespace cltune {
namespace {

struct DataValue {
  Value value;
  std::string label;
};

/// The sides of the data, by the expression that the problem gives for each.
std::map<std::string, DataValue> sides_of_data(const Problem& problem,
                                               const std::vector<InputData>& inputs) {
  const std::vector<const BufferSpec*> buffers = inputs_of(problem);
  std::map<std::string, DataValue> sides;
  for (std::size_t i = 0; i < inputs.size(); ++i) {
    const std::vector<Expression>& wanted = buffers[i]->shape;
    std::vector<std::size_t> shape = inputs[i].array.shape;
    if (i == 0 && shape.size() == wanted.size() + 1) shape.pop_back();
    if (shape.size() > wanted.size()) {
      throw InputError("{} has {}, and \"{}\" of {} has {}", inputs[i].label,
                       count_of(shape.size(), "dimension"), buffers[i]->name, problem.name,
                       wanted.size());
    }
    shape.insert(shape.begin(), wanted.size() - shape.size(), 1);
    for (std::size_t side = 0; side < shape.size(); ++side) {
      sides.try_emplace(wanted[side].text(),
                        DataValue{static_cast<std::int64_t>(shape[side]), inputs[i].label});
    }
  }
  return sides;
}

std::optional<DataValue> field_of_data(const CaseField& field,
                                       const std::map<std::string, DataValue>& sides) {
  std::vector<Value> parts;
  for (const std::string& name : field.variables) {
    if (!sides.contains(name)) return std::nullopt;
    parts.push_back(sides.at(name).value);
  }
  const std::string& label = sides.at(field.variables.front()).label;
  try {
    return DataValue{field.pack(parts), label};
  } catch (const InputError& error) {
    throw InputError("{}: {}", label, error.what());
  }
}

}  // namespace

std::vector<const BufferSpec*> inputs_of(const Problem& problem) {
  std::vector<const BufferSpec*> inputs;
  for (const BufferSpec& buffer : problem.buffers) {
    if (buffer.role == BufferRole::input) inputs.push_back(&buffer);
  }
  return inputs;
}

Case case_of_data(const Problem& problem, const std::vector<InputData>& inputs,
                  const std::vector<Setting>& settings) {
  const std::vector<const BufferSpec*> buffers = inputs_of(problem);
  if (inputs.size() != buffers.size() || inputs.empty()) {
    throw InputError("{} takes {}, and was given {}", problem.name,
                     count_of(buffers.size(), "input"), inputs.size());
  }
  const auto sides = sides_of_data(problem, inputs);
  Case the_case;
  for (CaseField field : problem.case_fields) {
    const std::optional<DataValue> found = field_of_data(field, sides);
    const Value* type = match_value(field.choices, name_of(inputs[0].array.type));
    if (type != nullptr && buffers[0]->type.text() == field.name) field.defaults = {*type};
    field.defaults = {found ? found->value : field.defaults.front()};
    const std::vector<Case> chosen = select_cases({field}, settings);
    if (chosen.size() > 1) throw InputError("give one value for {}", field.name);
    const Value& value = chosen[0][0].value;
    if (found && !(value == found->value)) {
      throw InputError("{} is set to {}, but that of {} is {}", field.name, value.to_string(),
                       found->label, found->value.to_string());
    }
    the_case.push_back({field.name, value});
  }
  return the_case;
}

}  // namespace cltune

#include "tuner/sweep/data_case.hpp"

#include <algorithm>
#include <cstring>

#include "tuner/support/error.hpp"
#include "tuner/support/text.hpp"

namespace cltune {
namespace {

struct DataValue {
  Value value;
  std::string label;
};

using Sides = std::map<std::string, DataValue>;

/// Adds the sides of the data, by the expression that the problem gives for each.
void add_sides(const Problem& problem, const BufferSpec& buffer, const InputData& data,
               bool may_have_channels, Sides& sides) {
  const std::vector<Expression>& wanted = buffer.shape;
  std::vector<std::size_t> shape = data.array.shape;
  // Weights are read as a matrix, also where they are one row.
  if (!has_lanes(buffer) && wanted.size() == 1 && shape.size() == 2 && shape[0] == 1)
    shape = {shape[1]};
  if ((may_have_channels || has_lanes(buffer)) && shape.size() == wanted.size() + 1)
    shape.pop_back();
  if (shape.size() > wanted.size()) {
    throw InputError("{} has {}, and \"{}\" of {} has {}", data.label,
                     count_of(shape.size(), "dimension"), buffer.name, problem.name, wanted.size());
  }
  shape.insert(shape.begin(), wanted.size() - shape.size(), 1);
  for (std::size_t side = 0; side < shape.size(); ++side) {
    sides.try_emplace(wanted[side].text(),
                      DataValue{static_cast<std::int64_t>(shape[side]), data.label});
  }
}

void check_agreement(const CaseField& field, const DataValue& found,
                     const std::vector<Setting>& settings) {
  CaseField with_default = field;
  with_default.defaults = {found.value};
  for (const Case& chosen : select_cases({with_default}, settings)) {
    if (chosen[0].value == found.value) continue;
    throw InputError("{} is set to {}, but that of {} is {}", field.name,
                     chosen[0].value.to_string(), found.label, found.value.to_string());
  }
}

std::optional<DataValue> field_of_data(const CaseField& field, const Sides& sides) {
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

std::size_t inputs_needed(const Problem& problem) {
  std::vector<const BufferSpec*> inputs = inputs_of(problem);
  const auto is_fixed = [](const std::optional<DataSpec>& data) {
    return data && (data->kind == DataKind::formula || data->kind == DataKind::file);
  };
  while (!inputs.empty() && is_fixed(inputs.back()->data)) inputs.pop_back();
  return inputs.size();
}

Array channel_of(const Array& array, std::size_t channel) {
  const std::size_t channels = array.shape.back();
  const std::size_t size = size_of(array.type);
  Array plane = Array::zeros(array.type, {array.shape.begin(), array.shape.end() - 1});
  for (std::size_t i = 0, count = plane.count(); i < count; ++i) {
    std::memcpy(&plane.bytes[i * size], &array.bytes[(i * channels + channel) * size], size);
  }
  return plane;
}

std::vector<std::string> supply_inputs(Problem& problem, NamedInputs inputs,
                                       std::vector<Setting>& settings) {
  const std::vector<const BufferSpec*> buffers = inputs_of(problem);
  std::vector<std::string> names;
  names.reserve(buffers.size());
  for (const BufferSpec* buffer : buffers) names.push_back(buffer->name);
  const Verification before = problem.verification();
  std::vector<std::string> notes;
  Sides sides;
  for (auto& input : inputs) {
    const std::string& name = input.first;
    InputData data = std::move(input.second);
    const auto place = static_cast<std::size_t>(std::ranges::find(names, name) - names.begin());
    if (place == names.size()) {
      throw InputError("{} has no input \"{}\"{}", problem.name, name, suggest(name, names));
    }
    if (problem.supplied.inputs.contains(name)) throw InputError("\"{}\" is given twice", name);
    const BufferSpec& buffer = *buffers[place];
    add_sides(problem, buffer, data, true, sides);
    const std::vector<std::size_t>& shape = data.array.shape;
    if (!has_lanes(buffer) && shape.size() > buffer.shape.size() &&
        (shape.size() != 2 || shape[0] > 1)) {
      notes.push_back(fmt::format("tuning on the first channel of {}", data.label));
      data.array = channel_of(data.array, 0);
    }
    problem.supplied.inputs[name] = DataFile::holding(data.label, std::move(data.array));
  }
  if (before != Verification::none && problem.verification() == Verification::none) {
    throw InputError(
        R"(what {} expects belongs to its own data; to check yours, give it a "reference")",
        problem.name);
  }
  for (const CaseField& field : problem.case_fields) {
    const std::optional<DataValue> found = field_of_data(field, sides);
    if (!found) continue;
    check_agreement(field, *found, settings);
    settings.push_back({field.name, {found->value.to_string()}});
  }
  return notes;
}

Case case_of_data(const Problem& problem, const std::vector<InputData>& inputs,
                  const std::vector<Setting>& settings) {
  const std::vector<const BufferSpec*> buffers = inputs_of(problem);
  if (inputs.empty() || inputs.size() < inputs_needed(problem) || inputs.size() > buffers.size()) {
    throw InputError("{} takes {}, and was given {}", problem.name,
                     count_of(buffers.size(), "input"), inputs.size());
  }
  Sides sides;
  for (std::size_t i = 0; i < inputs.size(); ++i)
    add_sides(problem, *buffers[i], inputs[i], i == 0, sides);
  Case the_case;
  for (CaseField field : problem.case_fields) {
    const std::optional<DataValue> found = field_of_data(field, sides);
    const Value* type = match_value(field.choices, name_of(inputs[0].array.type));
    if (type != nullptr && buffers[0]->type.text() == field.name) field.defaults = {*type};
    field.defaults = {found ? found->value : field.defaults.front()};
    const std::vector<Case> chosen = select_cases({field}, settings);
    if (chosen.size() > 1) throw InputError("give one value for {}", field.name);
    const Value& value = chosen[0][0].value;
    if (found) check_agreement(field, *found, settings);
    the_case.push_back({field.name, value});
  }
  return the_case;
}

}  // namespace cltune

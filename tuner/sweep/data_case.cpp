#include "tuner/sweep/data_case.hpp"

#include <algorithm>

#include "tuner/support/error.hpp"
#include "tuner/support/text.hpp"
#include "tuner/sweep/data_fit.hpp"
#include "tuner/sweep/precision_choice.hpp"

namespace cltune {
namespace {

void check_input_names(const Problem& problem, const NamedInputs& inputs) {
  std::vector<std::string> names;
  for (const BufferSpec& buffer : problem.buffers) {
    if (has_input_role(buffer.role)) names.push_back(buffer.name);
  }
  for (const auto& input : inputs) {
    const std::string& name = input.first;
    if (name.empty()) continue;
    if (std::ranges::count(names, name) == 0) {
      throw InputError("{} has no input \"{}\"{}", problem.name, name, suggest(name, names));
    }
    if (std::ranges::count(inputs, name, &NamedInputs::value_type::first) > 1) {
      throw InputError("\"{}\" is given twice", name);
    }
  }
}

/// The choices that matter to the inputs, each with all its values as defaults, its own first.
std::vector<CaseField> open_choices(const Problem& problem, const PartialCase& known) {
  std::vector<CaseField> fields;
  for (const CaseField& field : problem.case_fields) {
    if (field.kind != CaseField::Kind::choice || !known.matters(field)) continue;
    std::vector<Value>& values = fields.emplace_back(field).defaults;
    for (const Value& value : field.choices) {
      if (std::ranges::count(values, value) == 0) values.push_back(value);
    }
  }
  return fields;
}

/// Its `found` also has the choices that had to leave their defaults.
DataFit best_fit(const Problem& problem, const NamedInputs& inputs,
                 const std::vector<Setting>& settings, DataUse use) {
  check_input_names(problem, inputs);
  const auto rank = [](const DataFit& fit) {
    return std::tuple(!fit.error.empty(), -fit.progress, fit.strain);
  };
  const PartialCase unknown(problem);
  const std::vector<CaseField> fields = open_choices(problem, unknown);
  std::optional<DataFit> best;
  for (const Case& choices : select_cases(fields, settings)) {
    PartialCase known = unknown;
    for (std::size_t i = 0; i < fields.size(); ++i) known.assume(fields[i], choices[i].value);
    DataFit fit = fit_data(problem, inputs, settings, use, std::move(known));
    if (best && rank(*best) <= rank(fit)) continue;
    for (std::size_t i = 0; i < fields.size(); ++i) {
      const bool is_new = find_value(fit.found, fields[i].name) == nullptr;
      if (is_new && choices[i].value != fields[i].defaults.front()) fit.found.push_back(choices[i]);
    }
    best = std::move(fit);
    if (best->error.empty() && best->strain == 0) break;
  }
  if (!best.value().error.empty()) throw InputError(best->error);
  return *best;
}

}  // namespace

DataCase case_of_data(const Problem& problem, const NamedInputs& inputs,
                      const std::vector<Setting>& settings) {
  DataFit fit = best_fit(problem, inputs, settings, DataUse::run);
  Case the_case;
  for (CaseField field : problem.case_fields) {
    const Value* found = find_value(fit.found, field.name);
    field.defaults = {found != nullptr ? *found : field.defaults.front()};
    const std::vector<Case> chosen = select_cases({field}, settings);
    if (chosen.size() > 1) throw InputError("give one value for {}", field.name);
    the_case.push_back(chosen[0][0]);
  }
  return {the_case, std::move(fit.layouts)};
}

std::vector<std::string> supply_inputs(Problem& problem, const NamedInputs& inputs,
                                       std::vector<Setting>& settings) {
  if (inputs.empty()) return {};
  std::vector<Setting> definite = settings;
  std::erase_if(definite, [](const Setting& setting) { return leaves_precision_open({setting}); });
  const DataFit fit = best_fit(problem, inputs, definite, DataUse::sweep);
  const Verification before = problem.verification();
  std::vector<std::string> notes;
  for (std::size_t i = 0; i < inputs.size(); ++i) {
    const InputData& data = inputs[i].second;
    const InputLayout& layout = fit.layouts[i];
    if (layout.channels) notes.push_back("tuning on the first channel of " + data.label);
    problem.supplied.inputs[problem.buffers[layout.buffer].name] =
        DataFile::holding(data.label, plane_of(data, layout, 0));
  }
  if (before != Verification::none && problem.verification() == Verification::none) {
    throw InputError(
        R"(what {} expects belongs to its own data; to check yours, give it a "reference")",
        problem.name);
  }
  for (const auto& [name, value] : fit.found) {
    if (std::ranges::count(settings, name, &Setting::name) > 0) continue;
    settings.push_back({name, {value.to_string()}});
  }
  return notes;
}

}  // namespace cltune

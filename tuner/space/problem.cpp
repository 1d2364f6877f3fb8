#include "tuner/space/problem.hpp"

#include <algorithm>

#include "tuner/support/error.hpp"
#include "tuner/support/text.hpp"

namespace cltune {

Variable Problem::dependencies_of(const Expression& expression) const {
  Variable result;
  for (const std::size_t slot : expression.slots_read()) {
    const Variable& read = variables[slot];
    result.last_parameter = std::max(result.last_parameter, read.last_parameter);
    result.known_at_run_time |= read.known_at_run_time;
    result.depends_on_device |= read.depends_on_device;
  }
  return result;
}

void Problem::check_names(const std::vector<Setting>& settings) const {
  std::vector<std::string> known;
  known.reserve(case_fields.size() + parameter_count);
  for (const CaseField& field : case_fields) known.push_back(field.name);
  for (std::size_t i = 0; i < parameter_count; ++i) known.push_back(parameter(i).name);
  for (const Setting& setting : settings) {
    if (std::ranges::find(known, setting.name) == known.end()) {
      throw InputError("{} has no case value or parameter \"{}\"{}", name, setting.name,
                       suggest(setting.name, known));
    }
  }
}

}  // namespace cltune

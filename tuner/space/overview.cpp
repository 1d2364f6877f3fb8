#include "tuner/space/overview.hpp"

#include <algorithm>

#include "tuner/space/space.hpp"

namespace cltune {
namespace {

Target typical_target(const std::string& type, const std::string& runtime) {
  return {.type = type,
          .runtime = runtime,
          .vector_width = type == "cpu" ? 8 : 1,
          .max_work_group = 1024,
          .local_bytes = 48 << 10,
          .constant_bytes = 64 << 10,
          .fp16 = true,
          .fp64 = true};
}

}  // namespace

std::vector<ParameterOverview> overview_of_parameters(const Problem& problem) {
  std::vector<ParameterOverview> overview;
  for (std::size_t i = 0; i < problem.parameter_count; ++i) {
    const Variable& parameter = problem.parameter(i);
    overview.push_back({{parameter.name}, !parameter.formula.slots_read().empty()});
  }
  for (const Target& target : {typical_target("cpu", "pocl"), typical_target("gpu", "nvidia"),
                               typical_target("fpga", "intel")}) {
    for (const Case& the_case : select_cases(problem.case_fields, {})) {
      const Space space(problem, the_case, target);
      for (std::size_t i = 0; i < space.axes().size(); ++i) {
        Axis& all = overview[i].axis;
        for (const Value& value : space.axes()[i].values) {
          if (std::ranges::count(all.values, value) == 0) all.values.push_back(value);
        }
        if (all.is_ordered()) std::ranges::sort(all.values, {}, &Value::as_real);
      }
    }
  }
  return overview;
}

}  // namespace cltune

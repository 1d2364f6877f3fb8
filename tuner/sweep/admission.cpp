#include "tuner/sweep/admission.hpp"

#include <fmt/core.h>

#include "tuner/measure/memory_budget.hpp"
#include "tuner/space/planner.hpp"

namespace cltune {

std::optional<std::string> reason_to_refuse(const Space& space, std::size_t copies) {
  std::optional<std::string> reason;
  if (space.refusal() != nullptr) {
    reason = space.refusal()->reason;
  } else if (auto lack = lack_of_memory(reference_plan_of(space), space.target(), copies)) {
    reason = "it is too large: " + *lack;
  }
  if (!reason) return std::nullopt;
  return fmt::format("{} {} cannot run on {}: {}", space.problem().name,
                     describe_values(space.the_case()), space.target().name, *reason);
}

std::optional<std::string> precision_note(const Space& space) {
  const Work work = work_of(space);
  if (work.storage != ElementType::fp16 || work.arithmetic == work.storage) return std::nullopt;
  return fmt::format("on {}, fp16 is storage only: the arithmetic is {}", space.target().name,
                     name_of(work.arithmetic));
}

}  // namespace cltune

#include "tuner/sweep/admission.hpp"

#include <fmt/core.h>

#include "tuner/measure/memory_budget.hpp"
#include "tuner/space/planner.hpp"

namespace cltune {
namespace {

/// What an embedded target lacks to hold the plan's buffers.
std::optional<std::string> lack_of_feature(const Plan& plan, const Target& target) {
  if (!target.embedded || target.type == "fpga") return std::nullopt;
  for (const BufferPlan& buffer : plan.buffers) {
    const bool has_type = is_floating(buffer.type) ? target.fp64 : target.int64;
    if (size_of(buffer.type) == 8 && !has_type) {
      return fmt::format("\"{}\" holds {}, which the device lacks", buffer.name,
                         name_of(buffer.type));
    }
    if (buffer.image.channels > 0 && !target.images) {
      return fmt::format("\"{}\" is an image, and the device has none", buffer.name);
    }
  }
  return std::nullopt;
}

}  // namespace

std::optional<std::string> reason_to_refuse(const Space& space, std::size_t copies) {
  std::optional<std::string> reason;
  if (space.refusal() != nullptr) {
    reason = space.refusal()->reason;
  } else if (auto lack = lack_of_memory(reference_plan_of(space), space.target(), copies)) {
    reason = "it is too large: " + *lack;
  } else {
    reason = lack_of_feature(reference_plan_of(space), space.target());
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

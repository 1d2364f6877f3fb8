#include "tuner/space/planner.hpp"

#include <algorithm>

#include "tuner/space/enumerate.hpp"
#include "tuner/space/macros.hpp"
#include "tuner/space/plan_arguments.hpp"
#include "tuner/space/plan_buffers.hpp"
#include "tuner/space/profile.hpp"
#include "tuner/support/error.hpp"
#include "tuner/support/text.hpp"

namespace cltune {
namespace {

constexpr std::int64_t kMostRepeats = 4096;

void plan_launches(const LaunchSpec& spec, Slots slots, std::vector<Launch>& launches) {
  if (!spec.when.evaluate_bool(slots)) return;
  const std::int64_t repeats = spec.repeat.evaluate_integer(slots);
  if (repeats < 0 || repeats > kMostRepeats) {
    spec.repeat.fail(
        fmt::format("gives {}; a launch repeats 0 to {} times", repeats, kMostRepeats));
  }
  for (std::int64_t step = 0; step < repeats; ++step) {
    slots.back() = step;
    Launch launch{spec.kernel, evaluate_sizes(spec.global, slots, 0),
                  evaluate_sizes(spec.local, slots, 1)};
    if (std::ranges::count(launch.global, 0) > 0) continue;
    for (std::size_t i = 0; i < launch.local.size(); ++i) {
      launch.global[i] =
          (launch.global[i] + launch.local[i] - 1) / launch.local[i] * launch.local[i];
    }
    for (const ArgumentSpec& argument : spec.arguments) {
      launch.arguments.push_back(plan_argument(argument, slots));
    }
    launch.is_setup = spec.setup.evaluate_bool(slots);
    if (launch.is_setup && !launches.empty() && !launches.back().is_setup) {
      spec.setup.fail("a setup launch must come before all others");
    }
    launches.push_back(std::move(launch));
  }
}

Plan make_plan(const Space& space, const KernelSpec& kernel, const Slots& slots, bool has_config,
               Purpose purpose) {
  const Problem& problem = space.problem();
  Plan plan{{macros_of(problem, slots, has_config), kernel.source, kernel.options}};
  for (const auto& [when, options] : kernel.conditional_options) {
    if (when.evaluate_bool(slots)) plan.program.options += " " + options;
  }
  const auto needs_config = [&](const Expression& expression) {
    return problem.dependencies_of(expression).last_parameter.has_value();
  };
  for (const BufferSpec& spec : problem.buffers) {
    const bool is_unknown = !has_config && (needs_config(spec.when) || needs_config(spec.type) ||
                                            needs_config(spec.complex) ||
                                            std::ranges::any_of(spec.shape, needs_config));
    plan.buffers.push_back(is_unknown ? empty_buffer(spec)
                                      : plan_buffer(problem, spec, slots, purpose));
  }
  if (std::ranges::none_of(plan.buffers, &BufferPlan::is_output)) {
    throw InputError("{} has no output for {}", problem.name, describe(space.the_case()));
  }
  allow_for_profile(space.target(), plan.buffers);
  for (const LaunchSpec& spec : kernel.launches) plan_launches(spec, slots, plan.launches);
  return plan;
}

Plan candidate_plan(const Space& space, ConfigView config, Purpose purpose) {
  return make_plan(space, space.problem().candidate, space.slots_of(config), true, purpose);
}

/// It has no launches if the problem has no reference kernel.
Plan reference_kernel_plan(const Space& space, Purpose purpose) {
  return make_plan(space, space.problem().reference, space.fixed_slots(), false, purpose);
}

bool is_within_reported_limits(const Space& space, ConfigView config) {
  Slots slots = space.slots_of(config);
  slots.back() = 0;
  return std::ranges::all_of(space.problem().candidate.launches, [&](const LaunchSpec& launch) {
    if (!launch.when.evaluate_bool(slots)) return true;
    double work_group = 1;
    for (const Expression& side : launch.local) work_group *= side.evaluate_real(slots);
    return work_group <= static_cast<double>(space.target().max_work_group) &&
           launch.local_bytes.evaluate_integer(slots) <= space.target().local_bytes;
  });
}

Config baseline_in(const Space& space) {
  const NamedValues& wanted = space.problem().baseline;
  const auto fits = [&](ConfigView config) { return is_within_reported_limits(space, config); };
  const std::optional<Config> exact = completed_config_of(space.axes(), wanted);
  if (exact && space.broken_by(*exact) == nullptr && fits(*exact)) return *exact;
  const ConfigSet all = find_configs(space, Narrowing(space, {}));
  const ConfigSet fitting = all.filtered(fits);
  const ConfigList& among = fitting.listed.empty() ? all.listed : fitting.listed;
  return nearest_configs(space.axes(), among, wanted, 1).front();
}

std::optional<Config> same_config(const Space& from, ConfigView config, const Space& to) {
  std::optional<Config> same = config_of(to.axes(), values_of(from.axes(), config));
  return same && to.broken_by(*same) == nullptr ? same : std::nullopt;
}

/// What computes the expected outputs: the reference kernel, the baseline config, or nothing.
Plan oracle_plan(const Space& space) {
  return space.problem().baseline_is_reference
             ? candidate_plan(space, baseline_in(space), Purpose::timing)
             : reference_kernel_plan(space, Purpose::timing);
}

/// The same case in the widest precision that the target can take.
Space widest_space(const Space& space) {
  // Integers do not round, and may wrap, which no floating type would repeat.
  const Value* own = find_value(space.the_case(), "precision");
  const auto type = own != nullptr ? parse_element_type(own->to_string()) : std::nullopt;
  if (type && !is_floating(*type)) return space;
  for (const Value& precision : floating_precisions(space.problem())) {
    if (precision == *find_value(space.the_case(), "precision")) break;
    if (parse_element_type(precision.to_string()) == ElementType::fp64 && !space.target().fp64) {
      continue;
    }
    Case wider = space.the_case();
    std::ranges::find(wider, "precision", &NamedValue::name)->value = precision;
    Space widest(space.problem(), wider, space.target());
    if (widest.refusal() == nullptr) return widest;
  }
  return space;
}

Plan accuracy_plan(const Space& space, double max_error) {
  Plan plan = oracle_plan(widest_space(space));
  plan.max_error = max_error;
  plan.narrow_buffers = buffers_of(space);
  for (std::size_t i = 0; i < plan.buffers.size(); ++i) {
    const BufferPlan& buffer = plan.buffers[i];
    plan.narrow_buffers[i].expected = {};
    if (buffer.role == BufferRole::scratch || buffer.shape == plan.narrow_buffers[i].shape)
      continue;
    throw InputError("the shape of \"{}\" depends on the precision, so errors cannot be measured",
                     buffer.name);
  }
  return plan;
}

}  // namespace

std::vector<Value> floating_precisions(const Problem& problem) {
  const auto field = std::ranges::find(problem.case_fields, "precision", &CaseField::name);
  std::vector<Value> precisions;
  if (field == problem.case_fields.end()) return precisions;
  for (const ElementType type : {ElementType::fp64, ElementType::fp32, ElementType::fp16}) {
    for (const Value& choice : field->choices) {
      if (parse_element_type(choice.to_string()) == type) precisions.push_back(choice);
    }
  }
  return precisions;
}

std::vector<BufferPlan> buffers_of(const Space& space) {
  return reference_plan_of(space).buffers;
}

Plan plan_of(const Space& space, ConfigView config) {
  return candidate_plan(space, config, Purpose::timing);
}

Plan reference_plan_of(const Space& space) {
  return reference_kernel_plan(space, Purpose::timing);
}

Work work_of(const Space& space) {
  const Problem& problem = space.problem();
  const Slots& slots = space.fixed_slots();
  const std::vector<BufferPlan> buffers = buffers_of(space);
  Work work;
  for (const BufferPlan& buffer : buffers) {
    const int passes = (buffer.is_input() ? 1 : 0) + (buffer.is_output() ? 1 : 0);
    work.bytes += passes * static_cast<double>(buffer.bytes());
  }
  if (problem.bytes) work.bytes = problem.bytes->evaluate_real(slots);
  if (problem.flops) work.flops = problem.flops->evaluate_real(slots);
  work.storage = std::ranges::find_if(buffers, &BufferPlan::is_output)->type;
  work.arithmetic =
      problem.arithmetic ? evaluate_type(*problem.arithmetic, slots).element : work.storage;
  return work;
}

TrialPlanner::TrialPlanner(const Space& space) : space_(&space) {
  const Problem& problem = space.problem();
  const std::optional<double> max_error = problem.supplied.max_error;
  references_.push_back(max_error ? accuracy_plan(space, *max_error) : oracle_plan(space));
  if (references_.front().launches.empty() && problem.verification() != Verification::none &&
      problem.verification() != Verification::expected) {
    throw InputError("the reference of {} launches nothing for {}, so there is nothing to tune",
                     problem.name, describe(space.the_case()));
  }
  // Finding the baseline may list the whole space.
  std::optional<Config> nearest;
  for (const ExactCheck& check : problem.exact_checks) {
    Space moved = space.at(check);
    if (moved.refusal() != nullptr) continue;
    if (problem.baseline_is_reference && !nearest) nearest = baseline_in(space);
    if (!nearest) {
      references_.push_back(reference_kernel_plan(moved, Purpose::exact_check));
    } else if (const auto baseline = same_config(space, *nearest, moved)) {
      references_.push_back(candidate_plan(moved, *baseline, Purpose::exact_check));
    } else {
      continue;
    }
    checks_.push_back(std::move(moved));
  }
}

std::vector<Plan> TrialPlanner::candidate(ConfigView config) const {
  std::vector<Plan> plans{plan_of(*space_, config)};
  if (plans.front().launches.empty() || plans.front().launches.back().is_setup) {
    space_->problem().candidate.launches.front().global.front().fail(
        fmt::format("nothing is launched for {}, so there is nothing to time",
                    describe(values_of(space_->axes(), config))));
  }
  for (const Space& check : checks_) {
    const std::optional<Config> same = same_config(*space_, config, check);
    plans.push_back(same ? candidate_plan(check, *same, Purpose::exact_check) : Plan());
  }
  return plans;
}

}  // namespace cltune

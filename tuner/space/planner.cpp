#include "tuner/space/planner.hpp"

#include <algorithm>
#include <cmath>

#include "tuner/space/macros.hpp"
#include "tuner/support/error.hpp"
#include "tuner/support/text.hpp"

namespace cltune {
namespace {

constexpr std::int64_t kMostRepeats = 4096;

enum class Purpose : std::uint8_t { timing, exact_check };

ElementType evaluate_type(const Expression& expression, const Slots& slots) {
  const std::string name = expression.evaluate_string(slots);
  const auto type = parse_element_type(name);
  if (!type) {
    expression.fail(
        fmt::format("unknown type \"{}\"{}", name, suggest(name, element_type_names())));
  }
  return *type;
}

std::vector<std::size_t> evaluate_sizes(const std::vector<Expression>& expressions,
                                        const Slots& slots, std::int64_t least) {
  std::vector<std::size_t> sizes;
  for (const Expression& expression : expressions) {
    const std::int64_t size = expression.evaluate_integer(slots);
    if (size < least) expression.fail(fmt::format("gives {}; it must be at least {}", size, least));
    sizes.push_back(size);
  }
  return sizes;
}

double default_tolerance(ElementType type) {
  if (!is_floating(type)) return 0;
  return type == ElementType::fp16 ? 1e-2 : type == ElementType::fp32 ? 1e-5 : 1e-12;
}

BufferPlan plan_buffer(const BufferSpec& spec, const Slots& slots, Purpose purpose) {
  BufferPlan buffer{spec.name, spec.role, evaluate_type(spec.type, slots),
                    evaluate_sizes(spec.shape, slots, 0)};
  const bool exact = purpose == Purpose::exact_check;
  if (const auto& data = exact && spec.exact_data ? spec.exact_data : spec.data) {
    buffer.data_kind = data->kind;
    for (const Expression& value : data->values) buffer.data.push_back(value.evaluate_real(slots));
  } else if (spec.role == BufferRole::input) {
    buffer.data = {0, is_floating(buffer.type) ? 1.0 : 100.0};
  }
  if (spec.role == BufferRole::output && !exact) {
    const bool is_stated = spec.absolute_tolerance || spec.relative_tolerance;
    const auto bound = [&](const std::optional<Expression>& stated) {
      return stated ? stated->evaluate_real(slots) : is_stated ? 0 : default_tolerance(buffer.type);
    };
    buffer.absolute_tolerance = bound(spec.absolute_tolerance);
    buffer.relative_tolerance = bound(spec.relative_tolerance);
  }
  return buffer;
}

Argument plan_argument(const ArgumentSpec& spec, const Slots& slots) {
  if (spec.buffer >= 0) return Argument::of_buffer(spec.buffer);
  const ElementType type = evaluate_type(spec.type, slots);
  if (is_floating(type)) return Argument::of_real(type, spec.value.evaluate_real(slots));
  const std::int64_t value = spec.value.evaluate_integer(slots);
  Argument argument = Argument::of_integer(type, value);
  if (load_element(type, reinterpret_cast<const std::byte*>(argument.scalar.data())) !=
      static_cast<double>(value)) {
    spec.value.fail(fmt::format("gives {}, which does not fit {}", value, name_of(type)));
  }
  return argument;
}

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
    launches.push_back(std::move(launch));
  }
}

/// With no config, plans the reference.
Plan make_plan(const Space& space, std::optional<ConfigView> config, Purpose purpose) {
  const Problem& problem = space.problem();
  const KernelSpec& kernel = config ? problem.candidate : problem.reference;
  const Slots slots = config ? space.slots_of(*config) : space.fixed_slots();
  Plan plan{{macros_of(problem, slots, config.has_value()), problem.sources.at(kernel.source),
             kernel.options}};
  const auto needs_config = [&](const Expression& expression) {
    return problem.dependencies_of(expression).last_parameter.has_value();
  };
  for (const BufferSpec& spec : problem.buffers) {
    if (!config && (needs_config(spec.type) || std::ranges::any_of(spec.shape, needs_config))) {
      plan.buffers.push_back({.name = spec.name, .role = spec.role, .shape = {0}});
    } else {
      plan.buffers.push_back(plan_buffer(spec, slots, purpose));
    }
  }
  for (const LaunchSpec& spec : kernel.launches) plan_launches(spec, slots, plan.launches);
  return plan;
}

}  // namespace

Plan plan_of(const Space& space, ConfigView config) {
  return make_plan(space, config, Purpose::timing);
}

Plan reference_plan_of(const Space& space) {
  return make_plan(space, std::nullopt, Purpose::timing);
}

Work work_of(const Space& space) {
  const Problem& problem = space.problem();
  const Slots& slots = space.fixed_slots();
  const std::vector<BufferPlan> buffers = reference_plan_of(space).buffers;
  Work work;
  for (const BufferPlan& buffer : buffers) {
    if (buffer.role != BufferRole::scratch) work.bytes += static_cast<double>(buffer.bytes());
  }
  if (problem.bytes) work.bytes = problem.bytes->evaluate_real(slots);
  if (problem.flops) work.flops = problem.flops->evaluate_real(slots);
  work.storage = std::ranges::find(buffers, BufferRole::output, &BufferPlan::role)->type;
  work.arithmetic = problem.arithmetic ? evaluate_type(*problem.arithmetic, slots) : work.storage;
  return work;
}

TrialPlanner::TrialPlanner(const Space& space)
    : space_(&space), references_{reference_plan_of(space)} {
  for (const ExactCheck& check : space.problem().exact_checks) {
    Space moved = space.at(check);
    if (moved.refusal() != nullptr) continue;
    references_.push_back(make_plan(moved, std::nullopt, Purpose::exact_check));
    checks_.push_back(std::move(moved));
  }
}

std::vector<Plan> TrialPlanner::candidate(ConfigView config) const {
  std::vector<Plan> plans{plan_of(*space_, config)};
  if (plans.front().launches.empty()) {
    space_->problem().candidate.launches.front().global.front().fail(
        fmt::format("nothing is launched for {}", describe(values_of(space_->axes(), config))));
  }
  for (const Space& check : checks_) {
    const auto same = config_of(check.axes(), values_of(space_->axes(), config));
    const bool is_valid = same && check.broken_by(*same) == nullptr;
    plans.push_back(is_valid ? make_plan(check, *same, Purpose::exact_check) : Plan());
  }
  return plans;
}

}  // namespace cltune

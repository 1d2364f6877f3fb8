#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "reports/c_problem.hpp"
#include "tuner/space/target.hpp"

namespace cltune {

void CProblem::add_space() {
  std::string facts;
  for (const auto& [name, value] : Target().facts()) {
    const char* maker = value.kind() == Value::Kind::string    ? "c_string"
                        : value.kind() == Value::Kind::boolean ? "boolean"
                                                               : "integer";
    const std::string fact = name.substr(name.find('.') + 1);
    // These follow from the other facts, also in a tuned_device that the caller has filled in.
    const bool is_derived = fact == "forward_progress" || fact == "nvidia_capability";
    const std::string source = is_derived ? "impl_" + fact + "(device)" : "device->" + fact;
    facts += fmt::format("  s->slots[IMPL_DEVICE_{}] = impl_{}({});\n", fact, maker, source);
  }
  text_->add(fmt::format(
      "static inline void impl_bind_device(impl_scope* s, const tuned_device* device) {{\n{}}}",
      facts));
  // Each is computed when first read, so a constraint may keep it from failing.
  for (const Variable& variable : problem_->variables) {
    if (variable.kind != Variable::Kind::derived) continue;
    text_->add(
        fmt::format("static inline impl_value impl_derived_{0}(impl_scope* s) {{\n"
                    "  impl_value* slot = &s->slots[IMPL_SLOT_{0}];\n"
                    "  if (slot->kind == IMPL_UNSET) *slot = {1};\n"
                    "  return *slot;\n}}",
                    variable.name, expressions_.value(variable.formula)));
  }
  std::string lists;
  for (std::size_t i = 0; i < problem_->parameter_count; ++i) {
    const Variable& parameter = problem_->parameter(i);
    lists += fmt::format("    case IMPL_SLOT_{}:\n      return {};\n", parameter.name,
                         expressions_.value(parameter.formula));
  }
  text_->add(fmt::format(
      "static inline impl_value impl_parameter_values(impl_scope* s, int parameter) {{\n"
      "  switch (IMPL_FIRST_PARAMETER + parameter) {{\n{}"
      "    default:\n      return impl_fail(s, \"there is no such parameter\");\n  }}\n}}",
      lists));
  add_constraints();
}

void CProblem::add_constraints() {
  std::string checks;
  for (const Constraint& constraint : problem_->constraints) {
    const auto last = problem_->dependencies_of(constraint.condition).last_parameter;
    const std::string condition = expressions_.condition(constraint.condition);
    checks += fmt::format("  if (bound == {} && !{}) {{\n    return {};\n  }}\n",
                          last ? *last + 1 : 0, condition, text_->string(constraint.reason));
  }
  text_->add(fmt::format(
      "// Why a constraint fails that needs just so many parameters bound; null if none does.\n"
      "static inline const char* impl_broken(impl_scope* s, int bound) {{\n"
      "  (void)s;\n  (void)bound;\n{}  return NULL;\n}}",
      checks));
}

void CProblem::add_program_planner() {
  const KernelSpec& kernel = problem_->candidate;
  std::string body = fmt::format(
      "  impl_value macros = IMPL_TEXT(\"\");\n  impl_value options = IMPL_TEXT({});\n  (void)s;\n",
      text_->string(kernel.options));
  for (std::size_t slot = 0; slot < slots_.size(); ++slot) {
    const std::string& macro = problem_->variables[slot].macro;
    if (macro.empty()) continue;
    body += fmt::format("  impl_define(s, &macros, IMPL_TEXT({}), {});\n", text_->string(macro),
                        slots_[slot]);
  }
  for (const auto& [when, options] : kernel.conditional_options) {
    const std::string condition = expressions_.condition(when);
    body += fmt::format("  if ({}) options = impl_join(s, options, IMPL_TEXT({}));\n", condition,
                        text_->string(" " + options));
  }
  text_->add(
      fmt::format("static inline void impl_plan_program(impl_scope* s, tuned_plan* plan) {{\n{}"
                  "  plan->macros = macros.text;\n  plan->options = options.text;\n}}",
                  body));
}

std::string CProblem::argument_planner(const ArgumentSpec& argument, std::size_t place) {
  constexpr std::array kAddressing{"NONE", "CLAMP_TO_EDGE", "CLAMP", "REPEAT", "MIRRORED_REPEAT"};
  const std::string target = fmt::format("&launch->arguments[{}]", place);
  const Sampler& sampler = argument.sampler;
  switch (argument.kind) {
    case Argument::Kind::buffer:
      return fmt::format("    impl_pass_buffer({}, {});\n", target, argument.buffer);
    case Argument::Kind::local:
      return fmt::format("    impl_pass_local(s, {}, {});\n", target,
                         expressions_.value(argument.local_bytes));
    case Argument::Kind::sampler:
      return fmt::format("    impl_pass_sampler({}, CL_ADDRESS_{}, CL_FILTER_{}, {:d});\n", target,
                         kAddressing.at(static_cast<std::size_t>(sampler.addressing)),
                         sampler.linear ? "LINEAR" : "NEAREST", sampler.normalised);
    case Argument::Kind::null:
      return fmt::format("    launch->arguments[{}].kind = TUNED_NULL;\n", place);
    case Argument::Kind::value:
      break;
  }
  std::string text;
  for (const ValueSpec& member : argument.members) {
    const std::string type = expressions_.value(member.type);
    text += fmt::format("    impl_pass_value(s, {}, {}, {});\n", target, type,
                        expressions_.list(member.lanes));
  }
  return text;
}

std::string CProblem::launch_planner(const LaunchSpec& launch) {
  const std::string when = expressions_.condition(launch.when);
  const std::string repeats = fmt::format("impl_repeats(s, {})", expressions_.value(launch.repeat));
  const std::string global = expressions_.list(launch.global);
  const std::string local = expressions_.list(launch.local);
  const std::size_t argument_count = with_launches_ ? launch.arguments.size() : 0;
  std::string text = fmt::format(
      "  steps = {};\n"
      "  for (int64_t step = 0; step < steps && !s->failure; ++step) {{\n"
      "    s->slots[IMPL_SLOT_step] = impl_integer(step);\n"
      "    launch = impl_add_launch(s, plan, {}, {}, {}, {});\n"
      "    if (!launch) continue;\n"
      "    launch->local_bytes = impl_size(s, {}, 0);\n",
      when == "1" ? repeats : fmt::format("{} ? {} : 0", when, repeats),
      std::ranges::find(kernels_, launch.kernel) - kernels_.begin(), argument_count, global, local,
      expressions_.value(launch.local_bytes));
  if (const std::string setup = expressions_.condition(launch.setup); setup != "0") {
    text += fmt::format("    if ({}) impl_mark_setup(s, plan, launch);\n", setup);
  }
  for (std::size_t i = 0; i < argument_count; ++i) text += argument_planner(launch.arguments[i], i);
  return text + "  }\n";
}

void CProblem::add_planners() {
  add_program_planner();
  std::string body;
  for (std::size_t i = 0; i < buffer_members_.size(); ++i) {
    const BufferSpec& buffer = problem_->buffers[i];
    const std::string when = expressions_.condition(buffer.when);
    const std::string complex = expressions_.condition(buffer.complex);
    const std::string type = expressions_.value(buffer.type);
    const std::string call =
        fmt::format("impl_lay_out(s, &plan->buffers.{}, {}, {}, {}, {});", buffer_members_[i],
                    buffer.image.channels, complex, type, expressions_.list(buffer.shape));
    body += when == "1" ? fmt::format("  {}\n", call)
                        : fmt::format(
                              "  if ({}) {{\n    {}\n  }} else {{\n"
                              "    impl_leave_out(&plan->buffers.{});\n  }}\n",
                              when, call, buffer_members_[i]);
  }
  text_->add(fmt::format(
      "static inline void impl_plan_buffers(impl_scope* s, tuned_plan* plan) {{\n{}}}", body));
  body = "  tuned_launch* launch;\n  int64_t steps;\n";
  for (const LaunchSpec& launch : problem_->candidate.launches) body += launch_planner(launch);
  text_->add(fmt::format(
      "static inline void impl_plan_launches(impl_scope* s, tuned_plan* plan) {{\n{}}}", body));
}

}  // namespace cltune

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "reports/c_problem.hpp"
#include "tuner/support/text.hpp"

namespace cltune {
namespace {

enum class CStorage : std::uint8_t { integer, real, text };

CStorage storage_of(const CaseField& field) {
  if (!std::ranges::all_of(field.choices, &Value::is_number)) return CStorage::text;
  return std::ranges::count(field.choices, Value::Kind::real, &Value::kind) > 0 ? CStorage::real
                                                                                : CStorage::integer;
}

std::string slot_constant(const Variable& variable) {
  if (variable.kind != Variable::Kind::device) return "IMPL_SLOT_" + variable.name;
  return "IMPL_DEVICE_" + variable.name.substr(variable.name.find('.') + 1);
}

std::vector<std::string> slot_readers(const Problem& problem) {
  std::vector<std::string> readers;
  readers.reserve(problem.variables.size());
  for (const Variable& variable : problem.variables) {
    readers.push_back(variable.kind == Variable::Kind::derived
                          ? fmt::format("impl_derived_{}(s)", variable.name)
                          : fmt::format("s->slots[{}]", slot_constant(variable)));
  }
  return readers;
}

std::vector<std::string> members_of_kind(const Problem& problem, Variable::Kind kind) {
  std::vector<std::string> names;
  for (const Variable& variable : problem.variables) {
    if (variable.kind == kind) names.push_back(variable.name);
  }
  return c_member_names(names);
}

std::size_t longest_string_in(const Value& value) {
  if (value.kind() == Value::Kind::string) return value.as_string().size();
  std::size_t longest = 0;
  if (value.kind() != Value::Kind::list) return longest;
  for (const Value& item : value.as_list()) longest = std::max(longest, longest_string_in(item));
  return longest;
}

std::size_t longest_string_in(const ExpressionNode& node) {
  std::size_t longest = node.operation == Operation::constant ? longest_string_in(node.value) : 0;
  for (const ExpressionNode& operand : node.operands) {
    longest = std::max(longest, longest_string_in(operand));
  }
  return longest;
}

/// C has no empty structs.
std::string c_struct(std::string_view comment, std::string_view name, const std::string& members) {
  return fmt::format("// {0}\ntypedef struct tuned_{1} {{\n{2}}} tuned_{1};", comment, name,
                     members.empty() ? "  char unused;\n" : members);
}

std::string members_of_type(std::string_view type, const std::vector<std::string>& members) {
  std::string text;
  for (const std::string& member : members) text += fmt::format("  {} {};\n", type, member);
  return text;
}

/// Only what can do no harm in a comment.
std::string allowed_values_comment(const CaseField& field) {
  std::string text = field.kind == CaseField::Kind::choice
                         ? field.describe_allowed()
                         : fmt::format("{} to {}", field.least, field.most);
  const auto is_plain = [](unsigned char c) {
    return std::isalnum(c) != 0 || c == ' ' || c == ',' || c == '.' || c == '-' || c == '_';
  };
  if (text.size() > 80 || !std::ranges::all_of(text, is_plain)) text = "A choice";
  return text + (field.known_at_run_time ? "; known at run time." : "; compiled in.");
}

}  // namespace

CProblem::CProblem(const Problem& problem, CText& text, bool with_launches)
    : problem_(&problem),
      text_(&text),
      with_launches_(with_launches),
      slots_(slot_readers(problem)),
      expressions_(text, slots_),
      field_members_(members_of_kind(problem, Variable::Kind::case_value)),
      parameter_members_(members_of_kind(problem, Variable::Kind::parameter)) {
  for (const BufferSpec& buffer : problem.buffers) buffer_members_.push_back(buffer.name);
  buffer_members_ = c_member_names(buffer_members_);
  for (const LaunchSpec& launch : problem.candidate.launches) {
    if (std::ranges::count(kernels_, launch.kernel) == 0) kernels_.push_back(launch.kernel);
  }
}

void CProblem::add_constants(std::size_t longest_value) {
  constexpr std::size_t kSpareTextBytes = 32;
  std::string slots;
  for (const Variable& variable : problem_->variables) {
    slots += fmt::format("  {},\n", slot_constant(variable));
    if (variable.kind != Variable::Kind::parameter) continue;
    longest_value = std::max(longest_value, longest_string_in(variable.formula.root()));
  }
  std::size_t rank = 0;
  for (const BufferSpec& buffer : problem_->buffers) rank = std::max(rank, buffer.shape.size());
  text_->add(fmt::format("enum {{\n{}  IMPL_SLOTS\n}};", slots));
  text_->add(fmt::format(
      "#define TUNED_PARAMETER_COUNT {}\n#define IMPL_FIRST_FIELD {}\n"
      "#define IMPL_FIRST_PARAMETER {}\n#define IMPL_BUFFER_COUNT {}\n"
      "#define IMPL_KERNEL_COUNT {}\n#define IMPL_MOST_RANK {}\n#define IMPL_TEXT_SIZE {}",
      problem_->parameter_count, problem_->first_parameter - field_members_.size(),
      problem_->first_parameter, buffer_members_.size(), kernels_.size(), rank + 1,
      longest_value + kSpareTextBytes));
}

void CProblem::add_structs() {
  constexpr std::array kTypes{"int64_t", "double", "const char*"};
  std::string fields;
  auto member = field_members_.begin();
  for (const CaseField& field : problem_->case_fields) {
    for (std::size_t i = 0; i < field.variables.size(); ++i) {
      fields +=
          fmt::format("  {} {};  // {}\n", kTypes.at(static_cast<std::size_t>(storage_of(field))),
                      *member++, allowed_values_comment(field));
    }
  }
  text_->add(c_struct("What you fix. Start from tuned_default_case().", "case", fields));
  text_->add(
      c_struct("What was tuned.", "config", members_of_type("tuned_setting", parameter_members_)));
  text_->add(
      c_struct("The buffers' sizes.", "layouts", members_of_type("tuned_layout", buffer_members_)));
  constexpr std::array kRoles{"Input.", "Output.", "Scratch; null makes one for each enqueue.",
                              "Input and output."};
  std::string buffers;
  for (std::size_t i = 0; i < buffer_members_.size(); ++i) {
    const BufferSpec& buffer = problem_->buffers[i];
    const bool is_optional = buffer.role != BufferRole::scratch && buffer.when.text() != "true";
    buffers += fmt::format("  cl_mem {};  // {}{}\n", buffer_members_[i],
                           kRoles.at(static_cast<std::size_t>(buffer.role)),
                           is_optional ? " May be null in a case that gives it 0 bytes." : "");
  }
  text_->add(c_struct("The buffers and images.", "buffers", buffers));
}

std::string CProblem::case_initialiser(const Case& the_case) {
  std::vector<std::string> members;
  for (const CaseField& field : problem_->case_fields) {
    const CStorage storage = storage_of(field);
    for (const Value& part : field.unpack(*find_value(the_case, field.name))) {
      members.push_back(storage == CStorage::text   ? text_->string(part.to_string())
                        : storage == CStorage::real ? c_real(part.as_real())
                                                    : c_integer(part.as_integer()));
    }
  }
  return fmt::format("{{{}}}", members.empty() ? "0" : join(members));
}

std::string CProblem::config_initialiser(const NamedValues& config, std::string_view indent) {
  std::string text = "{\n";
  for (std::size_t i = 0; i < problem_->parameter_count; ++i) {
    const Value* value = find_value(config, problem_->parameter(i).name);
    text += fmt::format("{}{},  // {}\n", indent,
                        value != nullptr ? expressions_.initialiser(*value) : "IMPL_NO_VALUE",
                        problem_->parameter(i).name);
  }
  return fmt::format("{}{}IMPL_NO_VALUE}}", text, indent);
}

void CProblem::add_fields() {
  constexpr std::array kStorages{"IMPL_AS_INTEGER", "IMPL_AS_REAL", "IMPL_AS_TEXT"};
  std::string rows;
  auto member = field_members_.begin();
  Case defaults;
  for (const CaseField& field : problem_->case_fields) {
    defaults.push_back({field.name, field.defaults.front()});
    const CStorage storage = storage_of(field);
    std::vector<Value> spellings = field.choices;
    for (Value& spelling : spellings) {
      if (storage == CStorage::text) spelling = spelling.to_string();
      if (storage == CStorage::real) spelling = spelling.as_real();
    }
    std::string lists = "IMPL_NO_VALUE, IMPL_NO_VALUE";
    if (field.kind == CaseField::Kind::choice) {
      lists = expressions_.initialiser(spellings) + ", ";
      lists += expressions_.initialiser(field.choices);
    }
    const std::string refusal =
        text_->string(fmt::format("{} takes {}", field.name, field.describe_allowed()));
    for (std::size_t i = 0; i < field.variables.size(); ++i) {
      rows += fmt::format("    {{{}, offsetof(tuned_case, {}), {}, {:d}, {}, {}, {}}},\n", refusal,
                          *member++, kStorages.at(static_cast<std::size_t>(storage)),
                          field.known_at_run_time, c_integer(field.least), c_integer(field.most),
                          lists);
    }
  }
  text_->add(
      fmt::format("static const impl_field impl_fields[] = {{\n{}"
                  "    {{NULL, 0, 0, 0, 0, 0, IMPL_NO_VALUE, IMPL_NO_VALUE}}}};",
                  rows));
  text_->add(
      fmt::format("static const tuned_case impl_default_case = {};", case_initialiser(defaults)));
}

void CProblem::add_tables() {
  add_fields();
  std::string offsets;
  for (const std::string& member : parameter_members_) {
    offsets += fmt::format("    offsetof(tuned_config, {}),\n", member);
  }
  text_->add(fmt::format("static const size_t impl_setting_offsets[] = {{\n{}    0}};", offsets));
  text_->add(fmt::format("static const impl_value impl_baseline[] = {};",
                         config_initialiser(problem_->baseline, "    ")));
  std::string rows;
  for (std::size_t i = 0; i < buffer_members_.size(); ++i) {
    const BufferSpec& buffer = problem_->buffers[i];
    const bool is_scratch = buffer.role == BufferRole::scratch;
    const std::string missing =
        text_->string(fmt::format("the buffer {} is missing or too small", buffer.name));
    const std::string not_kept =
        is_scratch ? text_->string(fmt::format(
                         "the scratch buffer {} keeps what prepare makes, so it must be your own",
                         buffer.name))
                   : "NULL";
    rows += fmt::format(
        "    {{{0}, {1}, offsetof(tuned_buffers, {2}), offsetof(tuned_layouts, {2}), {3:d}, {4}, "
        "{5:d}}},\n",
        missing, not_kept, buffer_members_[i], is_scratch, buffer.image.channels,
        buffer.image.normalised);
  }
  text_->add(fmt::format(
      "static const impl_buffer impl_buffers[] = {{\n{}    {{NULL, NULL, 0, 0, 0, 0, 0}}}};",
      rows));
  std::vector<std::string> names;
  names.reserve(kernels_.size());
  for (const std::string& kernel : kernels_) names.push_back(text_->string(kernel));
  text_->add(fmt::format("static const char* const impl_kernel_names[] = {{{}}};", join(names)));
}

void CProblem::add_source() {
  std::string lines;
  std::string source = problem_->candidate.source;
  // It would end a string, and compilers take it as a space.
  std::ranges::replace(source, '\0', ' ');
  for (std::string_view rest = source; !rest.empty();) {
    const std::size_t size = std::min({rest.find('\n'), rest.size() - 1, kLongestCLiteral}) + 1;
    lines += fmt::format("    {},\n", c_literal(rest.substr(0, size)));
    rest.remove_prefix(size);
  }
  text_->add(fmt::format("static const char* const impl_source[] = {{\n{}    \"\\n\"}};", lines));
}

}  // namespace cltune

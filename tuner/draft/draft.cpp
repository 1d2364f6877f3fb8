#include "tuner/draft/draft.hpp"

#include <algorithm>
#include <cmath>

#include "tuner/draft/layout.hpp"
#include "tuner/support/error.hpp"
#include "tuner/support/json.hpp"
#include "tuner/support/text.hpp"

namespace cltune::draft {
namespace {

constexpr std::size_t kMostArguments = 256;
constexpr std::size_t kMostConstraints = 32;

/// A line of a JSON list or object.
struct Entry {
  std::string text;
  std::string comment;
};

std::string in_quotes(const std::string& text) {
  return to_text(Json(text));
}

std::string block(const std::vector<Entry>& entries, std::string_view brackets,
                  std::size_t indent) {
  std::string text{brackets[0], '\n'};
  for (const Entry& entry : entries) {
    text += std::string(indent + 2, ' ') + entry.text + (&entry == &entries.back() ? "" : ",");
    text += (entry.comment.empty() ? "" : "  // " + entry.comment) + "\n";
  }
  return text + std::string(indent, ' ') + brackets[1];
}

std::string json_expression(const std::string& text) {
  return parse_integer(text) ? text : in_quotes(text);
}

std::string json_list(std::vector<std::string> expressions) {
  for (std::string& text : expressions) text = json_expression(text);
  return "[" + join(expressions) + "]";
}

std::string rounded_up(const Polynomial& size) {
  std::string text = size.text();
  if (size.is_whole()) return text;
  for (std::size_t at = 0; (at = text.find("//", at)) != std::string::npos;) text.erase(at, 1);
  return "ceil(" + text + ")";
}

std::string global_size(const Dimension& dimension) {
  const Polynomial per_item = dimension.per_group / dimension.local;
  std::string extent = rounded_up(dimension.extent);
  if (per_item == 1) return extent;
  if (per_item.is_whole() && !per_item.varies())
    return fmt::format("ceil_div({}, {})", extent, per_item.text());
  if (dimension.per_group == 1)
    return dimension.extent.operand_text() + " * " + dimension.local.operand_text();
  return fmt::format("ceil_div({}, {}) * {}", extent, rounded_up(dimension.per_group),
                     dimension.local.operand_text());
}

/// A product as a list of its factors, the slowest first.
std::vector<std::string> shape_of(const ArgumentLayout& buffer) {
  if (buffer.size.terms().size() != 1 || !buffer.size.is_whole()) return {rounded_up(buffer.size)};
  const auto& [powers, factor] = *buffer.size.terms().begin();
  std::vector<std::string> shape;
  for (const auto& [name, power] : powers)
    shape.insert(buffer.slowest.has(name) ? shape.begin() : shape.end(), power, name);
  if (factor != 1 || shape.empty()) shape.push_back(Polynomial(factor).text());
  return shape;
}

std::string scalar(const std::string& type, const std::string& value) {
  return fmt::format("{{\"{}\": {}}}", type, value);
}

std::string any_value(const Numbers& numbers) {
  return is_floating(numbers.element) ? "0.5" : "1";
}

class DraftWriter {
 public:
  DraftWriter(Subject subject, const DraftRequest& request, Budget& budget)
      : subject_(std::move(subject)),
        kernel_(*subject_.program.find(subject_.kernel)),
        request_(request),
        budget_(budget) {}

  Draft run() {
    if (kernel_.arguments.size() > kMostArguments) {
      throw InputError("{} has more than the limit of {} arguments", kernel_.name, kMostArguments);
    }
    draft_.kernel = kernel_.name;
    for (const Tunable& macro : subject_.tunables) taken_.insert(macro.name);
    std::vector<std::string> names;
    names.reserve(kernel_.arguments.size());
    for (const Argument& argument : kernel_.arguments) names.push_back(take_name(argument.name));
    layout_ = lay_out(subject_.program, kernel_, names, subject_.tunables, {}, budget_);
    if (promote_block_sizes())
      layout_ = lay_out(subject_.program, kernel_, names, subject_.tunables, {}, budget_);
    for (const Tunable& macro : layout_.tunables) taken_.insert(macro.name);
    for (const std::string& define : request_.defines)
      options_.push_back({in_quotes("-D" + define)});
    add_case_values();
    for (const Tunable& macro : layout_.tunables) add_macro(macro);
    add_constraints();
    add_arguments();
    draft_.text = document();
    add_remarks();
    return std::move(draft_);
  }

 private:
  std::string take_name(std::string name) {
    while (!is_free_name(name) || !taken_.insert(name).second) name += '_';
    return name;
  }

  /// A macro such as ROWS sounds like the problem's size, but is a parameter if the layout shows
  /// it to be that of a work-group's share. Returns whether there is any.
  bool promote_block_sizes() {
    bool found = false;
    for (Tunable& macro : subject_.tunables) {
      if (macro.role != Tunable::Role::case_value || small_value_of(macro.name) > 0 ||
          !is_free_name(macro.name))
        continue;
      const bool is_share =
          std::ranges::any_of(layout_.dimensions, [&](const Dimension& dimension) {
            return !dimension.extent.has(macro.name) &&
                   (dimension.local.has(macro.name) ||
                    (dimension.is_guarded && dimension.per_group.has(macro.name)));
          });
      if (!is_share) continue;
      if (macro.value.empty()) macro.value = "4";
      const std::set<std::int64_t> values{1, 2, 4, 8, 16, integer_literal(macro.value).value_or(1)};
      macro.role = Tunable::Role::parameter;
      macro.values.assign(values.begin(), values.end());
      macro.note = "it sets a work-group's share";
      found = true;
    }
    return found;
  }

  /// Reports a guess, and returns its comment.
  std::string guess(const std::string& subject, const std::string& value, const std::string& note) {
    draft_.guesses.push_back({subject, note.empty() ? value : value + "; " + note});
    return note.empty() ? "" : "check: " + note;
  }

  [[nodiscard]] const Tunable* find_macro(const std::string& name, Tunable::Role role) const {
    const auto found = std::ranges::find(layout_.tunables, name, &Tunable::name);
    return found != layout_.tunables.end() && found->role == role ? &*found : nullptr;
  }

  [[nodiscard]] bool is_tuned(const Polynomial& polynomial) const {
    return polynomial.has([&](const std::string& name) {
      return find_macro(name, Tunable::Role::parameter) != nullptr;
    });
  }

  [[nodiscard]] bool is_known_at_build(const Polynomial& polynomial) const {
    return !polynomial.has([&](const std::string& name) {
      return find_macro(name, Tunable::Role::parameter) == nullptr &&
             find_macro(name, Tunable::Role::case_value) == nullptr;
    });
  }

  void add_case_values() {
    for (const auto& [name, value] : layout_.case_values) {
      taken_.insert(name);
      case_.push_back(
          {fmt::format(R"("{}": {{"default": {}, "known_at": "run"}})", name, value),
           guess(name, fmt::format("case value {}", value), "use a size that you need")});
    }
  }

  void add_parameter(const std::string& name, const Tunable& macro, const std::string& note) {
    std::vector<std::string> values;
    values.reserve(macro.values.size());
    for (const std::int64_t value : macro.values) values.push_back(std::to_string(value));
    parameters_.push_back({fmt::format("\"{}\": {}", name, json_list(values)),
                           guess(name, "parameter " + json_list(values), note)});
    baseline_.push_back(fmt::format("\"{}\": {}", name, macro.value));
    has_choice_ = has_choice_ || values.size() > 1;
  }

  void add_macro(const Tunable& macro) {
    const std::string& name = macro.name;
    switch (macro.role) {
      case Tunable::Role::parameter:
        add_parameter(name, macro, macro.note);
        break;
      case Tunable::Role::toggle: {
        const std::string toggle = take_name("WITH_" + name);
        add_parameter(toggle, macro, "defines " + name + "; remove it if that changes the result");
        options_.push_back({fmt::format(R"({{"when": "{}", "add": "-D{}"}})", toggle, name)});
        break;
      }
      case Tunable::Role::case_value:
        case_.push_back({fmt::format(R"("{}": {{"default": {}}})", name, macro.value),
                         guess(name, "case value " + macro.value, macro.note)});
        break;
      case Tunable::Role::type:
        case_.push_back({fmt::format(R"("{}": {{"values": ["{}"]}})", name, macro.value),
                         guess(name, "case value " + macro.value, macro.note)});
        break;
      case Tunable::Role::fixed:
        options_.push_back(
            {in_quotes("-D" + name + "=" + macro.value),
             macro.note.empty()
                 ? "this kernel does not depend on it"
                 : guess(name,
                         macro.value.empty() ? "defined as nothing" : "fixed at " + macro.value,
                         macro.note)});
        break;
      case Tunable::Role::untouched:
        break;
    }
  }

  void require_multiple(const Polynomial& whole, const Polynomial& part, const char* because) {
    const std::string text = fmt::format(R"({{"require": "{} % {} == 0", "because": "{}"}})",
                                         whole.operand_text(), part.operand_text(), because);
    if (constraints_.size() < kMostConstraints &&
        std::ranges::count(constraints_, text, &Entry::text) == 0)
      constraints_.push_back({text});
  }

  [[nodiscard]] double at_baseline(const Polynomial& polynomial) const {
    return polynomial.evaluate([&](const std::string& name) {
      return parse_real(std::ranges::find(layout_.tunables, name, &Tunable::name)->value)
          .value_or(1);
    });
  }

  void add_constraints() {
    for (const Bound& division : layout_.usage.divisions) {
      const Polynomial quotient = division.index / division.limit;
      if (!is_known_at_build(division.index) || !is_known_at_build(division.limit) ||
          !is_tuned(division.limit) || !division.limit.is_whole() ||
          division.index.terms().size() != 1 || quotient.is_whole()) {
        continue;
      }
      // The source's own values show whether the division is meant to be exact.
      if (std::fmod(at_baseline(division.index), at_baseline(division.limit)) != 0) continue;
      require_multiple(division.index, division.limit, "the kernel divides them");
    }
    for (const Dimension& dimension : layout_.dimensions) {
      if (dimension.is_guarded || dimension.per_group == 1) continue;
      require_multiple(dimension.extent, dimension.per_group, "no test of the index was found");
    }
  }

  [[nodiscard]] std::string type_name(const Type& type) const {
    return find_macro(type.macro, Tunable::Role::type) != nullptr && type.numbers.lanes == 1
               ? type.macro
               : type.numbers.name();
  }

  void add_buffer(std::size_t index) {
    const Type& type = kernel_.arguments[index].type;
    ArgumentLayout buffer = layout_.arguments[index];
    const auto seen = layout_.usage.seen_as.find(index);
    std::string name = type_name(type);
    std::string more;
    std::vector<std::string> shape = shape_of(buffer);
    if (type.kind == Type::Kind::image) {
      name = seen == layout_.usage.seen_as.end() ? "float" : seen->second.name();
      shape.clear();
      for (std::size_t side = type.image_dimensions; side-- > 0;) {
        const bool is_launched = side < layout_.dimensions.size() && layout_.dimensions.size() > 1;
        shape.push_back(is_launched ? rounded_up(layout_.dimensions[side].extent) : "256");
      }
      more = R"(, "image": "rgba")";
      buffer.note = "the image's channels and size";
    } else if (type.kind == Type::Kind::structure) {
      const ElementType first = type.fields.front().element;
      const bool is_uniform = std::ranges::all_of(
          type.fields, [&](const Numbers& field) { return field.element == first; });
      name = opencl_name_of(is_uniform ? first : ElementType::u8);
      shape.push_back(std::to_string(type.bytes() / (is_uniform ? size_of(first) : 1)));
      if (!is_uniform && buffer.role != "output") more = R"(, "data": {"constant": 0})";
      if (!is_uniform) buffer.note = R"(structs, as bytes; give real ones with {"raw": "file"})";
    } else if (seen != layout_.usage.seen_as.end() && type.bytes() == 1 &&
               seen->second.bytes() > 1) {
      // Bytes that the kernel casts: random ones would not be sensible numbers.
      name = opencl_name_of(seen->second.element);
      const Polynomial size = buffer.size / static_cast<double>(size_of(seen->second.element));
      if (!size.varies()) buffer.size = size;
      shape = shape_of(buffer);
    }
    has_output_ = has_output_ || buffer.role != "input";
    buffers_.push_back(
        {fmt::format(R"("{}": {{"role": "{}", "type": "{}", "shape": {}{}}})", buffer.name,
                     buffer.role, name, json_list(shape), more),
         guess(buffer.name, fmt::format("{}, {} [{}]", buffer.role, name, join(shape)),
               buffer.note)});
  }

  Entry argument_entry(std::size_t index) {
    const Type& type = kernel_.arguments[index].type;
    const std::string& name = kernel_.arguments[index].name;
    const ArgumentLayout& argument = layout_.arguments[index];
    const auto guessed = [&](const std::string& text, const std::string& note) {
      draft_.guesses.push_back({name, text + "; " + note});
      return Entry{text, "check " + name + ": " + note};
    };
    if (!argument.role.empty()) {
      add_buffer(index);
      return {in_quotes(argument.name)};
    }
    if (type.is_pointer)
      return guessed(scalar("local", json_expression(rounded_up(argument.size))), argument.note);
    if (type.kind == Type::Kind::sampler)
      return guessed(R"({"sampler": {}})", "the nearest pixel, clamped to the edge");
    if (type.kind == Type::Kind::structure) {
      std::vector<std::string> fields;
      fields.reserve(type.fields.size());
      for (const Numbers& field : type.fields)
        fields.push_back(scalar(field.name(), any_value(field)));
      return guessed(scalar("struct", "[" + join(fields) + "]"), "any values");
    }
    if (type.kind == Type::Kind::other) {
      draft_.warnings.push_back(fmt::format("the type of the argument {} is not understood", name));
      return guessed(scalar("int", "0"), "its type is not understood");
    }
    if (!type.is_integer() || type.numbers.lanes > 1)
      return guessed(scalar(type_name(type), any_value(type.numbers)), "any value");
    const std::string text = scalar(
        type_name(type), json_expression(argument.size.varies() ? "1" : argument.size.text()));
    return argument.note.empty() ? Entry{text} : guessed(text, argument.note);
  }

  void add_arguments() {
    for (std::size_t index = 0; index < kernel_.arguments.size(); ++index)
      arguments_.push_back(argument_entry(index));
    if (has_output_) return;
    draft_.warnings.push_back(
        kernel_.name + " seems to write no buffer, so nothing can be checked; correct the roles");
    buffers_.push_back({fmt::format(R"("{}": {{"role": "inout", "type": "int", "shape": [1]}})",
                                    take_name("unused")),
                        "a problem needs an output"});
  }

  std::string launch() {
    std::vector<std::string> global;
    std::vector<std::string> local;
    bool is_guarded = true;
    for (const Dimension& dimension : layout_.dimensions) {
      global.push_back(global_size(dimension));
      local.push_back(dimension.local.text());
      is_guarded = is_guarded && dimension.is_guarded;
    }
    std::vector<Entry> entries{
        {"\"kernel\": " + in_quotes(kernel_.name)},
        {"\"global\": " + json_list(global),
         guess("global", join(global), is_guarded ? "" : "the kernel does not show its size")},
        {"\"local\": " + json_list(local), guess("local", join(local), "")}};
    Polynomial bytes;
    for (const Polynomial& array : layout_.usage.local_arrays) bytes = bytes + array;
    if (is_tuned(bytes) && is_known_at_build(bytes))
      entries.push_back({"\"local_bytes\": " + json_expression(bytes.text())});
    entries.push_back({"\"arguments\": " + block(arguments_, "[]", 4)});
    return "[" + block(entries, "{}", 2) + "]";
  }

  /// For each of the twin's arguments, the kernel's with its name, or else the next of its type.
  [[nodiscard]] std::optional<std::vector<std::size_t>> match_arguments(
      const Function& twin) const {
    if (twin.arguments.size() > kernel_.arguments.size()) return std::nullopt;
    std::vector<std::size_t> matches;
    for (const Argument& argument : twin.arguments) {
      std::optional<std::size_t> match;
      for (std::size_t index = kernel_.arguments.size(); index-- > 0;) {
        const Argument& other = kernel_.arguments[index];
        const bool fits = other.type.kind == argument.type.kind &&
                          other.type.is_pointer == argument.type.is_pointer &&
                          other.type.numbers.element == argument.type.numbers.element &&
                          !other.type.is_local && std::ranges::count(matches, index) == 0;
        if (!fits) continue;
        if (other.name == argument.name ||
            std::ranges::count(twin.arguments, other.name, &Argument::name) == 0)
          match = index;
        if (other.name == argument.name) break;
      }
      if (!match) return std::nullopt;
      matches.push_back(*match);
    }
    return matches;
  }

  /// The twin's global and local sizes; empty if they need what the case does not have.
  std::optional<std::vector<Entry>> twin_sizes(const Function& twin,
                                               const std::vector<std::string>& names) {
    std::vector<Tunable> macros = layout_.tunables;
    for (Tunable& macro : macros) {
      if (macro.role == Tunable::Role::parameter) macro.role = Tunable::Role::fixed;
    }
    const Layout layout =
        lay_out(subject_.program, twin, names, macros, layout_.dimensions, budget_);
    std::vector<std::string> global;
    std::vector<std::string> local;
    bool needs_groups = false;
    for (Dimension dimension : layout.dimensions) {
      for (std::size_t index = macros.size(); index < layout.tunables.size(); ++index) {
        dimension.per_group = dimension.per_group.with(layout.tunables[index].name, 1);
        dimension.local = dimension.local.with(layout.tunables[index].name, 1);
      }
      const auto is_foreign = [&](const std::string& name) {
        return find_macro(name, Tunable::Role::case_value) == nullptr &&
               std::ranges::none_of(layout_.case_values,
                                    [&](const auto& value) { return value.first == name; });
      };
      if (dimension.extent.has(is_foreign) || dimension.per_group.has(is_foreign) ||
          dimension.local.has(is_foreign))
        return std::nullopt;
      needs_groups = needs_groups || !dimension.is_local_free;
      global.push_back(global_size(dimension));
      local.push_back(dimension.local.text());
    }
    std::vector<Entry> entries{{"\"global\": " + json_list(global)}};
    if (needs_groups) entries.push_back({"\"local\": " + json_list(local)});
    return entries;
  }

  Entry reference() {
    const Function* twin = twin_of(subject_.program, kernel_.name);
    const auto matches = twin != nullptr ? match_arguments(*twin) : std::nullopt;
    std::vector<std::string> names;
    std::vector<std::string> arguments;
    for (const std::size_t index : matches.value_or(std::vector<std::size_t>())) {
      names.push_back(layout_.arguments[index].name);
      arguments.push_back(arguments_[index].text);
    }
    auto entries = matches ? twin_sizes(*twin, names) : std::nullopt;
    if (!entries) {
      if (twin != nullptr)
        draft_.warnings.push_back(
            twin->name +
            " looks like a reference, but is called too differently to be drafted as one");
      return {R"("reference": "baseline")",
              guess("reference", "the baseline config",
                    "shows that tuning broke nothing, not that the kernel is right")};
    }
    draft_.reference = twin->name;
    entries->insert(entries->begin(),
                    {"\"kernel\": " + in_quotes(twin->name),
                     guess("reference", twin->name, "the plain version, going by its name")});
    entries->push_back({"\"arguments\": [" + join(arguments) + "]"});
    std::vector<Entry> keys{{"\"launches\": [" + block(*entries, "{}", 4) + "]"}};
    std::vector<std::string> options;
    options.reserve(request_.defines.size());
    for (const std::string& define : request_.defines) options.push_back("-D" + define);
    for (const Tunable& macro : layout_.tunables) {
      if (macro.role == Tunable::Role::fixed ||
          (macro.role == Tunable::Role::parameter && !macro.has_default)) {
        options.push_back("-D" + macro.name + "=" + macro.value);
      }
    }
    if (!options.empty())
      keys.insert(keys.begin(),
                  {"\"options\": " + json_list(options), "so that the rest of the file builds"});
    return {"\"reference\": " + block(keys, "{}", 2)};
  }

  std::string document() {
    std::vector<Entry> keys;
    const auto add = [&](const std::string& key, const std::vector<Entry>& entries,
                         const char* brackets) {
      if (!entries.empty()) keys.push_back({in_quotes(key) + ": " + block(entries, brackets, 2)});
    };
    if (!request_.schema.empty()) keys.push_back({"\"$schema\": " + in_quotes(request_.schema)});
    keys.push_back({"\"source\": " + in_quotes(request_.source_name)});
    std::vector<Entry> folders;
    folders.reserve(request_.include_folders.size());
    for (const std::string& folder : request_.include_folders)
      folders.push_back({in_quotes(folder)});
    add("include", folders, "[]");
    add("case", case_, "{}");
    add("parameters", parameters_, "{}");
    add("options", options_, "[]");
    add("constraints", constraints_, "[]");
    add("buffers", buffers_, "{}");
    keys.push_back({"\"launches\": " + launch()});
    keys.push_back({"\"baseline\": {" + join(baseline_) + "}"});
    keys.push_back(reference());
    return "// Drafted by \"cltune init\". Each \"check\" marks a guess.\n" + block(keys, "{}", 0) +
           "\n";
  }

  void add_remarks() {
    const Program& program = subject_.program;
    for (const Function& function : program.functions) {
      if (function.is_kernel && function.name != draft_.kernel && function.name != draft_.reference)
        draft_.other_kernels.push_back(function.name);
    }
    for (const std::string& name : program.missing_includes)
      draft_.warnings.push_back("the include " + name + " was not found; give its folder with -I");
    for (const std::string& text : program.errors)
      draft_.warnings.push_back("the source reaches #error " + text +
                                "; define what it needs with -D");
    if (!has_choice_)
      draft_.warnings.emplace_back(
          "nothing was found that can vary, so the space has one config; a #define becomes tunable "
          "inside an #ifndef");
  }

  Subject subject_;
  const Function& kernel_;
  const DraftRequest& request_;
  Budget& budget_;
  Layout layout_;
  Draft draft_;
  std::set<std::string> taken_;
  std::vector<Entry> case_, parameters_, options_, constraints_, buffers_, arguments_;
  std::vector<std::string> baseline_;
  bool has_output_ = false;
  bool has_choice_ = false;
};

std::string define_line(const std::string& define) {
  const std::size_t equals = define.find('=');
  const std::string name = define.substr(0, equals);
  if (!is_identifier(name) || define.find_first_of(" \t\r\n\\") != std::string::npos) {
    throw InputError("-D takes NAME or NAME=VALUE, without spaces, not \"{}\"", define);
  }
  return fmt::format("#define {} {}\n", name,
                     equals == std::string::npos ? "1" : define.substr(equals + 1));
}

}  // namespace
}  // namespace cltune::draft

namespace cltune {

Draft draft_problem(std::string_view source, const DraftRequest& request) {
  std::string text;
  for (const std::string& define : request.defines) text += draft::define_line(define);
  text += source;
  try {
    draft::Budget budget;
    return draft::DraftWriter(draft::find_subject(draft::tokenise(text, budget), request, budget),
                              request, budget)
        .run();
  } catch (const InputError& error) {
    throw InputError("{}: {}", request.source_name, error.what());
  }
}

}  // namespace cltune

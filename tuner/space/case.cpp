#include "tuner/space/case.hpp"

#include <algorithm>
#include <cmath>

#include "tuner/support/element.hpp"
#include "tuner/support/error.hpp"
#include "tuner/support/text.hpp"

namespace cltune {
namespace {

constexpr std::int64_t kMostCases = 10000;

std::string repeated_side(const CaseField& field, std::int64_t side) {
  return join(std::vector(field.variables.size(), std::to_string(side)), "x");
}

[[noreturn]] void refuse_case_value(const CaseField& field, std::string_view text) {
  throw InputError("{} cannot be \"{}\"; it takes {}", field.name, text, field.describe_allowed());
}

std::vector<Value> parse_sides(const CaseField& field, std::string_view text) {
  std::string spelled = to_lower(text);
  constexpr std::string_view kTimes = "×";
  for (std::size_t at = 0; (at = spelled.find(kTimes)) != std::string::npos;) {
    spelled.replace(at, kTimes.size(), "x");
  }
  std::vector<Value> sides;
  for (const std::string& piece : split(spelled, 'x')) {
    const auto side = parse_integer(piece);
    if (!side || *side < field.least || *side > field.most) refuse_case_value(field, text);
    sides.emplace_back(*side);
  }
  if (sides.size() == 1) sides.resize(field.variables.size(), Value(sides[0]));
  if (sides.size() != field.variables.size()) refuse_case_value(field, text);
  return sides;
}

std::vector<Value> parse_case_range(const CaseField& field, std::string_view text,
                                    std::size_t dots) {
  const auto first = parse_integer(trim(text.substr(0, dots)));
  const auto last = parse_integer(trim(text.substr(dots + 2)));
  if (!first || !last || *first < field.least || *last > field.most) refuse_case_value(field, text);
  const bool odd_only = field.kind == CaseField::Kind::extent;
  std::vector<Value> values;
  for (std::int64_t side = *first; side <= *last && std::ssize(values) <= kMostCases; ++side) {
    if (!odd_only || side % 2 != 0) {
      values.push_back(field.pack(std::vector(field.variables.size(), Value(side))));
    }
  }
  if (values.empty()) {
    throw InputError("{} \"{}\" holds no {}", field.name, text, odd_only ? "odd size" : "value");
  }
  return values;
}

/// A choice with several variables holds one value in each, and is written "a+b+c".
bool is_chain(const CaseField& field) {
  return field.kind == CaseField::Kind::choice && field.variables.size() > 1;
}

/// The links that are in use. A chain's last choice is the one that marks a link as unused.
std::vector<Value> parse_links(const CaseField& field, std::string_view text) {
  std::vector<Value> links;
  for (const std::string& piece : split(text, '+')) {
    const Value* match = match_value(field.choices, trim(piece));
    if (match == nullptr) refuse_case_value(field, text);
    if (*match != field.choices.back()) links.push_back(*match);
  }
  if (text.empty() || links.size() > field.variables.size()) refuse_case_value(field, text);
  return links;
}

}  // namespace

const Value* match_value(const std::vector<Value>& values, std::string_view text) {
  const auto first = [&](const auto& matches) -> const Value* {
    const auto found = std::ranges::find_if(values, matches);
    return found != values.end() ? &*found : nullptr;
  };
  if (const Value* exact = first([&](const Value& value) { return value.to_string() == text; })) {
    return exact;
  }
  const auto number = parse_real(text);
  const auto type = parse_element_type(text);
  return first([&](const Value& value) {
    if (number && value.is_number()) return value.as_real() == *number;
    return to_lower(value.to_string()) == to_lower(text) || (type && value == name_of(*type));
  });
}

std::vector<std::string> value_texts(const std::vector<Value>& values) {
  std::vector<std::string> texts;
  texts.reserve(values.size());
  for (const Value& value : values) texts.push_back(value.to_string());
  return texts;
}

std::vector<Value> CaseField::parse(std::string_view text) const {
  if (is_chain(*this)) {
    const std::vector<Value> links = parse_links(*this, text);
    return {links.empty() ? choices.back() : Value(join(value_texts(links), "+"))};
  }
  if (kind == Kind::choice) {
    const Value* match = match_value(choices, text);
    if (match == nullptr) refuse_case_value(*this, text);
    return {*match};
  }
  const std::size_t dots = text.find("..");
  if (dots != std::string_view::npos) return parse_case_range(*this, text, dots);
  return {pack(parse_sides(*this, text))};
}

std::vector<Value> CaseField::unpack(const Value& value) const {
  if (kind == Kind::extent) return parse_sides(*this, value.to_string());
  if (!is_chain(*this)) return {value};
  std::vector<Value> links = parse_links(*this, value.to_string());
  links.resize(variables.size(), choices.back());
  return links;
}

Value CaseField::pack(const std::vector<Value>& parts) const {
  const std::string text = join(value_texts(parts), is_chain(*this) ? "+" : "x");
  if (kind == Kind::choice) return parse(text).front();
  const std::vector<Value> sides = parse_sides(*this, text);
  return kind == Kind::extent ? Value(text) : sides.front();
}

double CaseField::log_distance(const Value& one, const Value& other) const {
  const std::vector<Value> ours = unpack(one);
  const std::vector<Value> theirs = unpack(other);
  double distance = 0;
  for (std::size_t i = 0; i < ours.size(); ++i) {
    distance += std::abs(std::asinh(ours[i].as_real()) - std::asinh(theirs[i].as_real()));
  }
  return distance;
}

std::string CaseField::describe_allowed() const {
  if (is_chain(*this)) {
    return fmt::format("up to {} of these, joined by +: {}", variables.size(),
                       join(value_texts(choices)));
  }
  if (kind == Kind::choice) return join(value_texts(choices));
  if (most == CaseField().most) return fmt::format("{} or more", repeated_side(*this, least));
  return fmt::format("{} to {}", repeated_side(*this, least), repeated_side(*this, most));
}

std::vector<Case> select_cases(const std::vector<CaseField>& fields,
                               const std::vector<Setting>& settings) {
  std::vector<Case> cases(1);
  for (const CaseField& field : fields) {
    std::vector<Value> values;
    for (const Setting& setting : settings) {
      if (setting.name != field.name) continue;
      for (const std::string& text : setting.values) {
        for (const Value& value : field.parse(text)) {
          if (std::ranges::find(values, value) == values.end()) values.push_back(value);
        }
      }
    }
    if (values.empty()) values = field.defaults;
    if (std::ssize(cases) * std::ssize(values) > kMostCases) {
      throw InputError("the values of {} make more than {} cases", field.name, kMostCases);
    }
    std::vector<Case> longer;
    for (const Case& shorter : cases) {
      for (const Value& value : values) longer.emplace_back(shorter).push_back({field.name, value});
    }
    cases = std::move(longer);
  }
  return cases;
}

}  // namespace cltune

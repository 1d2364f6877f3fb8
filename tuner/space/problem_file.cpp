#include "tuner/space/problem_file.hpp"

#include <filesystem>

#include "tuner/space/problem_sections.hpp"
#include "tuner/space/t1_file.hpp"
#include "tuner/support/error.hpp"

namespace cltune {
namespace {

constexpr std::int64_t kProblemFormat = 1;

std::string optional_text(const JsonNode& node, std::string_view key, const std::string& absent) {
  const JsonNode* text = node.find(key);
  return text != nullptr ? text->as_string() : absent;
}

void allow_only_parameters(const JsonNode& node, const Problem& problem) {
  std::vector<std::string> names;
  names.reserve(problem.parameter_count);
  for (std::size_t i = 0; i < problem.parameter_count; ++i) {
    names.push_back(problem.parameter(i).name);
  }
  node.allow_only(names);
}

NamedValues read_config(const JsonNode& node, const Problem& problem) {
  allow_only_parameters(node, problem);
  NamedValues config;
  for (const JsonNode& value : node.members()) config.push_back({value.key(), literal_of(value)});
  return config;
}

Start read_start(const JsonNode& node, const ProblemScope& scope, const Problem& problem) {
  node.allow_only({"when", "config"});
  allow_only_parameters(node.at("config"), problem);
  Start start;
  for (const JsonNode& value : node.at("config").members()) {
    if (value.is(JsonNode::Kind::object)) value.allow_only({"expression"});
    start.config.emplace_back(value.key(), value.is(JsonNode::Kind::object)
                                               ? scope.expression(value.at("expression"),
                                                                  ProblemScope::Parameters::refused)
                                               : Expression(literal_of(value), value.where()));
  }
  if (const JsonNode* when = node.find("when")) {
    start.when = scope.expression(*when, ProblemScope::Parameters::refused);
  }
  return start;
}

std::vector<Setting> read_preset(const JsonNode& node, const Problem& problem) {
  std::vector<Setting> settings;
  for (const JsonNode& values : node.members()) {
    Setting& setting = settings.emplace_back(Setting{values.key()});
    for (const JsonNode* value : one_or_many(values)) {
      setting.values.push_back(literal_of(*value).to_string());
    }
    if (setting.values.empty()) values.fail("needs at least one value");
    try {
      problem.check_names({setting});
    } catch (const InputError& error) {
      values.fail(error.what());
    }
  }
  return settings;
}

void read_work(const JsonNode& root, const ProblemScope& scope, Problem& problem) {
  constexpr auto kFixed = ProblemScope::Parameters::refused;
  if (const JsonNode* arithmetic = root.find("arithmetic")) {
    problem.arithmetic = scope.type(arithmetic->as_string(), *arithmetic, kFixed);
  }
  if (const JsonNode* work = root.find("work")) {
    work->allow_only({"flops", "bytes"});
    for (const JsonNode& count : work->members()) {
      (count.key() == "flops" ? problem.flops : problem.bytes) = scope.expression(count, kFixed);
    }
  }
}

}  // namespace

Problem parse_problem(const std::string& text, const std::string& file_name,
                      const ProblemFiles& files) {
  const JsonNode root = JsonNode::parse(text, file_name);
  Problem problem =
      is_t1(root) ? read_t1(root, file_name, files) : read_problem(root, file_name, files);
  problem.text = text;
  return problem;
}

Problem read_problem(const JsonNode& own, const std::string& file_name, const ProblemFiles& files) {
  if (const JsonNode* format = own.find("format");
      format != nullptr && format->as_integer() != kProblemFormat) {
    format->fail(fmt::format("this cltune reads format {}; format {} needs a newer release",
                             kProblemFormat, format->as_integer()));
  }
  own.allow_only({"format",     "uses",     "$schema",  "name",       "description", "source",
                  "include",    "options",  "case",     "parameters", "derived",     "constraints",
                  "arithmetic", "buffers",  "launches", "reference",  "exact",       "work",
                  "fpga",       "baseline", "starts",   "presets",    "split"});
  Problem problem{.name = optional_text(own, "name", std::filesystem::path(file_name).stem()),
                  .description = optional_text(own, "description", "")};
  const JsonNode root = with_parts(own, files, problem);
  ProblemScope scope(problem);
  read_variables(root, scope, problem);
  read_buffers(root, scope, files, problem);
  read_kernels(root, scope, files, problem);
  read_work(root, scope, problem);
  if (const JsonNode* fpga = root.find("fpga")) problem.hardware = read_hardware(*fpga, scope);
  if (const JsonNode* bands = root.find("split"))
    problem.split = read_split(*bands, scope, problem);
  if (const JsonNode* baseline = root.find("baseline")) {
    problem.baseline = read_config(*baseline, problem);
  }
  if (const JsonNode* presets = root.find("presets")) {
    for (const JsonNode& node : presets->members()) {
      problem.presets[node.key()] = read_preset(node, problem);
    }
  }
  if (const JsonNode* starts = root.find("starts")) {
    for (const JsonNode& node : starts->as_array()) {
      problem.starts.push_back(read_start(node, scope, problem));
    }
  }
  return problem;
}

}  // namespace cltune

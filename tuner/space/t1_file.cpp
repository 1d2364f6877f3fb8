#include "tuner/space/t1_file.hpp"

#include <algorithm>
#include <optional>
#include <utility>

#include "tuner/space/problem_scope.hpp"
#include "tuner/space/t1_arguments.hpp"
#include "tuner/space/t1_launch.hpp"
#include "tuner/space/t1_search.hpp"
#include "tuner/support/error.hpp"
#include "tuner/support/text.hpp"

namespace cltune {
namespace t1 {
namespace {

void check_kernel_fields(const JsonNode& kernel, Findings& findings) {
  findings.pass_over_others(kernel, {"Language", "KernelName", "KernelFile", "KernelTypeNames",
                                     "CompilerOptions", "GlobalSizeType", "GlobalSize", "LocalSize",
                                     "ProblemSize", "GridDivX", "GridDivY", "GridDivZ", "Arguments",
                                     "ReferenceArguments", "SharedMemory", "Profiling", "Device"});
  for (const char* key : {"SharedMemory", "Profiling"}) {
    const JsonNode* field = field_of(kernel, key);
    if (field != nullptr && literal_of(*field) != Value(0)) findings.pass_over(*field);
  }
  if (const JsonNode* device = field_of(kernel, "Device")) {
    findings.note(*device, "this has no effect; choose the device with --device");
  }
  if (const JsonNode* names = field_of(kernel, "KernelTypeNames");
      names != nullptr && !one_or_many(*names).empty()) {
    names->fail("OpenCL C has no templates");
  }
}

JsonNode translate_options(const JsonNode& kernel, Findings& findings) {
  const JsonNode* listed = field_of(kernel, "CompilerOptions");
  if (listed == nullptr) return JsonNode::array_at(kernel);
  std::vector<std::string> options;
  for (const JsonNode* option : one_or_many(*listed)) {
    if (option->as_string().starts_with("-std=c++")) {
      findings.note(*option, option->as_string() + " is no OpenCL option, and is left out");
    } else {
      options.push_back(option->as_string());
    }
  }
  // One text, since an option and its value may be two items.
  return JsonNode::string_at(*listed, join(options, " "));
}

/// The kernel's file is beside the T1 file or, as Kernel Tuner also allows, in the folder above.
std::pair<std::string, std::string> find_kernel_source(const JsonNode& file,
                                                       const ProblemFiles& files) {
  std::string cause;
  for (const std::string& name : {file.as_string(), "../" + file.as_string()}) {
    try {
      return {name, files.source(name, {})};
    } catch (const InputError& error) {
      if (cause.empty()) cause = error.what();
    }
  }
  file.fail(cause);
}

/// Empty if there is an obstacle. Each part is tried alone, so that all are named at once.
std::optional<Problem> runnable_problem(const JsonNode& kernel, const SpaceReader& space,
                                        const std::string& file_name, const ProblemFiles& files,
                                        Findings& findings) {
  findings.attempt([&] { check_kernel_fields(kernel, findings); });
  const JsonNode& language = kernel.at("Language");
  if (to_lower(language.as_string()) != "opencl") {
    language.fail(fmt::format("only OpenCL kernels can be run, not {}", language.as_string()));
  }
  JsonNode document = space.document();
  std::string source;
  Geometry geometry;
  Arguments arguments;
  findings.attempt([&] {
    const auto [name, text] = find_kernel_source(kernel.at("KernelFile"), files);
    document.add("source", JsonNode::string_at(kernel.at("KernelFile"), name));
    source = text;
  });
  findings.attempt([&] { document.add("options", translate_options(kernel, findings)); });
  findings.attempt([&] { geometry = translate_geometry(kernel, space, findings); });
  findings.attempt([&] { arguments = translate_arguments(kernel, space, files, findings); });
  if (!findings.obstacles().empty()) return std::nullopt;

  JsonNode derived = JsonNode::object_at(kernel);
  for (const auto& [name, formula] : geometry.macros) {
    if (space.has_parameter(name) || source.find(name) == std::string::npos) continue;
    derived.add(name, JsonNode::string_at(kernel, formula));
  }
  geometry.launch.add("kernel", kernel.at("KernelName"))
      .add("arguments", std::move(arguments.arguments));
  document.add("derived", std::move(derived))
      .add("buffers", std::move(arguments.buffers))
      .add("launches", std::move(geometry.launch));
  Problem problem = read_problem(document, file_name, files);
  for (Variable& variable : problem.variables) {
    if (variable.kind == Variable::Kind::derived) variable.macro = variable.name;
  }
  return problem;
}

/// The space, with a kernel that needs nothing of any device.
Problem countable_problem(const SpaceReader& space, const std::string& file_name) {
  const JsonNode idle = JsonNode::parse(R"({
    "source": "none",
    "buffers": {"none": {"role": "output", "type": "'u8'", "shape": 1}},
    "launches": {"kernel": "none", "global": 1, "arguments": ["none"]}})",
                                        file_name);
  JsonNode document = space.document();
  for (const JsonNode& member : idle.members()) document.add(member.key(), member);
  const auto no_source = [](const std::string&, const std::vector<std::string>&) {
    return std::string();
  };
  return read_problem(document, file_name, {.source = no_source});
}

}  // namespace
}  // namespace t1

bool is_t1(const JsonNode& root) {
  return root.is(JsonNode::Kind::object) && (root.find("ConfigurationSpace") != nullptr ||
                                             root.find("KernelSpecification") != nullptr);
}

Problem read_t1(const JsonNode& root, const std::string& file_name, const ProblemFiles& files) {
  t1::Findings findings;
  const auto check_sections = [&] {
    findings.pass_over_others(root, {"$schema", "General", "ConfigurationSpace", "Search", "Budget",
                                     "BenchmarkConfig", "KernelSpecification"});
  };
  // With no space to count, a misspelt section is the error.
  root.find("ConfigurationSpace") == nullptr ? check_sections() : findings.attempt(check_sections);
  const t1::SpaceReader space(root, findings);
  // First, so that a fault in the space is an error and not an obstacle.
  Problem problem = t1::countable_problem(space, file_name);

  SearchAdvice advice;
  std::string objective;
  findings.attempt([&] { objective = t1::read_objective(root, findings); });
  findings.attempt([&] { advice = t1::read_search_advice(root, findings); });
  advice.objective = objective;
  findings.attempt([&] {
    const JsonNode& kernel = root.at("KernelSpecification");
    if (auto runnable = t1::runnable_problem(kernel, space, file_name, files, findings)) {
      problem = std::move(*runnable);
    }
  });
  space.finish(problem);
  problem.advice = std::move(advice);
  problem.obstacle = findings.obstacles();
  for (std::string& note : findings.notes(file_name)) problem.notes.push_back(std::move(note));
  return problem;
}

}  // namespace cltune

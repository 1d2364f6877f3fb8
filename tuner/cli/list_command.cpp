#include "tuner/cli/command.hpp"
#include "tuner/cli/console.hpp"
#include "tuner/space/catalogue.hpp"
#include "tuner/space/overview.hpp"
#include "tuner/support/json.hpp"
#include "tuner/support/text.hpp"

namespace cltune::cli {
namespace {

Json values_json(const std::vector<Value>& values) {
  Json list = Json::array();
  for (const Value& value : values) list.push_back(json_of(value));
  return list;
}

Json problem_json(const Problem& problem) {
  Json json{{"name", problem.name},
            {"description", problem.description},
            {"case", Json::object()},
            {"parameters", Json::object()}};
  for (const CaseField& field : problem.case_fields) {
    json["case"][field.name] = {{"takes", field.describe_allowed()},
                                {"default", values_json(field.defaults)},
                                {"known_at", field.known_at_run_time ? "run" : "build"}};
  }
  for (const ParameterOverview& parameter : overview_of_parameters(problem)) {
    json["parameters"][parameter.axis.name] = values_json(parameter.axis.values);
  }
  return json;
}

void print_problem(const Problem& problem) {
  fmt::print("{}: {}\n\n", printable(problem.name), printable(problem.description));
  Table fields({"case", "takes", "default"});
  for (const CaseField& field : problem.case_fields) {
    fields.add_row({field.name, field.describe_allowed(), join(value_texts(field.defaults))});
  }
  fields.print("  ");
  fmt::print("\n");
  Table parameters({"parameter", "values"});
  for (const auto& [axis, varies] : overview_of_parameters(problem)) {
    parameters.add_row(
        {axis.name, join(value_texts(axis.values)) + (varies ? " (by device and case)" : "")});
  }
  parameters.print("  ");
}

ExitCode run_list(const std::string& only, bool as_json) {
  Json list = Json::array();
  for (const std::string& name : only.empty() ? builtin_problem_names() : std::vector{only}) {
    const Problem problem = load_problem(name);
    if (!as_json && !list.empty()) fmt::print("\n");
    if (!as_json) print_problem(problem);
    list.push_back(problem_json(problem));
  }
  if (as_json) print_json({{"problems", list}});
  return exit_done;
}

}  // namespace

Command add_list_command(CLI::App& app) {
  const auto as_json = std::make_shared<bool>(false);
  const auto only = std::make_shared<std::string>();
  CLI::App* parser = app.add_subcommand("list", "List the built-in problems");
  parser->add_option("problem", *only, "Only this one: a built-in name or a problem file");
  parser->add_flag("--json", *as_json, "Print one JSON document");
  return {parser, [only, as_json] { return run_list(*only, *as_json); }};
}

}  // namespace cltune::cli

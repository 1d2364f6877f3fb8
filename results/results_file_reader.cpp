#include <algorithm>
#include <filesystem>
#include <set>

#include "results/dates.hpp"
#include "results/json_stream.hpp"
#include "results/results_file.hpp"
#include "tuner/space/problem_file.hpp"
#include "tuner/support/error.hpp"
#include "tuner/support/hash.hpp"
#include "tuner/support/json.hpp"

namespace cltune {
namespace {

using NodeKind = JsonNode::Kind;

Json plain_json(const JsonNode& node) {
  if (node.is(NodeKind::null)) return nullptr;
  if (node.is(NodeKind::boolean)) return node.as_bool();
  if (node.is(NodeKind::integer)) return node.as_integer();
  if (node.is(NodeKind::string)) return node.as_string();
  if (node.is(NodeKind::real)) return node.as_real();
  Json json = node.is(NodeKind::array) ? Json::array() : Json::object();
  if (json.is_array()) {
    for (const JsonNode& item : node.as_array()) json.push_back(plain_json(item));
  } else {
    for (const JsonNode& member : node.members()) json[member.key()] = plain_json(member);
  }
  return json;
}

/// Gives the node's place to the errors of a function that knows none.
template <typename Function>
auto at_place(const JsonNode& node, const Function& function) {
  try {
    return function();
  } catch (const std::bad_optional_access&) {
    node.fail("it names an unknown type");
  } catch (const Json::exception& error) {
    node.fail(cause_of(error));
  } catch (const Error& error) {
    node.fail(error.what());
  }
}

/// The library would turn a real into an integer without a look at its size.
void require_integers(const JsonNode& node) {
  if (node.is(NodeKind::real)) (void)node.as_integer();
  if (node.is(NodeKind::array)) std::ranges::for_each(node.as_array(), require_integers);
  if (node.is(NodeKind::object)) std::ranges::for_each(node.members(), require_integers);
}

template <typename Item>
Item converted(const JsonNode& node) {
  (void)node.members();
  return at_place(node, [json = plain_json(node)] { return json.get<Item>(); });
}

template <typename Parse>
auto parsed_name(const JsonNode& node, const Parse& parse) {
  return at_place(node, [&, name = node.as_string()] { return parse(name); });
}

const JsonNode* present(const JsonNode& object, std::string_view key) {
  const JsonNode* node = object.find(key);
  return node != nullptr && !node->is(NodeKind::null) ? node : nullptr;
}

double amount_of(const JsonNode& node) {
  if (node.as_real() < 0) node.fail("it cannot be below 0");
  return node.as_real();
}

std::optional<double> optional_amount(const JsonNode& object, std::string_view key) {
  const JsonNode* node = present(object, key);
  return node != nullptr ? std::optional(amount_of(*node)) : std::nullopt;
}

std::size_t count_at(const JsonNode& node) {
  (void)amount_of(node);
  return node.as_integer();
}

std::string timestamp_of(const JsonNode& object) {
  const JsonNode& node = object.at("timestamp");
  const auto date = stored_date(node.as_string());
  if (!date) node.fail("it must be a date such as 2026-01-31T09:30:00Z");
  return *date;
}

NamedValues values_at(const JsonNode& node) {
  (void)node.members();
  return at_place(node, [json = plain_json(node)] { return named_values_from(json); });
}

std::string joined_lines(const JsonNode& lines) {
  std::string text;
  for (const JsonNode& line : lines.as_array()) {
    if (&line != lines.as_array().data()) text += '\n';
    if (!line.is(NodeKind::object)) {
      text += line.as_string();
      continue;
    }
    const std::string& wide = line.at("latin1").as_string();
    for (std::size_t i = 0; i < wide.size(); ++i) {
      const auto byte = static_cast<unsigned char>(wide[i]);
      if (byte > 0xC3) line.fail("it has a character outside Latin-1");
      text += static_cast<char>(byte < 0x80 ? byte : byte << 6 | (wide[++i] & 0x3F));
    }
  }
  return text;
}

Problem problem_at(const JsonNode& node) {
  const auto source = [&](const std::string& name, const std::vector<std::string>&) {
    return joined_lines(node.at("sources").at(name));
  };
  const auto data = [&](const std::string& name, bool) {
    const JsonNode& file = node.at("data_files").at(name);
    require_integers(file.at("shape"));
    return converted<DataFile>(file);
  };
  const std::string text = joined_lines(node.at("text"));
  const std::string name = node.at("name").as_string();
  Problem problem = at_place(node.at("text"), [&] {
    return parse_problem(text, name + ".json", {source, data});
  });
  problem.name = name;
  problem.origin = std::filesystem::path(node.at("file").as_string()).filename();
  return problem;
}

Trial trial_at(const JsonNode& node, const JsonNode& config) {
  Trial trial{.config = values_at(config)};
  trial.plan_key = node.at("plan").as_string();
  trial.outcome.status = parsed_name(node.at("status"), parse_status);
  trial.created_at = timestamp_of(node);
  if (const JsonNode* message = present(node, "message"))
    trial.outcome.message = message->as_string();
  for (const Source source : {Source::modelled, Source::compiler, Source::measured}) {
    const JsonNode* group = present(node, name_of(source));
    if (group == nullptr) continue;
    for (const JsonNode& item : group->members()) {
      const std::size_t dot = item.key().find('.');
      if (dot == std::string::npos) item.fail("its name must be a stage and a metric: run.time_ms");
      trial.outcome.observations.push_back(
          {item.key().substr(0, dot), item.key().substr(dot + 1), item.as_real(), source});
    }
  }
  if (trial.outcome.time_ms().value_or(0) < 0) node.fail("its time cannot be below 0");
  return trial;
}

/// Adds the trial unless it is listed already.
Trial among_trials(Trial trial, std::vector<Trial>& trials) {
  const auto listed = std::ranges::find_if(trials, [&](const Trial& other) {
    return other.plan_key == trial.plan_key && other.created_at == trial.created_at &&
           other.config == trial.config;
  });
  if (listed != trials.end()) return *listed;
  trial.id = std::ssize(trials);
  return trials.emplace_back(std::move(trial));
}

Counts counts_at(const JsonNode& result) {
  const JsonNode& node = result.at("counts");
  Counts counts{count_at(node.at("space")), count_at(node.at("tried")),
                count_at(node.at("reused"))};
  for (const JsonNode& reason : result.at("pruned_by").members()) {
    counts.pruned_by_reason[reason.key()] = count_at(reason);
  }
  for (const Status status : kStoredStatuses) {
    const std::string name = name_of(status);
    if (const std::size_t count = count_at(node.at(name))) counts.by_status[name] = count;
  }
  counts.estimated = present(node, "estimated") != nullptr && node.at("estimated").as_bool();
  counts.converged = result.at("study").at("converged").as_bool();
  return counts;
}

FpgaSummary fpga_summary_at(const JsonNode& node) {
  require_integers(node.at("designs"));
  for (const char* resource : {"logic", "registers", "ram_blocks", "dsps"}) {
    (void)node.at("shares").at(resource);
  }
  (void)node.at("figures").at("fmax_mhz");
  for (const JsonNode& figure : node.at("low").members()) (void)node.at("high").at(figure.key());
  auto summary = converted<FpgaSummary>(node);
  summary.bitstream.clear();
  return summary;
}

Target target_at(const JsonNode& result, const JsonNode& description) {
  for (const JsonNode& member : description.members()) {
    if (member.key() != "facts") require_integers(member);
  }
  auto target = converted<Target>(description);
  // What a reviewer sees in the result is what holds.
  target.name = result.at("device").as_string();
  target.type = result.at("device_type").as_string();
  target.platform = result.at("platform").as_string();
  target.driver = result.at("driver").as_string();
  return target;
}

Case case_at(const JsonNode& node, const Problem& problem) {
  Case the_case;
  std::vector<std::string> names;
  const NamedValues given = values_at(node);
  for (const CaseField& field : problem.case_fields) {
    const JsonNode& place = node.at(names.emplace_back(field.name));
    const std::string text = find_value(given, field.name)->to_string();
    const std::vector<Value> values = at_place(place, [&] { return field.parse(text); });
    if (values.size() != 1) place.fail("it must be one value");
    the_case.push_back({field.name, values.front()});
  }
  node.allow_only(names);
  return the_case;
}

Study study_at(const JsonNode& result, const JsonNode& target, const Problem& problem) {
  const JsonNode& node = result.at("study");
  const auto parse_type = [](const std::string& name) { return parse_element_type(name).value(); };
  Study study{.key = node.at("key").as_string(),
              .problem = problem.name,
              .origin = problem.origin,
              .target = target_at(result, target),
              .the_case = case_at(result.at("case"), problem),
              .work = {optional_amount(node, "flops"), amount_of(node.at("bytes")),
                       parsed_name(node.at("storage"), parse_type),
                       parsed_name(result.at("arithmetic"), parse_type)},
              .verified_by = result.at("verified").as_bool()
                                 ? parsed_name(result.at("verified_by"), parse_verification)
                                 : Verification::none,
              .opened_at = timestamp_of(node)};
  // Once the device has been edited, its trials must not pass for those of the original.
  if (study.target.key() != target.key()) study.key = fingerprint(study.key + study.target.key());
  const JsonNode* from = present(result, "imported_from");
  if (from != nullptr && from->as_string() == Study::kShipped)
    study.imported_from = Study::kShipped;
  return study;
}

Result result_at(const JsonNode& node, StudyRecord& record) {
  const std::vector<JsonNode>& bounds = node.at("time_ci_ms").as_array();
  if (bounds.size() != 2) node.at("time_ci_ms").fail("it must be a lower and an upper bound");
  Result result{
      .study = record.study,
      .winner = among_trials(trial_at(node.at("winner_trial"), node.at("config")), record.trials),
      .time_ms = amount_of(node.at("time_ms")),
      .time_low_ms = amount_of(bounds[0]),
      .time_high_ms = amount_of(bounds[1]),
      .source = parsed_name(node.at("source"), parse_source),
      .baseline_ms = optional_amount(node, "baseline_ms"),
      .transfer_ms = optional_amount(node, "transfer_ms"),
      .limit_ms = optional_amount(node.at("study"), "limit_ms"),
      .counts = counts_at(node),
      .created_at = timestamp_of(node)};
  if (result.winner->outcome.status != Status::ok) node.fail("the winner's status must be ok");
  if (const JsonNode* baseline = present(node, "baseline_trial")) {
    result.baseline = among_trials(trial_at(*baseline, node.at("baseline_config")), record.trials);
  }
  if (result.baseline_ms) {
    result.baseline_source = parsed_name(node.at("baseline_source"), parse_source);
  }
  if (record.study.target.type == "fpga") result.fpga = fpga_summary_at(node.at("fpga_summary"));
  if (const JsonNode* objective = present(node, "objective"))
    result.objective = parsed_name(*objective, parse_objective);
  if (present(node, "energy_summary") != nullptr || result.objective != Objective::time) {
    result.energy = converted<EnergySummary>(node.at("energy_summary"));
  }
  return result;
}

StudyRecord record_at(const JsonNode& node, const JsonNode& target, const Problem& problem) {
  const JsonNode& supplied = node.at("study").at("supplied");
  if (const JsonNode* inputs = present(supplied, "inputs")) {
    for (const JsonNode& input : inputs->members()) require_integers(input.at("shape"));
  }
  StudyRecord record{study_at(node, target, problem), converted<Supplied>(supplied)};
  if (const JsonNode* trials = present(node, "trials")) {
    for (const JsonNode& trial : trials->as_array()) {
      const std::int64_t id = std::ssize(record.trials);
      record.trials.emplace_back(trial_at(trial, trial.at("config"))).id = id;
    }
  }
  record.result = result_at(node, record);
  if (const JsonNode* others = present(node, "other_winners")) {
    std::set<Objective> seen{record.result->objective};
    for (const JsonNode& other : others->as_array()) {
      Result result = result_at(other, record);
      if (!seen.insert(result.objective).second)
        other.fail("an earlier winner has the same objective");
      record.other_winners.push_back(std::move(result));
    }
  }
  return record;
}

}  // namespace

bool is_results_file(std::string_view text) {
  return text.find(fmt::format("\"{}\"", kResultsFileMark)) != std::string_view::npos;
}

ResultsFile read_results_file(std::string_view text, const std::string& file_name) {
  if (!is_results_file(text)) {
    throw InputError(
        "{} is neither a cltune database nor a results file, which \"cltune export --format json\" "
        "writes",
        file_name);
  }
  const JsonNode root = JsonNode::parse(text, file_name);
  if (const JsonNode& version = root.at(kResultsFileMark);
      version.as_integer() != kResultsFileVersion) {
    version.fail(fmt::format("this cltune reads version {}; version {} needs a newer release",
                             kResultsFileVersion, version.as_integer()));
  }
  ResultsFile file{problem_at(root.at("problem"))};
  std::set<std::string> keys;
  for (const JsonNode& node : root.at("results").as_array()) {
    const JsonNode& target = root.at("targets").at(node.at("target").as_string());
    const Study& study = file.records.emplace_back(record_at(node, target, file.problem)).study;
    if (!keys.insert(study.key).second) node.fail("an earlier result has the same study.key");
    for (const JsonNode& fact : target.at("facts").members()) {
      file.facts[study.target.key()][fact.key()] = amount_of(fact);
    }
  }
  return file;
}

}  // namespace cltune

#include "results/t4_study.hpp"

#include <algorithm>
#include <array>
#include <filesystem>

#include "results/dates.hpp"
#include "results/t4.hpp"
#include "tuner/support/error.hpp"
#include "tuner/support/hash.hpp"
#include "tuner/support/json.hpp"

namespace cltune {
namespace {

constexpr int kDescriptionVersion = 1;

constexpr auto kResultFigures =
    std::to_array<std::pair<const char*, std::optional<double> Result::*>>(
        {{"time_ms", &Result::time_ms},
         {"time_low_ms", &Result::time_low_ms},
         {"time_high_ms", &Result::time_high_ms},
         {"baseline_ms", &Result::baseline_ms},
         {"transfer_ms", &Result::transfer_ms},
         {"limit_ms", &Result::limit_ms}});

Json describe_winner(const Result& result, const std::vector<Trial>& trials) {
  const auto place_of = [&](const std::optional<Trial>& trial) {
    return trial ? Json(std::ranges::find(trials, trial->id, &Trial::id) - trials.begin()) : Json();
  };
  Json json{{"result", place_of(result.winner)},
            {"source", name_of(result.source)},
            {"baseline_result", place_of(result.baseline)},
            {"baseline_source", name_of(result.baseline_source)},
            {"counts", result.counts},
            {"fpga", json_or_null(result.fpga)},
            {"command", result.command},
            {"timestamp", result.created_at},
            {"objective", name_of(result.objective)},
            {"energy", json_or_null(result.energy)}};
  for (const auto& [name, member] : kResultFigures) json[name] = json_or_null(result.*member);
  return json;
}

std::string text_in(const Json& object, const std::string& key) {
  const Json& value = member_of(object, key);
  if (!value.is_string()) throw InputError("\"{}\" must be a string", key);
  return value.get<std::string>();
}

std::optional<double> number_in(const Json& object, const std::string& key) {
  const Json& value = member_of(object, key);
  if (value.is_null()) return std::nullopt;
  if (!value.is_number()) throw InputError("\"{}\" must be a number", key);
  return value.get<double>();
}

std::string date_in(const Json& object, const std::string& key) {
  const auto date = stored_date(text_in(object, key));
  if (!date) throw InputError("\"{}\" must be a date such as 2026-01-31T09:30:00Z", key);
  return *date;
}

ElementType type_in(const Json& object, const std::string& key) {
  const auto type = parse_element_type(text_in(object, key));
  if (!type) throw InputError("\"{}\" must be a type such as fp32", key);
  return *type;
}

Result read_winner(const Json& json, const std::vector<Trial>& trials) {
  const auto trial_in = [&](const std::string& key) -> std::optional<Trial> {
    const Json& place = member_of(json, key);
    if (place.is_null()) return std::nullopt;
    const auto found =
        std::ranges::find_if(trials, [&](const Trial& one) { return place == one.id; });
    if (found == trials.end()) throw InputError("\"{}\" is the place of no trial", key);
    return *found;
  };
  Result result{.winner = trial_in("result"),
                .source = parse_source(text_in(json, "source")),
                .baseline = trial_in("baseline_result"),
                .baseline_source = parse_source(text_in(json, "baseline_source")),
                .counts = member_of(json, "counts"),
                .command = text_in(json, "command"),
                .created_at = date_in(json, "timestamp")};
  if (const Json& fpga = member_of(json, "fpga"); !fpga.is_null())
    result.fpga = fpga.get<FpgaSummary>();
  if (json.contains("objective")) result.objective = parse_objective(text_in(json, "objective"));
  if (const Json energy = json.value("energy", Json()); !energy.is_null())
    result.energy = energy.get<EnergySummary>();
  if (result.objective != Objective::time && !result.energy) {
    throw InputError("the {} winner needs its \"energy\"", name_of(result.objective));
  }
  for (const auto& [name, member] : kResultFigures) result.*member = number_in(json, name);
  if (!result.winner || result.winner->outcome.status != Status::ok ||
      result.time_ms.value_or(0) <= 0 || !result.time_low_ms != !result.time_high_ms) {
    throw InputError("the winner needs a correct result, a time above 0, and both bounds or none");
  }
  return result;
}

void add_unknown_keys(const Json& given, const Json& known, const std::string& path,
                      std::vector<std::string>& unknown) {
  for (const auto& [key, value] : given.items()) {
    if (!known.contains(key)) {
      unknown.push_back(path + key);
    } else if (value.is_object() && known.at(key).is_object()) {
      add_unknown_keys(value, known.at(key), path + key + ".", unknown);
    }
  }
}

}  // namespace

const Json& member_of(const Json& object, const std::string& key) {
  if (!object.contains(key)) throw InputError("\"{}\" is missing", key);
  return object.at(key);
}

std::string invalidity_of(Status status) {
  switch (status) {
    case Status::ok:
      return "correct";
    case Status::wrong:
      return "correctness";
    case Status::build_failed:
      return "compile";
    case Status::timed_out:
      return "timeout";
    default:
      return "runtime";
  }
}

Json describe_study(const StudyRecord& record) {
  const Study& study = record.study;
  Json others = Json::array();
  for (const Result& other : record.other_winners)
    others.push_back(describe_winner(other, record.trials));
  return {{"version", kDescriptionVersion},
          {"study", study.key},
          {"problem", study.problem},
          {"problem_file", std::filesystem::path(study.origin).filename().string()},
          {"case", json_of(study.the_case)},
          {"device", study.target},
          {"verified_by", name_of(study.verified_by)},
          {"supplied", record.supplied},
          {"storage", name_of(study.work.storage)},
          {"arithmetic", name_of(study.work.arithmetic)},
          {"flops", json_or_null(study.work.flops)},
          {"bytes", study.work.bytes},
          {"timestamp", study.opened_at},
          {"winner", record.result ? describe_winner(*record.result, record.trials) : Json()},
          {"other_winners", others}};
}

std::vector<std::string> read_study(const Json& description, StudyRecord& record) {
  if (member_of(description, "version") != kDescriptionVersion) {
    throw InputError("a newer cltune wrote it; this one reads version {}", kDescriptionVersion);
  }
  record.study = {
      .key = text_in(description, "study"),
      .problem = text_in(description, "problem"),
      .origin = text_in(description, "problem_file"),
      .target = member_of(description, "device"),
      .the_case = named_values_from(member_of(description, "case")),
      .work = {number_in(description, "flops"), number_in(description, "bytes").value_or(0),
               type_in(description, "storage"), type_in(description, "arithmetic")},
      .verified_by = parse_verification(text_in(description, "verified_by")),
      .opened_at = date_in(description, "timestamp"),
      .has_problem = false};
  record.supplied = member_of(description, "supplied").get<Supplied>();
  if (const Json& winner = member_of(description, "winner"); !winner.is_null()) {
    record.result = read_winner(winner, record.trials);
  }
  for (const Json& other : description.value("other_winners", Json::array())) {
    record.other_winners.push_back(read_winner(other, record.trials));
  }
  std::vector<std::string> unknown;
  add_unknown_keys(description, describe_study(record), "", unknown);
  return unknown;
}

void name_foreign_study(Study& study, const std::string& problem, const std::string& device,
                        const std::string& device_type, const Case& the_case) {
  study.problem = problem;
  study.target = {.name = device.empty() ? study.target.name : device,
                  .type = device_type,
                  .vendor = "other",
                  .platform = "another tuner"};
  study.the_case = the_case;
  study.key = fingerprint(to_text(Json::array({problem, study.target.key(), json_of(the_case)})));
  study.key += Study::kForeignMark;
  // Tuners write "correct" whether or not they compared the outputs with anything.
  study.verified_by = Verification::none;
  study.has_problem = false;
}

}  // namespace cltune

#include <algorithm>
#include <filesystem>

#include "results/result_json.hpp"
#include "results/results_file.hpp"
#include "tuner/support/json.hpp"

namespace cltune {
namespace {

/// JSON holds only Unicode, and a source must come back byte for byte.
Json exact_line(std::string_view line) {
  if (Json text = line; Json::parse(to_text(text)) == text) return text;
  std::string widened;
  for (const unsigned char byte : line) {
    if (byte >= 0x80) widened += static_cast<char>(0xC0 | byte >> 6);
    widened += static_cast<char>(byte & (byte >= 0x80 ? 0xBF : 0x7F));
  }
  return {{"latin1", widened}};
}

Json exact_lines(std::string_view text) {
  Json lines = Json::array();
  for (std::size_t start = 0; start <= text.size();) {
    const std::size_t end = std::min(text.find('\n', start), text.size());
    lines.push_back(exact_line(text.substr(start, end - start)));
    start = end + 1;
  }
  return lines;
}

Json filed_problem(const Problem& problem) {
  Json sources = Json::object();
  for (const auto& [name, text] : problem.sources) sources[name] = exact_lines(text);
  return {{"name", problem.name},
          {"file", std::filesystem::path(problem.origin).filename().string()},
          {"data_files", problem.data_files},
          {"text", exact_lines(problem.text)},
          {"sources", sources}};
}

Json filed_trial(const Trial& trial, bool with_config) {
  const Outcome& outcome = trial.outcome;
  Json json = Json::object();
  if (with_config) json["config"] = json_of(trial.config);
  json["status"] = name_of(outcome.status);
  std::map<std::string, const Observation*> latest;
  for (const Observation& item : outcome.observations)
    latest[item.stage + "." + item.metric] = &item;
  for (const auto& [name, item] : latest) json[name_of(item->source)][name] = item->value;
  // Compilers' logs are long, and name their temporary files.
  if (!outcome.message.empty() && outcome.message.find_first_of("/\n") == std::string::npos) {
    json["message"] = outcome.message;
  }
  json["plan"] = trial.plan_key;
  json["timestamp"] = trial.created_at;
  return json;
}

/// Taking every so many, whatever their times, keeps the spread and the course of the search.
Json sampled_trials(const StudyRecord& record, std::size_t most) {
  const std::vector<const Result*> winners = record.winners();
  const auto is_needed = [&](const Trial& trial) {
    const auto rests_on_it = [&](const Result* result) {
      return trial.id == result->winner->id ||
             (result->baseline && trial.id == result->baseline->id);
    };
    return std::ranges::any_of(winners, rests_on_it) ||
           std::ranges::count(trial.outcome.observations, kGuestStage, &Observation::stage) > 0;
  };
  const auto needed = static_cast<std::size_t>(std::ranges::count_if(record.trials, is_needed));
  const std::size_t others = record.trials.size() - needed;
  const std::size_t room = std::min(others, std::max(most, needed) - needed);
  Json trials = Json::array();
  std::size_t credit = others / 2;
  for (const Trial& trial : record.trials) {
    if (!is_needed(trial)) {
      credit += room;
      if (credit < others) continue;
      credit -= others;
    }
    trials.push_back(filed_trial(trial, true));
  }
  return trials;
}

Json filed_winner(Result result, const StudyRecord& record) {
  const Study& study = result.study;
  if (!study.is_shipped()) result.study.imported_from.clear();
  if (result.fpga) result.fpga->bitstream.clear();
  const auto whole = [&](const std::optional<Trial>& trial) {
    if (!trial) return Json();
    const auto found = std::ranges::find(record.trials, trial->id, &Trial::id);
    return filed_trial(found != record.trials.end() ? *found : *trial, false);
  };
  Json json = json_of(result);
  json.update({{"timestamp", result.created_at},
               {"target", study.target.key()},
               {"study",
                {{"key", study.key},
                 {"timestamp", study.opened_at},
                 {"storage", name_of(study.work.storage)},
                 {"flops", json_or_null(study.work.flops)},
                 {"bytes", study.work.bytes},
                 {"limit_ms", json_or_null(result.limit_ms)},
                 {"converged", result.counts.converged},
                 {"supplied", record.supplied}}},
               {"winner_trial", whole(result.winner)},
               {"baseline_trial", whole(result.baseline)}});
  if (result.fpga) json["fpga_summary"] = *result.fpga;
  if (result.energy) json["energy_summary"] = *result.energy;
  return json;
}

Json filed_result(const StudyRecord& record, std::size_t most_trials) {
  Json json = filed_winner(record.result.value(), record);
  for (const Result& other : record.other_winners)
    json["other_winners"].push_back(filed_winner(other, record));
  if (most_trials > 0) json["trials"] = sampled_trials(record, most_trials);
  return json;
}

/// Gives a line to each member, down to the values of a result; and to each trial and source line.
void lay_out(const Json& json, std::size_t depth, bool is_open, std::string& text) {
  if (!is_open || !json.is_structured() || json.empty()) {
    text += to_text(json);
    return;
  }
  text += json.is_array() ? "[" : "{";
  for (auto item = json.begin(); item != json.end(); ++item) {
    text += (item == json.begin() ? "\n" : ",\n") + std::string(depth + 1, ' ');
    if (json.is_object()) text += to_text(item.key()) + ": ";
    const bool is_long_list = item->is_array() && !item->empty() && !item->front().is_number();
    const bool is_line = json.is_array() && depth >= 2;
    lay_out(*item, depth + 1, !is_line && (depth < 2 || is_long_list), text);
  }
  text += "\n" + std::string(depth, ' ') + (json.is_array() ? "]" : "}");
}

}  // namespace

std::string write_results_file(const ResultsFile& file, std::size_t most_trials) {
  Json results = Json::array();
  Json targets = Json::object();
  for (const StudyRecord& record : file.records) {
    results.push_back(filed_result(record, most_trials));
    const std::string key = record.study.target.key();
    Json& target = targets[key] = record.study.target;
    const auto facts = file.facts.find(key);
    target["facts"] = facts != file.facts.end() ? Json(facts->second) : Json::object();
  }
  std::string text;
  lay_out({{std::string(kResultsFileMark), kResultsFileVersion},
           {"results", std::move(results)},
           {"targets", std::move(targets)},
           {"problem", filed_problem(file.problem)}},
          0, true, text);
  return text + "\n";
}

}  // namespace cltune

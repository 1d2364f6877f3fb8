#include "results/split_result.hpp"

#include <set>

#include "results/store.hpp"
#include "tuner/support/error.hpp"
#include "tuner/support/json.hpp"

namespace cltune {
namespace {

Json job_cost_json(const JobCost& cost) {
  return {{"time_ms", cost.time_ms}, {"energy_mj", json_or_null(cost.energy_mj)}};
}

JobCost job_cost_from(const Json& json) {
  JobCost cost{json.at("time_ms")};
  if (!json.at("energy_mj").is_null()) cost.energy_mj = json.at("energy_mj").get<double>();
  return cost;
}

constexpr std::string_view kSelectSplits =
    "SELECT key, created_at, record, problem, objective, imported_from FROM splits "
    "ORDER BY imported_from != '', created_at DESC, record";

SplitResult split_of_row(const Rows& row) {
  const Json record = Json::parse(row.text(2));
  SplitResult result{.key = row.text(0),
                     .contest_key = record.at("contest_key"),
                     .problem = row.text(3),
                     .the_case = named_values_from(record.at("case")),
                     .objective = parse_objective(row.text(4)),
                     .together = job_cost_from(record.at("together")),
                     .best_alone = record.at("best_alone"),
                     .ratio = record.at("ratio"),
                     .wins = record.at("wins"),
                     .meters = record.at("meters"),
                     .command = record.at("command"),
                     .created_at = row.text(1),
                     .imported_from = row.text(5)};
  result.members.reserve(record.at("members").size());
  for (const Json& member : record.at("members")) {
    result.members.push_back({member.at("study_key"), member.at("target"),
                              named_values_from(member.at("alone_config")),
                              job_cost_from(member.at("alone")),
                              named_values_from(member.at("config")), member.at("rows")});
  }
  if (result.best_alone >= result.members.size() || result.rows() == 0) {
    throw Error("a split without rows or a best device");
  }
  return result;
}

}  // namespace

std::size_t SplitResult::rows() const {
  std::size_t sum = 0;
  for (const SplitMember& member : members) sum += member.rows;
  return sum;
}

std::string split_record(const SplitResult& result) {
  Json members = Json::array();
  for (const SplitMember& member : result.members) {
    members.push_back({{"study_key", member.study_key},
                       {"target", member.target},
                       {"alone_config", json_of(member.alone_config)},
                       {"alone", job_cost_json(member.alone)},
                       {"config", json_of(member.config)},
                       {"rows", member.rows}});
  }
  return to_text({{"contest_key", result.contest_key},
                  {"case", json_of(result.the_case)},
                  {"members", members},
                  {"together", job_cost_json(result.together)},
                  {"best_alone", result.best_alone},
                  {"ratio", result.ratio},
                  {"wins", result.wins},
                  {"meters", result.meters},
                  {"command", result.command}});
}

Json json_of(const SplitResult& result) {
  Json devices = Json::array();
  for (const SplitMember& member : result.members) {
    Json alone = job_cost_json(member.alone);
    alone["config"] = json_of(member.alone_config);
    devices.push_back(
        {{"device", member.target.name},
         {"device_type", member.target.type},
         {"platform", member.target.platform},
         {"rows", member.rows},
         {"share", static_cast<double>(member.rows) / static_cast<double>(result.rows())},
         {"config", json_of(member.config)},
         {"alone", alone}});
  }
  return {{"problem", result.problem},
          {"case", json_of(result.the_case)},
          {"objective", name_of(result.objective)},
          {"devices", devices},
          {"together", job_cost_json(result.together)},
          {"best_alone", result.best_alone},
          {"ratio", result.ratio},
          {"choice", result.wins ? "split" : "alone"},
          {"meters", result.meters},
          {"created_at", result.created_at},
          {"imported_from", result.imported_from.empty() ? Json() : Json(result.imported_from)}};
}

std::vector<SplitResult> Store::splits() const {
  std::vector<SplitResult> latest;
  std::set<std::string> seen;
  for (Rows rows = database_.query(kSelectSplits); rows.next();) {
    if (!seen.insert(rows.text(0)).second) continue;
    latest.push_back(database_.decode([&] { return split_of_row(rows); }));
  }
  return latest;
}

void merge_splits(Database& ours, const Database& theirs, const std::string& label) {
  for (Rows rows = theirs.query(kSelectSplits); rows.next();) {
    (void)theirs.decode([&] { return split_of_row(rows); });
    std::vector<SqlValue> values = rows.values();
    if (rows.text(5).empty()) values[5] = label;
    ours.execute(
        "INSERT OR IGNORE INTO splits (key, created_at, record, problem, objective, imported_from) "
        "VALUES (?, ?, ?, ?, ?, ?)",
        values);
  }
}

}  // namespace cltune

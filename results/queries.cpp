#include <algorithm>
#include <set>

#include "results/network_result.hpp"
#include "results/rows.hpp"
#include "results/store.hpp"
#include "tuner/space/problem_file.hpp"
#include "tuner/support/error.hpp"
#include "tuner/support/json.hpp"

namespace cltune {
namespace {

/// Without its observations.
Trial read_trial(const Database& database, const Rows& row) {
  return database.decode([&] {
    return Trial{row.integer(0), parse_named_values(row.text(1)),
                 row.text(2),    Outcome{parse_status(row.text(3)), row.text(4)},
                 row.text(5),    row.integer(6)};
  });
}

/// Where the trial's time came from.
Source source_of_time(const Outcome& outcome) {
  Source source = Source::measured;
  for (const Observation& item : outcome.observations) {
    if (item.stage == "run" && item.metric == "time_ms") source = item.source;
  }
  return source;
}

}  // namespace

std::optional<double> Store::fact(const Target& target, const std::string& name) const {
  Rows row = database_.query(
      "SELECT value FROM target_facts JOIN targets ON targets.id = target_id "
      "WHERE key = ? AND target_facts.name = ?",
      {target.key(), name});
  return row.next() ? row.optional_real(0) : std::nullopt;
}

std::map<std::string, double> Store::facts(const Target& target) const {
  Rows rows = database_.query(
      "SELECT target_facts.name, value FROM target_facts JOIN targets ON targets.id = target_id "
      "WHERE key = ?",
      {target.key()});
  std::map<std::string, double> facts;
  while (rows.next()) facts[rows.text(0)] = rows.real(1);
  return facts;
}

std::int64_t Store::last_trial_id() const {
  return database_.integer("SELECT max(id) FROM trials").value_or(0);
}

std::vector<Study> Store::studies() const {
  const Snapshot unchanged = snapshot();
  std::map<std::int64_t, Target> targets;
  for (Rows rows = database_.query("SELECT id, description FROM targets"); rows.next();) {
    database_.decode([&] { targets[rows.integer(0)] = Json::parse(rows.text(1)); });
  }
  std::map<std::int64_t, std::pair<std::string, bool>> problems;
  for (Rows rows = database_.query("SELECT id, name, text != '' FROM problems WHERE id IN (SELECT "
                                   "problem_id FROM studies)");
       rows.next();) {
    problems[rows.integer(0)] = {rows.text(1), rows.integer(2) != 0};
  }
  Rows rows = database_.query(
      "SELECT id, problem_id, key, origin, target_id, case_values, flops, bytes, storage, "
      "  arithmetic, verified_by, opened_at, imported_from FROM studies "
      "ORDER BY opened_at DESC, CASE imported_from WHEN '' THEN id END DESC, key");
  std::vector<Study> studies;
  studies.reserve(database_.integer("SELECT count(*) FROM studies").value());
  while (rows.next()) {
    database_.decode([&] {
      const auto& [name, has_problem] = problems.at(rows.integer(1));
      const Work work{rows.optional_real(6), rows.real(7), parse_element_type(rows.text(8)).value(),
                      parse_element_type(rows.text(9)).value()};
      studies.push_back({rows.integer(0), rows.integer(1), rows.text(2), name, rows.text(3),
                         targets.at(rows.integer(4)), parse_named_values(rows.text(5)), work,
                         parse_verification(rows.text(10)), rows.text(11), rows.text(12),
                         has_problem});
    });
  }
  return studies;
}

std::vector<NetworkResult> Store::networks() const {
  Rows rows = database_.query(
      "SELECT networks.name, networks.key, precision, batch, input, description, layers, "
      "  latency_ms, untuned_latency_ms, progress, command, created_at, imported_from, target_id, "
      "  energy "
      "FROM networks JOIN targets ON targets.id = target_id ORDER BY created_at DESC, latency_ms");
  std::set<std::pair<std::string, std::int64_t>> seen;
  std::vector<NetworkResult> networks;
  while (rows.next()) {
    if (!seen.emplace(rows.text(1), rows.integer(13)).second) continue;
    database_.decode([&] {
      networks.push_back({rows.text(0), rows.text(1), rows.text(2),
                          static_cast<std::size_t>(rows.integer(3)), rows.text(4),
                          Json::parse(rows.text(5)).get<Target>(),
                          Json::parse(rows.text(6)).get<std::vector<LayerResult>>(), rows.real(7),
                          rows.real(8), Json::parse(rows.text(9)).get<std::vector<Milestone>>(),
                          rows.text(10), rows.text(11), rows.text(12), read_energy(rows, 14)});
    });
  }
  return networks;
}

Supplied Store::supplied_of(const Study& study) const {
  Rows row = database_.query("SELECT data FROM problems WHERE id = ?", {study.problem_id});
  if (!row.next()) database_.fail_as_damaged();
  return database_.decode(
      [&] { return Json::parse(row.text(0)).value("supplied", Json::object()).get<Supplied>(); });
}

Problem Store::problem_of(const Study& study) const {
  Rows row = database_.query("SELECT text, data FROM problems WHERE id = ?", {study.problem_id});
  if (!row.next() || !study.has_problem)
    throw InputError("the database lacks the problem {}", study.problem);
  const Json data = database_.decode([&] { return Json::parse(row.text(1)); });
  const auto stored_source = [&](const std::string& name, const std::vector<std::string>&) {
    Rows source = database_.query("SELECT text FROM sources WHERE problem_id = ? AND name = ?",
                                  {study.problem_id, name});
    if (!source.next()) throw InputError("the database lacks the source {}", name);
    return source.text(0);
  };
  const auto stored_data = [&](const std::string& name, bool) {
    const Json files = data.value("files", Json::object());
    if (!files.contains(name)) throw InputError("the database lacks the description of {}", name);
    return files.at(name).get<DataFile>();
  };
  Problem problem =
      parse_problem(row.text(0), study.problem + ".json", {stored_source, stored_data});
  problem.origin = study.origin;
  problem.supplied = supplied_of(study);
  return problem;
}

std::vector<Trial> Store::select_trials(const std::string& condition,
                                        const std::vector<SqlValue>& values) const {
  const Snapshot unchanged = snapshot();
  Rows rows = database_.query(
      "SELECT id, config, plan_key, status, message, created_at, problem_id FROM trials WHERE " +
          condition + " ORDER BY created_at, id",
      values);
  std::vector<Trial> trials;
  while (rows.next()) trials.push_back(read_trial(database_, rows));
  for (Trial& trial : trials) trial.outcome.observations = read_observations(database_, trial.id);
  return trials;
}

Trial Store::trial_by_id(std::int64_t id, bool with_observations) const {
  Rows row = database_.query(
      "SELECT id, config, plan_key, status, message, created_at, problem_id FROM trials "
      "WHERE id = ?",
      {id});
  if (!row.next()) database_.fail_as_damaged();
  Trial trial = read_trial(database_, row);
  if (with_observations) trial.outcome.observations = read_observations(database_, id);
  return trial;
}

std::vector<Trial> Store::trials(const Study& study) const {
  return select_trials("study_id = ? AND NOT replaced", {study.id});
}

std::vector<Trial> Store::compiled_trials(const Study& study) const {
  return select_trials(
      "study_id = ? AND EXISTS (SELECT 1 FROM observations AS seen WHERE seen.trial_id = trials.id "
      "AND seen.source = 'compiler') AND NOT replaced",
      {study.id});
}

std::optional<Result> Store::select_result(const Study& study, const std::string& condition,
                                           const std::vector<SqlValue>& values) const {
  Rows row = database_.query(
      "SELECT contest_key, trial_id, time_ms, time_low_ms, time_high_ms, source, "
      "  baseline_trial_id, baseline_ms, transfer_ms, limit_ms, counts, command, created_at, "
      "  baseline_source, fpga, imported_from, objective, energy "
      "FROM results WHERE " +
          condition,
      values);
  if (!row.next()) return std::nullopt;
  Result result = database_.decode([&] {
    return Result{.study = study,
                  .contest_key = row.text(0),
                  .time_ms = row.real(2),
                  .time_low_ms = row.optional_real(3),
                  .time_high_ms = row.optional_real(4),
                  .source = parse_source(row.text(5)),
                  .baseline_ms = row.optional_real(7),
                  .baseline_source = parse_source(row.text(13)),
                  .transfer_ms = row.optional_real(8),
                  .limit_ms = row.optional_real(9),
                  .counts = Json::parse(row.text(10)),
                  .fpga = row.is_null(14)
                              ? std::nullopt
                              : std::optional(Json::parse(row.text(14)).get<FpgaSummary>()),
                  .command = row.text(11),
                  .created_at = row.text(12),
                  .objective = parse_objective(row.text(16)),
                  .energy = read_energy(row, 17)};
  });
  result.study.imported_from = row.text(15);
  result.winner = trial_by_id(row.integer(1));
  if (!row.is_null(6)) result.baseline = trial_by_id(row.integer(6), false);
  return result;
}

std::optional<Result> Store::result_of_contest(const Study& study,
                                               const std::string& contest_key) const {
  return select_result(study, "study_id = ? AND contest_key = ? ORDER BY id DESC",
                       {study.id, contest_key});
}

std::optional<Result> Store::confirmed_winner(const Study& study, Objective objective) const {
  return select_result(study,
                       "id = (SELECT result_id FROM winners WHERE study_id = ? AND objective = ?)",
                       {study.id, name_of(objective)});
}

std::optional<Result> Store::best(const Study& study, Objective objective) const {
  if (auto winner = confirmed_winner(study, objective)) return winner;
  if (objective != Objective::time) return std::nullopt;
  Rows fastest = database_.query(
      "SELECT id, time_ms FROM trials WHERE study_id = ? AND NOT replaced AND time_ms IS NOT NULL "
      "ORDER BY time_ms, created_at LIMIT 1",
      {study.id});
  if (!fastest.next()) return std::nullopt;
  Result result{
      .study = study, .winner = trial_by_id(fastest.integer(0)), .time_ms = fastest.real(1)};
  result.source = source_of_time(result.winner->outcome);
  result.created_at = result.winner->created_at;
  Rows counts =
      database_.query("SELECT status, trials FROM tallies WHERE study_id = ?", {study.id});
  while (counts.next()) {
    result.counts.by_status[counts.text(0)] = counts.integer(1);
    result.counts.tried += counts.integer(1);
  }
  return result;
}

StudyRecord Store::record_of(const Study& study, Objective objective) const {
  const Snapshot unchanged = snapshot();
  StudyRecord record{study, supplied_of(study), trials(study), confirmed_winner(study, objective)};
  for (const Objective other : kObjectives) {
    if (other == objective) continue;
    if (auto winner = confirmed_winner(study, other))
      record.other_winners.push_back(std::move(*winner));
  }
  for (const Result* result : record.winners()) {
    for (const std::optional<Trial>& needed : {result->winner, result->baseline}) {
      if (needed && std::ranges::count(record.trials, needed->id, &Trial::id) == 0) {
        record.trials.insert(record.trials.begin(), trial_by_id(needed->id));
      }
    }
  }
  return record;
}

}  // namespace cltune

#include "results/store.hpp"

#include "results/schema.hpp"
#include "tuner/support/error.hpp"
#include "tuner/support/files.hpp"
#include "tuner/support/hash.hpp"
#include "tuner/support/json.hpp"

namespace cltune {
namespace {

Database open_database(const std::filesystem::path& path, Store::Access access) {
  std::error_code failure;
  if (std::filesystem::is_directory(path, failure)) {
    throw InputError("the database {} is a folder; name a file", path.string());
  }
  if (access == Store::Access::read && !std::filesystem::exists(path, failure) && !failure) {
    return {{}, Store::Access::write};
  }
  if (access == Store::Access::write && path.has_parent_path()) {
    std::filesystem::create_directories(path.parent_path(), failure);
    if (failure) {
      throw InputError("cannot create the folder of the database {}: {}", path.string(),
                       failure.message());
    }
  }
  return {path, access};
}

void insert_observations(Database& database, std::int64_t trial_id,
                         const std::vector<Observation>& observations) {
  for (const Observation& item : observations) {
    database.execute("INSERT INTO observations VALUES (?, ?, ?, ?, ?)",
                     {trial_id, item.stage, item.metric, item.value, name_of(item.source)});
  }
}

}  // namespace

std::filesystem::path default_store_path() {
  const std::string chosen = environment_variable("CLTUNE_DB");
  return chosen.empty() ? user_data_folder() / "results.db" : std::filesystem::path(chosen);
}

Store::Store(const std::filesystem::path& path, Access access)
    : path_(path), database_(open_database(path, access)) {
  migrate(database_, access);
}

std::int64_t Store::remember(const Target& target) {
  database_.execute("INSERT OR IGNORE INTO targets (key, name, description) VALUES (?, ?, ?)",
                    {target.key(), target.name, to_text(target)});
  return database_.integer("SELECT id FROM targets WHERE key = ?", {target.key()}).value();
}

std::int64_t Store::remember(const Problem& problem) {
  std::string fingerprints = problem.name + fingerprint(problem.text);
  for (const auto& [name, text] : problem.sources) fingerprints += fingerprint(text);
  const std::string key = fingerprint(fingerprints);
  if (const auto id = database_.integer("SELECT id FROM problems WHERE key = ?", {key})) return *id;
  const std::int64_t id = database_.execute(
      "INSERT INTO problems (key, name, text) VALUES (?, ?, ?)", {key, problem.name, problem.text});
  for (const auto& [name, text] : problem.sources) {
    database_.execute("INSERT INTO sources VALUES (?, ?, ?)", {id, name, text});
  }
  return id;
}

Study Store::open_study(const std::string& key, const Space& space) {
  Transaction transaction(database_);
  const Problem& problem = space.problem();
  Study study{0,
              remember(problem),
              key,
              problem.name,
              problem.origin,
              space.target(),
              space.the_case(),
              work_of(space)};
  database_.execute(
      "INSERT INTO studies (key, problem_id, origin, target_id, case_values, storage, arithmetic, "
      "  flops, bytes, opened_at) "
      "VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9, strftime('%Y-%m-%dT%H:%M:%fZ')) "
      "ON CONFLICT (key) DO UPDATE SET problem_id = ?2, origin = ?3, arithmetic = ?7, flops = ?8, "
      "  bytes = ?9, opened_at = excluded.opened_at",
      {key, study.problem_id, study.origin, remember(study.target),
       to_text(json_of(study.the_case)), name_of(study.work.storage),
       name_of(study.work.arithmetic), sql_or_null(study.work.flops), study.work.bytes});
  study.id = database_.integer("SELECT id FROM studies WHERE key = ?", {key}).value();
  transaction.commit();
  return study;
}

std::int64_t Store::add_trial(const Study& study, const Trial& trial) {
  return add_trials(study, {trial}).front();
}

std::vector<std::int64_t> Store::add_trials(const Study& study, const std::vector<Trial>& trials) {
  Transaction transaction(database_);
  std::vector<std::int64_t> ids;
  ids.reserve(trials.size());
  for (const Trial& trial : trials) ids.push_back(insert_trial(study, trial));
  transaction.commit();
  return ids;
}

std::int64_t Store::insert_trial(const Study& study, const Trial& trial) {
  const Status status = trial.outcome.status;
  const std::int64_t id = database_.execute(
      "INSERT INTO trials (study_id, problem_id, config, plan_key, status, message, time_ms) "
      "VALUES (?, ?, ?, ?, ?, ?, ?)",
      {study.id, study.problem_id, to_text(json_of(trial.config)), trial.plan_key, name_of(status),
       trial.outcome.message, sql_or_null(trial.outcome.time_ms())});
  insert_observations(database_, id, trial.outcome.observations);
  // A device's time-out may only mean that the user chose a short one.
  if (status != Status::ok && (status != Status::timed_out || study.target.type == "fpga")) {
    database_.execute(
        "DELETE FROM winners WHERE study_id = ? AND ? = (SELECT plan_key FROM results "
        "JOIN trials ON trials.id = trial_id WHERE results.id = result_id)",
        {study.id, trial.plan_key});
  }
  return id;
}

void Store::add_observations(std::int64_t trial_id, const std::vector<Observation>& observations) {
  Transaction transaction(database_);
  insert_observations(database_, trial_id, observations);
  transaction.commit();
}

void Store::add_result(const Result& result, bool is_winner) {
  Transaction transaction(database_);
  const std::int64_t id = database_.execute(
      "INSERT INTO results (study_id, contest_key, trial_id, time_ms, time_low_ms, time_high_ms, "
      "  source, baseline_trial_id, baseline_ms, transfer_ms, limit_ms, counts, command, "
      "  baseline_source, fpga) "
      "VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
      {result.study.id, result.contest_key, result.winner.value().id, result.time_ms.value(),
       sql_or_null(result.time_low_ms), sql_or_null(result.time_high_ms), name_of(result.source),
       result.baseline ? SqlValue(result.baseline->id) : SqlValue(),
       sql_or_null(result.baseline_ms), sql_or_null(result.transfer_ms),
       sql_or_null(result.limit_ms), to_text(result.counts), result.command,
       name_of(result.baseline_source),
       result.fpga ? SqlValue(to_text(*result.fpga)) : SqlValue()});
  if (is_winner) {
    database_.execute("INSERT OR REPLACE INTO winners (study_id, result_id) VALUES (?, ?)",
                      {result.study.id, id});
  }
  transaction.commit();
}

void Store::set_fact(const Target& target, const std::string& name, double value) {
  Transaction transaction(database_);
  database_.execute("INSERT OR REPLACE INTO target_facts VALUES (?, ?, ?)",
                    {remember(target), name, value});
  transaction.commit();
}

}  // namespace cltune

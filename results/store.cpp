#include "results/store.hpp"

#include "results/merge.hpp"
#include "results/network_result.hpp"
#include "results/rows.hpp"
#include "results/schema.hpp"
#include "results/split_result.hpp"
#include "results/text_store.hpp"
#include "tuner/support/error.hpp"
#include "tuner/support/files.hpp"
#include "tuner/support/hash.hpp"
#include "tuner/support/json.hpp"

namespace cltune {
namespace {

const std::string kSqlNow = "strftime('%Y-%m-%dT%H:%M:%fZ')";

/// SQL for the date of a new row: the one given, else now, but always after the `earlier` rows that
/// it replaces, whatever the clocks said when those were made.
std::string sql_date(std::string_view earlier) {
  return fmt::format(
      "coalesce(nullif(?, ''), max({}, coalesce((SELECT strftime('%Y-%m-%dT%H:%M:%fZ', "
      "max(created_at), '+0.001 seconds') FROM {}), '')))",
      kSqlNow, earlier);
}

SqlValue sql_energy(const std::optional<EnergySummary>& energy) {
  return energy ? SqlValue(to_text(*energy)) : SqlValue();
}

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

std::string describe_data(const Problem& problem) {
  Json data = Json::object();
  if (!problem.data_files.empty()) data["files"] = problem.data_files;
  if (const Json supplied = problem.supplied; !supplied.empty()) data["supplied"] = supplied;
  return to_text(data);
}

std::string key_of_problem(const Problem& problem) {
  std::string fingerprints = problem.name + fingerprint(problem.text);
  for (const auto& [name, text] : problem.sources) fingerprints += fingerprint(text);
  const std::string data = describe_data(problem);
  return fingerprint(fingerprints + (data == "{}" ? "" : data));
}

}  // namespace

std::filesystem::path default_store_path() {
  const std::string chosen = environment_variable("CLTUNE_DB");
  return chosen.empty() ? user_data_folder() / "results.db" : std::filesystem::path(chosen);
}

Store::Store(const std::filesystem::path& path, Access access)
    : Store(path, access, read_text_store(path, access)) {}

Store::Store(const std::filesystem::path& path, Access access,
             const std::optional<std::vector<ResultsFile>>& files)
    : path_(path),
      database_(files ? Database({}, Access::write) : open_database(path, access)),
      is_text_(files.has_value()) {
  migrate(database_, files ? Access::write : access);
  if (!files) return;
  for (const ResultsFile& file : *files) insert_file(file);
}

Store::Store(std::filesystem::path path, const ResultsFile& file)
    : path_(std::move(path)), database_({}, Access::write), is_text_(true) {
  migrate(database_, Access::write);
  insert_file(file);
}

Store::Store(std::filesystem::path path, const StudyRecord& record)
    : path_(std::move(path)), database_({}, Access::write) {
  migrate(database_, Access::write);
  Transaction transaction(database_);
  insert_record(record, {.name = record.study.problem});
  transaction.commit();
}

void Store::insert_file(const ResultsFile& file) {
  Transaction transaction(database_);
  for (const StudyRecord& record : file.records) {
    const Study& study = record.study;
    insert_record(record, file.problem);
    const std::vector<SqlValue> label{study.is_shipped() ? study.imported_from : path_.string(),
                                      study.key};
    database_.execute("UPDATE studies SET imported_from = ? WHERE key = ?", label);
    database_.execute(
        "UPDATE results SET imported_from = ? WHERE study_id = (SELECT id FROM studies WHERE key = "
        "?)",
        label);
    const auto facts = file.facts.find(study.target.key());
    if (facts == file.facts.end()) continue;
    // Having no date, they never replace what a database knows.
    for (const auto& [name, value] : facts->second) {
      database_.execute("INSERT OR REPLACE INTO target_facts VALUES (?, ?, ?, '')",
                        {remember(study.target), name, value});
    }
  }
  transaction.commit();
}

void Store::insert_record(const StudyRecord& record, Problem problem) {
  problem.supplied = record.supplied;
  Study study = record.study;
  study.problem_id = remember(problem);
  study.id = save(study);
  std::map<std::int64_t, std::int64_t> ids;
  for (const Trial& trial : record.trials)
    ids[trial.id] = insert_trial(study, trial, trial.created_at);
  for (const Result* winner : record.winners()) {
    Result result = *winner;
    result.study = study;
    result.winner.value().id = ids.at(result.winner->id);
    if (result.baseline) result.baseline->id = ids.at(result.baseline->id);
    insert_result(result, true, result.created_at);
  }
}

std::int64_t Store::remember(const Target& target) {
  database_.execute("INSERT OR IGNORE INTO targets (key, name, description) VALUES (?, ?, ?)",
                    {target.key(), target.name, to_text(target)});
  return database_.integer("SELECT id FROM targets WHERE key = ?", {target.key()}).value();
}

std::optional<std::int64_t> Store::id_of(const Problem& problem) const {
  return database_.integer("SELECT id FROM problems WHERE key = ?", {key_of_problem(problem)});
}

std::int64_t Store::remember(const Problem& problem) {
  if (const auto id = id_of(problem)) return *id;
  const std::int64_t id = database_.execute(
      "INSERT INTO problems (key, name, text, data) VALUES (?, ?, ?, ?)",
      {key_of_problem(problem), problem.name, problem.text, describe_data(problem)});
  for (const auto& [name, text] : problem.sources) {
    database_.execute("INSERT INTO sources VALUES (?, ?, ?)", {id, name, text});
  }
  return id;
}

Study Store::open_study(const std::string& key, const Space& space) {
  Transaction transaction(database_);
  // The key leaves out facts that constraints read, and the device itself knows them best.
  database_.execute("UPDATE targets SET description = ? WHERE key = ?",
                    {to_text(space.target()), space.target().key()});
  const Problem& problem = space.problem();
  Study study{0,
              remember(problem),
              key,
              problem.name,
              problem.origin,
              space.target(),
              space.the_case(),
              work_of(space),
              problem.verification()};
  study.id = save(study);
  transaction.commit();
  return study;
}

std::int64_t Store::save(const Study& study) {
  database_.execute(
      "INSERT INTO studies (key, problem_id, origin, target_id, case_values, storage, arithmetic, "
      "  flops, bytes, verified_by, opened_at) "
      "VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9, ?10, coalesce(nullif(?11, ''), " +
          kSqlNow +
          ")) "
          "ON CONFLICT (key) DO UPDATE SET problem_id = ?2, origin = ?3, arithmetic = ?7, flops = "
          "?8, "
          "  bytes = ?9, verified_by = ?10, opened_at = excluded.opened_at, imported_from = ''",
      {study.key, study.problem_id, study.origin, remember(study.target),
       to_text(json_of(study.the_case)), name_of(study.work.storage),
       name_of(study.work.arithmetic), sql_or_null(study.work.flops), study.work.bytes,
       name_of(study.verified_by), study.opened_at});
  return database_.integer("SELECT id FROM studies WHERE key = ?", {study.key}).value();
}

std::int64_t Store::add_trial(const Study& study, const Trial& trial) {
  return add_trials(study, {trial}).front();
}

std::vector<std::int64_t> Store::add_trials(const Study& study, const std::vector<Trial>& trials) {
  Transaction transaction(database_);
  std::vector<std::int64_t> ids;
  ids.reserve(trials.size());
  for (const Trial& trial : trials) ids.push_back(insert_trial(study, trial));
  drop_disproved_winner(database_, study.id);
  transaction.commit();
  return ids;
}

std::int64_t Store::insert_trial(const Study& study, const Trial& trial, const std::string& date) {
  static const std::string kInsert =
      "INSERT INTO trials (study_id, plan_key, problem_id, config, status, message, time_ms, "
      "  created_at) VALUES (?, ?, ?, ?, ?, ?, ?, " +
      sql_date("trials WHERE study_id = ?1 AND plan_key = ?2") + ")";
  const std::int64_t id = database_.execute(
      kInsert, {study.id, trial.plan_key, study.problem_id, to_text(json_of(trial.config)),
                name_of(trial.outcome.status), trial.outcome.message,
                sql_or_null(trial.outcome.time_ms()), date});
  insert_observations(database_, id, trial.outcome.observations);
  return id;
}

void Store::add_observations(std::int64_t trial_id, const std::vector<Observation>& observations) {
  Transaction transaction(database_);
  insert_observations(database_, trial_id, observations);
  transaction.commit();
}

void Store::add_result(const Result& result, bool is_winner) {
  Transaction transaction(database_);
  insert_result(result, is_winner);
  transaction.commit();
}

void Store::insert_result(const Result& result, bool is_winner, const std::string& date) {
  const std::int64_t id = database_.execute(
      "INSERT INTO results (study_id, contest_key, trial_id, time_ms, time_low_ms, time_high_ms, "
      "  source, baseline_trial_id, baseline_ms, transfer_ms, limit_ms, counts, command, "
      "  baseline_source, fpga, won, objective, energy, created_at) "
      "VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, " +
          sql_date("results WHERE study_id = ?1") + ")",
      {result.study.id, result.contest_key, result.winner.value().id, result.time_ms.value(),
       sql_or_null(result.time_low_ms), sql_or_null(result.time_high_ms), name_of(result.source),
       result.baseline ? SqlValue(result.baseline->id) : SqlValue(),
       sql_or_null(result.baseline_ms), sql_or_null(result.transfer_ms),
       sql_or_null(result.limit_ms), to_text(result.counts), result.command,
       name_of(result.baseline_source), result.fpga ? SqlValue(to_text(*result.fpga)) : SqlValue(),
       std::int64_t{is_winner}, name_of(result.objective), sql_energy(result.energy), date});
  if (is_winner) {
    database_.execute("INSERT OR REPLACE INTO winners VALUES (?, ?, ?)",
                      {result.study.id, name_of(result.objective), id});
  }
}

NetworkResult Store::add_network(NetworkResult network) {
  Transaction transaction(database_);
  const std::int64_t id = database_.execute(
      "INSERT INTO networks (key, target_id, name, precision, batch, input, latency_ms, "
      "  untuned_latency_ms, layers, progress, command, energy, created_at) "
      "VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, " +
          sql_date("networks WHERE key = ?1 AND target_id = ?2") + ")",
      {network.key, remember(network.target), network.name, network.precision,
       static_cast<std::int64_t>(network.batch), network.input, network.latency_ms,
       network.untuned_latency_ms, to_text(network.layers), to_text(network.progress),
       network.command, sql_energy(network.energy), network.created_at});
  if (Rows row = database_.query("SELECT created_at FROM networks WHERE id = ?", {id});
      row.next()) {
    network.created_at = row.text(0);
  }
  transaction.commit();
  return network;
}

SplitResult Store::add_split(SplitResult result) {
  Transaction transaction(database_);
  const std::int64_t id = database_.execute(
      "INSERT INTO splits (key, problem, objective, record, created_at) VALUES (?, ?, ?, ?, " +
          sql_date("splits WHERE key = ?1") + ")",
      {result.key, result.problem, name_of(result.objective), split_record(result),
       result.created_at});
  if (Rows row = database_.query("SELECT created_at FROM splits WHERE id = ?", {id}); row.next()) {
    result.created_at = row.text(0);
  }
  transaction.commit();
  return result;
}

void Store::set_fact(const Target& target, const std::string& name, double value) {
  Transaction transaction(database_);
  database_.execute("INSERT OR REPLACE INTO target_facts VALUES (?, ?, ?, " + kSqlNow + ")",
                    {remember(target), name, value});
  transaction.commit();
}

std::vector<MergeCounts> Store::merge(const std::vector<Store>& others) {
  // Plans' keys arrive in no order, so their index should fit the cache: 256 MiB.
  // Every id is looked up as it is translated, so SQLite need not look again.
  database_.execute_script(
      "PRAGMA cache_size = -262144; PRAGMA temp_store = MEMORY; PRAGMA foreign_keys = OFF");
  Transaction transaction(database_);
  std::vector<MergeCounts> counts;
  counts.reserve(others.size());
  for (const Store& other : others) {
    const Snapshot snapshot = other.snapshot();
    counts.push_back(
        merge_database(database_, other.database_, other.studies(), other.path_.string()));
  }
  transaction.commit();
  database_.execute_script("PRAGMA foreign_keys = ON");
  return counts;
}

}  // namespace cltune

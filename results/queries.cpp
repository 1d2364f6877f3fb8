#include "results/store.hpp"
#include "tuner/space/problem_file.hpp"
#include "tuner/support/error.hpp"
#include "tuner/support/json.hpp"

namespace cltune {
namespace {

/// True of a trial that no later one of the same plan replaces.
const std::string kIsLatest =
    "NOT EXISTS (SELECT 1 FROM trials AS later WHERE later.study_id = trials.study_id "
    "AND later.plan_key = trials.plan_key AND later.id > trials.id)";

}  // namespace

std::optional<double> Store::fact(const Target& target, const std::string& name) const {
  Rows row = database_.query(
      "SELECT value FROM target_facts JOIN targets ON targets.id = target_id "
      "WHERE key = ? AND target_facts.name = ?",
      {target.key(), name});
  return row.next() ? row.optional_real(0) : std::nullopt;
}

std::int64_t Store::last_trial_id() const {
  return database_.integer("SELECT max(id) FROM trials").value_or(0);
}

std::vector<Study> Store::studies() const {
  Rows rows = database_.query(
      "SELECT studies.id, problem_id, studies.key, problems.name, origin, description, "
      "  case_values, flops, bytes, storage, arithmetic FROM studies "
      "JOIN problems ON problems.id = problem_id JOIN targets ON targets.id = target_id "
      "ORDER BY opened_at DESC, studies.id DESC");
  std::vector<Study> studies;
  while (rows.next()) {
    const Work work{rows.optional_real(7), rows.real(8), parse_element_type(rows.text(9)).value(),
                    parse_element_type(rows.text(10)).value()};
    studies.push_back({rows.integer(0), rows.integer(1), rows.text(2), rows.text(3), rows.text(4),
                       Json::parse(rows.text(5)), named_values_from(Json::parse(rows.text(6))),
                       work});
  }
  return studies;
}

Problem Store::problem_of(const Study& study) const {
  Rows row = database_.query("SELECT text FROM problems WHERE id = ?", {study.problem_id});
  Problem problem = parse_problem(
      row.next() ? row.text(0) : "", study.problem + ".json", [&](const std::string& name) {
        Rows source = database_.query("SELECT text FROM sources WHERE problem_id = ? AND name = ?",
                                      {study.problem_id, name});
        if (!source.next()) throw InputError("the database lacks the source {}", name);
        return source.text(0);
      });
  problem.origin = study.origin;
  return problem;
}

std::vector<Trial> Store::select_trials(const std::string& condition,
                                        const std::vector<SqlValue>& values) const {
  Rows rows = database_.query(
      "SELECT id, config, plan_key, status, message, stage, metric, value, source FROM trials "
      "LEFT JOIN observations ON trial_id = id WHERE " +
          condition + " ORDER BY id, observations.rowid",
      values);
  std::vector<Trial> trials;
  while (rows.next()) {
    if (trials.empty() || trials.back().id != rows.integer(0)) {
      trials.push_back({rows.integer(0), named_values_from(Json::parse(rows.text(1))), rows.text(2),
                        Outcome{parse_status(rows.text(3)), rows.text(4)}});
    }
    if (rows.is_null(5)) continue;
    trials.back().outcome.observations.push_back(
        {rows.text(5), rows.text(6), rows.real(7), parse_source(rows.text(8))});
  }
  return trials;
}

std::vector<Trial> Store::trials(const Study& study) const {
  return select_trials("study_id = ? AND " + kIsLatest, {study.id});
}

std::vector<Trial> Store::compiled_trials(const Study& study) const {
  return select_trials(
      "study_id = ? AND EXISTS (SELECT 1 FROM observations AS seen WHERE seen.trial_id = trials.id "
      "AND seen.source = 'compiler') AND " +
          kIsLatest,
      {study.id});
}

std::optional<Result> Store::select_result(const Study& study, const std::string& condition,
                                           const std::vector<SqlValue>& values) const {
  Rows row = database_.query(
      "SELECT contest_key, trial_id, time_ms, time_low_ms, time_high_ms, source, "
      "  baseline_trial_id, baseline_ms, transfer_ms, limit_ms, counts, command, created_at, "
      "  baseline_source, fpga "
      "FROM results WHERE " +
          condition + " ORDER BY id DESC LIMIT 1",
      values);
  if (!row.next()) return std::nullopt;
  const auto trial_in = [&](int column) -> std::optional<Trial> {
    if (row.is_null(column)) return std::nullopt;
    return select_trials("id = ?", {row.integer(column)}).at(0);
  };
  return Result{.study = study,
                .contest_key = row.text(0),
                .winner = trial_in(1),
                .time_ms = row.real(2),
                .time_low_ms = row.optional_real(3),
                .time_high_ms = row.optional_real(4),
                .source = parse_source(row.text(5)),
                .baseline = trial_in(6),
                .baseline_ms = row.optional_real(7),
                .baseline_source = parse_source(row.text(13)),
                .transfer_ms = row.optional_real(8),
                .limit_ms = row.optional_real(9),
                .counts = Json::parse(row.text(10)),
                .fpga = row.is_null(14)
                            ? std::nullopt
                            : std::optional(Json::parse(row.text(14)).get<FpgaSummary>()),
                .command = row.text(11),
                .created_at = row.text(12)};
}

std::optional<Result> Store::result_of_contest(const Study& study,
                                               const std::string& contest_key) const {
  return select_result(study, "study_id = ? AND contest_key = ?", {study.id, contest_key});
}

std::optional<Result> Store::confirmed_winner(const Study& study) const {
  return select_result(
      study, "id = (SELECT result_id FROM winners WHERE study_id = ? AND objective = 'time')",
      {study.id});
}

std::optional<Result> Store::best(const Study& study) const {
  if (auto winner = confirmed_winner(study)) return winner;
  Rows fastest = database_.query(
      "SELECT id, time_ms, created_at FROM trials WHERE study_id = ? AND time_ms IS NOT NULL AND " +
          kIsLatest + " ORDER BY time_ms LIMIT 1",
      {study.id});
  if (!fastest.next()) return std::nullopt;
  Result result{.study = study,
                .winner = select_trials("id = ?", {fastest.integer(0)}).at(0),
                .time_ms = fastest.real(1),
                .created_at = fastest.text(2)};
  Rows counts = database_.query("SELECT status, count(*) FROM trials WHERE study_id = ? AND " +
                                    kIsLatest + " GROUP BY status",
                                {study.id});
  while (counts.next()) {
    result.counts.by_status[counts.text(0)] = counts.integer(1);
    result.counts.tried += counts.integer(1);
  }
  return result;
}

}  // namespace cltune

#include "results/merge.hpp"

#include <algorithm>
#include <set>
#include <unordered_map>

#include "results/network_result.hpp"
#include "results/rows.hpp"
#include "results/split_result.hpp"
#include "tuner/support/json.hpp"

namespace cltune {
namespace {

class Merger {
 public:
  Merger(Database& ours, const Database& theirs, const std::string& label)
      : ours_(ours), theirs_(theirs), label_(label) {}

  MergeCounts run(const std::vector<Study>& studies) {
    merge_targets();
    merge_facts();
    for (const Study& study : studies) merge_study(study);
    merge_trials();
    merge_results();
    merge_networks();
    merge_splits(ours_, theirs_, label_);
    for (const std::int64_t study_id : changed_studies_) choose_winner(study_id);
    return counts_;
  }

 private:
  /// From their ids to ours.
  using Ids = std::unordered_map<std::int64_t, std::int64_t>;

  [[nodiscard]] std::int64_t our_id(const Ids& ids, const SqlValue& their_id) const {
    return theirs_.decode([&] { return ids.at(std::get<std::int64_t>(their_id)); });
  }

  void merge_targets() {
    for (Rows rows = theirs_.query("SELECT id, key, name, description FROM targets");
         rows.next();) {
      const auto id = ours_.integer("SELECT id FROM targets WHERE key = ?", {rows.value(1)});
      targets_[rows.integer(0)] =
          id ? *id
             : ours_.execute("INSERT INTO targets (key, name, description) VALUES (?, ?, ?)",
                             rows.values(1));
    }
  }

  void merge_facts() {
    Rows rows = theirs_.query("SELECT target_id, name, value, measured_at FROM target_facts");
    while (rows.next()) {
      std::vector<SqlValue> fact = rows.values();
      fact[0] = our_id(targets_, fact[0]);
      ours_.execute(
          "INSERT INTO target_facts VALUES (?1, ?2, ?3, ?4) ON CONFLICT (target_id, name) "
          "DO UPDATE SET value = ?3, measured_at = ?4 WHERE (?4, ?3) > (measured_at, value)",
          fact);
    }
  }

  /// Copies the problem when a new row first needs it.
  std::int64_t our_problem(std::int64_t their_id) {
    if (const auto known = problems_.find(their_id); known != problems_.end()) return known->second;
    Rows row = theirs_.query("SELECT key, name, text, data FROM problems WHERE id = ?", {their_id});
    if (!row.next() || !Json::accept(row.text(3))) theirs_.fail_as_damaged();
    auto id = ours_.integer("SELECT id FROM problems WHERE key = ?", {row.value(0)});
    if (!id) {
      id = ours_.execute("INSERT INTO problems (key, name, text, data) VALUES (?, ?, ?, ?)",
                         row.values());
      Rows sources =
          theirs_.query("SELECT name, text FROM sources WHERE problem_id = ?", {their_id});
      while (sources.next()) {
        ours_.execute("INSERT INTO sources VALUES (?, ?, ?)",
                      {*id, sources.value(0), sources.value(1)});
      }
    }
    return problems_[their_id] = *id;
  }

  /// Whether our study should take their date and problem. One that was swept here keeps its own,
  /// which decide what is stale here. Otherwise the later holds, but a T4 file never displaces a
  /// database, which has the problem too.
  [[nodiscard]] bool is_news(const Study& study) const {
    Rows held = ours_.query(
        "SELECT imported_from, text != '', opened_at FROM studies "
        "JOIN problems ON problems.id = problem_id WHERE studies.key = ?",
        {study.key});
    return !held.next() ||
           (!held.text(0).empty() && std::pair(study.has_problem, study.opened_at) >
                                         std::pair(held.integer(1) != 0, held.text(2)));
  }

  void merge_study(const Study& study) {
    const std::string_view find = "SELECT id FROM studies WHERE key = ?";
    ++counts_.studies.found;
    if (!ours_.integer(find, {study.key})) ++counts_.studies.added;
    if (is_news(study)) {
      Rows row = theirs_.query(
          "SELECT key, problem_id, target_id, imported_from, opened_at, origin, arithmetic, flops, "
          "  bytes, verified_by, storage, case_values FROM studies WHERE id = ?",
          {study.id});
      if (!row.next()) theirs_.fail_as_damaged();
      std::vector<SqlValue> values = row.values();
      values[1] = our_problem(study.problem_id);
      values[2] = our_id(targets_, values[2]);
      if (study.imported_from.empty()) values[3] = label_;
      ours_.execute(
          "INSERT INTO studies (key, problem_id, target_id, imported_from, opened_at, origin, "
          "  arithmetic, flops, bytes, verified_by, storage, case_values) "
          "VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9, ?10, ?11, ?12) ON CONFLICT (key) "
          "DO UPDATE SET problem_id = ?2, imported_from = ?4, opened_at = ?5, origin = ?6, "
          "  arithmetic = ?7, flops = ?8, bytes = ?9, verified_by = ?10",
          values);
    }
    studies_[study.id] = ours_.integer(find, {study.key}).value();
  }

  void merge_trials() {
    Rows rows = theirs_.query(
        "SELECT id, problem_id, message, study_id, plan_key, created_at, status, time_ms, config "
        "FROM trials ORDER BY id");
    while (rows.next()) {
      std::vector<SqlValue> trial = rows.values(3);
      const std::int64_t study_id = our_id(studies_, trial[0]);
      trial[0] = study_id;
      std::vector<Observation> observations = read_observations(theirs_, rows.integer(0));
      auto id = ours_.integer(
          "SELECT id FROM trials INDEXED BY trials_by_plan WHERE study_id = ? AND plan_key = ? "
          "AND created_at = ? AND status = ? AND time_ms IS ? AND config = ?",
          trial);
      if (id) {
        // A trial gains observations each time that it is confirmed.
        for (const Observation& known : read_observations(ours_, *id)) {
          std::erase_if(observations, [&](const Observation& item) {
            return item.value == known.value && item.stage == known.stage &&
                   item.metric == known.metric;
          });
        }
      } else {
        (void)theirs_.decode([&] { return parse_status(rows.text(6)); });
        (void)theirs_.decode([&] { return parse_named_values(rows.text(8)); });
        trial.insert(trial.end(), {our_problem(rows.integer(1)), rows.value(2)});
        id = ours_.execute(
            "INSERT OR FAIL INTO trials (study_id, plan_key, created_at, status, time_ms, config, "
            "  problem_id, message) VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
            trial);
        ++counts_.trials.added;
        changed_studies_.insert(study_id);
      }
      insert_observations(ours_, *id, observations);
      trials_[rows.integer(0)] = *id;
      ++counts_.trials.found;
    }
  }

  void merge_results() {
    Rows rows = theirs_.query(
        "SELECT study_id, trial_id, created_at, time_ms, won, imported_from, baseline_trial_id, "
        "  counts, fpga, source, baseline_source, time_low_ms, time_high_ms, baseline_ms, "
        "  transfer_ms, limit_ms, command, objective, energy FROM results ORDER BY id");
    while (rows.next()) {
      theirs_.decode([&] {
        (void)Json::parse(rows.text(7)).get<Counts>();
        if (!rows.is_null(8)) (void)Json::parse(rows.text(8)).get<FpgaSummary>();
        for (const int column : {9, 10}) (void)parse_source(rows.text(column));
        (void)parse_objective(rows.text(17));
        (void)read_energy(rows, 18);
      });
      std::vector<SqlValue> result = rows.values();
      const std::int64_t study_id = our_id(studies_, result[0]);
      result[0] = study_id;
      result[1] = our_id(trials_, result[1]);
      if (rows.text(5).empty()) result[5] = label_;
      if (!rows.is_null(6)) result[6] = our_id(trials_, result[6]);
      ++counts_.results.found;
      const auto id = ours_.integer(
          "SELECT id FROM results WHERE study_id = ? AND trial_id = ? AND created_at = ? "
          "AND time_ms = ? AND objective = ?",
          {result[0], result[1], result[2], result[3], result[17]});
      if (!id) {
        // Their contest's key is made of their ids, and here would name other trials.
        ours_.execute(
            "INSERT INTO results (study_id, trial_id, created_at, time_ms, won, imported_from, "
            "  baseline_trial_id, counts, fpga, source, baseline_source, time_low_ms, "
            "  time_high_ms, baseline_ms, transfer_ms, limit_ms, command, objective, energy, "
            "  contest_key) "
            "VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, '')",
            result);
        ++counts_.results.added;
      } else if (ours_.integer("SELECT won FROM results WHERE id = ?", {*id}) < rows.integer(4)) {
        ours_.execute("UPDATE results SET won = 1 WHERE id = ?", {*id});
      } else {
        continue;
      }
      changed_studies_.insert(study_id);
    }
  }

  void merge_networks() {
    Rows rows = theirs_.query(
        "SELECT key, target_id, created_at, latency_ms, imported_from, layers, progress, name, "
        "  precision, batch, input, untuned_latency_ms, command, energy FROM networks ORDER BY id");
    while (rows.next()) {
      theirs_.decode([&] {
        (void)Json::parse(rows.text(5)).get<std::vector<LayerResult>>();
        (void)Json::parse(rows.text(6)).get<std::vector<Milestone>>();
        (void)read_energy(rows, 13);
      });
      std::vector<SqlValue> network = rows.values();
      network[1] = our_id(targets_, network[1]);
      if (rows.text(4).empty()) network[4] = label_;
      ++counts_.networks.found;
      if (ours_.integer("SELECT id FROM networks WHERE key = ? AND target_id = ? "
                        "AND created_at = ? AND latency_ms = ?",
                        {network.begin(), network.begin() + 4})) {
        continue;
      }
      ours_.execute(
          "INSERT INTO networks (key, target_id, created_at, latency_ms, imported_from, layers, "
          "  progress, name, precision, batch, input, untuned_latency_ms, command, energy) "
          "VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
          network);
      ++counts_.networks.added;
    }
  }

  void choose_winner(std::int64_t study_id) {
    for (const Objective objective : kObjectives) {
      ours_.execute(
          "INSERT OR REPLACE INTO winners SELECT study_id, objective, id FROM results "
          "WHERE study_id = ? AND objective = ? AND won ORDER BY created_at DESC, time_ms LIMIT 1",
          {study_id, name_of(objective)});
    }
    drop_disproved_winner(ours_, study_id);
  }

  Database& ours_;
  const Database& theirs_;
  const std::string& label_;
  Ids targets_;
  Ids problems_;
  Ids studies_;
  Ids trials_;
  std::set<std::int64_t> changed_studies_;
  MergeCounts counts_;
};

}  // namespace

MergeCounts merge_database(Database& ours, const Database& theirs,
                           const std::vector<Study>& studies, const std::string& label) {
  return Merger(ours, theirs, label).run(studies);
}

}  // namespace cltune

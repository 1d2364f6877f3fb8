#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "results/database.hpp"
#include "results/records.hpp"

namespace cltune {

struct NetworkResult;
struct ResultsFile;
struct SplitResult;
struct TrialScan;

/// `$CLTUNE_DB`, else results.db in the user's data folder.
[[nodiscard]] std::filesystem::path default_store_path();

/// What an import found in one file, and how much of that was new.
struct MergeCounts {
  struct Share {
    std::size_t found = 0;
    std::size_t added = 0;
  };
  Share studies;
  Share trials;
  Share results;
  Share networks;
};

/// The tuner's only memory. Each change is committed before its call returns, and several
/// processes may share one file.
class Store {
 public:
  using Access = Database::Access;

  /// A writer creates the file and its folder; to a reader a missing file is an empty store.
  /// A reader may also name a results file, or "shipped"; what those hold counts as imported.
  Store(const std::filesystem::path& path, Access access);
  /// A private store that holds one study, to be merged. `path` only names it.
  Store(std::filesystem::path path, const StudyRecord& record);
  /// The same for a results file.
  Store(std::filesystem::path path, const ResultsFile& file);

  [[nodiscard]] const std::filesystem::path& path() const { return path_; }
  /// Whether it was read from results files, which bring their own version of the problem.
  [[nodiscard]] bool is_text() const { return is_text_; }

  /// Finds or creates the study, and keeps the problem with its sources.
  [[nodiscard]] Study open_study(const std::string& key, const Space& space);
  /// Returns the trial's id.
  std::int64_t add_trial(const Study& study, const Trial& trial);
  /// All in one commit.
  std::vector<std::int64_t> add_trials(const Study& study, const std::vector<Trial>& trials);
  void add_observations(std::int64_t trial_id, const std::vector<Observation>& observations);
  /// A winner replaces that of its own objective only.
  void add_result(const Result& result, bool is_winner);
  /// Returns it as stored, with its date.
  NetworkResult add_network(NetworkResult network);
  /// Returns it as stored, with its date.
  SplitResult add_split(SplitResult result);
  void set_fact(const Target& target, const std::string& name, double value);
  /// Adds what the others have and this one lacks, all in one commit.
  std::vector<MergeCounts> merge(const std::vector<Store>& others);

  /// Makes a series of reads quick and consistent.
  [[nodiscard]] Snapshot snapshot() const { return Snapshot(database_); }
  /// Something measured once for a target, such as its bandwidth.
  [[nodiscard]] std::optional<double> fact(const Target& target, const std::string& name) const;
  [[nodiscard]] std::map<std::string, double> facts(const Target& target) const;
  /// 0 if there is none. Trials that are stored later have higher ids.
  [[nodiscard]] std::int64_t last_trial_id() const;
  /// Every study, the last opened first.
  [[nodiscard]] std::vector<Study> studies() const;
  /// The problem as it was when the study was last opened. The study must have one.
  [[nodiscard]] Problem problem_of(const Study& study) const;
  /// Its `supplied`, which takes no parsing, and which every study has.
  [[nodiscard]] Supplied supplied_of(const Study& study) const;
  /// The id under which exactly this version of a problem is stored.
  [[nodiscard]] std::optional<std::int64_t> id_of(const Problem& problem) const;
  /// The latest trial of each plan, the oldest first.
  [[nodiscard]] std::vector<Trial> trials(const Study& study) const;
  /// Those of them that have a figure from a compiler.
  [[nodiscard]] std::vector<Trial> compiled_trials(const Study& study) const;
  /// By study. It reads every trial once, however few studies are asked for.
  [[nodiscard]] std::map<std::int64_t, TrialScan> scan_trials(
      const std::vector<std::int64_t>& study_ids) const;
  [[nodiscard]] Trial trial_by_id(std::int64_t id, bool with_observations = true) const;
  /// In this and the next two, the baseline comes without its observations.
  [[nodiscard]] std::optional<Result> result_of_contest(const Study& study,
                                                        const std::string& contest_key) const;
  [[nodiscard]] std::optional<Result> confirmed_winner(const Study& study,
                                                       Objective objective = Objective::time) const;
  /// The confirmed winner, else the fastest trial of a sweep that was cut short, which
  /// answers only for time.
  [[nodiscard]] std::optional<Result> best(const Study& study,
                                           Objective objective = Objective::time) const;
  /// The latest result of each network on each target, the latest first.
  [[nodiscard]] std::vector<NetworkResult> networks() const;
  /// The latest split of each set of studies for each objective, the latest first.
  [[nodiscard]] std::vector<SplitResult> splits() const;
  /// The latest trials, the confirmed winners, and the trials that these rest on.
  [[nodiscard]] StudyRecord record_of(const Study& study,
                                      Objective objective = Objective::time) const;

 private:
  Store(const std::filesystem::path& path, Access access,
        const std::optional<std::vector<ResultsFile>>& files);
  void insert_record(const StudyRecord& record, Problem problem);
  void insert_file(const ResultsFile& file);
  // Without a date, these two add the latest of their kind.
  std::int64_t insert_trial(const Study& study, const Trial& trial, const std::string& date = "");
  void insert_result(const Result& result, bool is_winner, const std::string& date = "");
  [[nodiscard]] std::int64_t save(const Study& study);
  [[nodiscard]] std::int64_t remember(const Target& target);
  [[nodiscard]] std::int64_t remember(const Problem& problem);
  [[nodiscard]] std::vector<Trial> select_trials(const std::string& condition,
                                                 const std::vector<SqlValue>& values) const;
  [[nodiscard]] std::optional<Result> select_result(const Study& study,
                                                    const std::string& condition,
                                                    const std::vector<SqlValue>& values) const;

  std::filesystem::path path_;
  Database database_;
  bool is_text_ = false;
};

}  // namespace cltune

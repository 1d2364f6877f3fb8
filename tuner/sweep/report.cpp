#include "tuner/sweep/report.hpp"

#include <algorithm>
#include <set>

#include "tuner/estimate/board.hpp"
#include "tuner/space/catalogue.hpp"
#include "tuner/support/error.hpp"
#include "tuner/support/hash.hpp"
#include "tuner/support/json.hpp"
#include "tuner/support/text.hpp"
#include "tuner/sweep/device_selection.hpp"
#include "tuner/sweep/network_choice.hpp"

namespace cltune {
namespace {

using OpenedStore = ReportSources::Opened;

ReportedProblem reported_problem(const Store& store, const Study& study) {
  ReportedProblem reported;
  if (study.has_problem) {
    const Problem problem = store.problem_of(study);
    reported.description = problem.description;
    reported.version = fingerprint(problem.candidate.source + "\n" + problem.candidate.options);
  }
  const Supplied supplied = store.supplied_of(study);
  reported.conditions_key = to_text(supplied);
  std::vector<std::string> words;
  words.reserve(supplied.inputs.size());
  for (const auto& [buffer, file] : supplied.inputs) {
    words.push_back(fmt::format("own {} {}", buffer, fingerprint(to_text(file)).substr(0, 6)));
  }
  if (supplied.max_error) words.push_back(fmt::format("error up to {}", *supplied.max_error));
  reported.conditions = join(words);
  return reported;
}

/// Empty if there is none, or if the problem has changed since in a way that concerns it.
std::optional<Result> energy_winner_beside(const Store& store, const Result& fastest) {
  std::optional<Result> winner = store.confirmed_winner(fastest.study, Objective::energy);
  const bool is_current =
      winner && winner->energy &&
      (winner->winner->problem_id == fastest.winner->problem_id || !fastest.study.has_problem ||
       is_result_of(store.problem_of(fastest.study), *winner));
  return is_current ? winner : std::nullopt;
}

/// Of two results of one device and case, the higher is reported.
auto standing_in_report(const Result& result) {
  constexpr auto kLevels =
      std::to_array<std::string_view>({"model", "estimate", "compile", "board"});
  const auto level =
      result.fpga ? std::ranges::find(kLevels, result.fpga->level) - kLevels.begin() : 0;
  const Study& study = result.study;
  return std::tuple(level, !study.is_foreign(), result.time_low_ms.has_value(),
                    // The version of a model is a fingerprint, which has no order.
                    version_order(result.source == Source::measured ? study.target.driver : ""),
                    study.imported_from.empty(), study.opened_at, result.created_at, study.key);
}

/// Keeps one result for each device and question.
class EntryChoice {
 public:
  explicit EntryChoice(bool keeps_shipped_apart) : keeps_shipped_apart_(keeps_shipped_apart) {}

  void add(const Store& store, std::vector<Result> results) {
    std::map<std::int64_t, ReportedProblem> problems;
    for (Result& result : results) {
      const Study& study = result.study;
      if ((study.target.emulated && result.source == Source::measured) || !(result.time_ms > 0)) {
        untimed_.insert(study.target.name);
        continue;
      }
      const auto [problem, is_new] = problems.try_emplace(study.problem_id);
      if (is_new) problem->second = reported_problem(store, study);
      // A board is one device, however far its designs have got.
      const bool is_board = study.target.type == "fpga";
      ReportEntry entry{
          {}, &store, is_board ? study.target.name : device_of(study.target), problem->second};
      if (is_board) entry.board_gb_per_s = board_bandwidth(study.target.name);
      entry.energy_winner = energy_winner_beside(store, result);
      entry.result = std::move(result);
      // A shipped result is of another machine, even where the device has the same name.
      const bool is_apart = keeps_shipped_apart_ && entry.result.study.is_shipped();
      ReportEntry& held =
          entries_[entry.device + (is_apart ? "\nshipped\n" : "\n") + entry.question()];
      if (held.store == nullptr ||
          standing_in_report(entry.result) > standing_in_report(held.result)) {
        held = std::move(entry);
      }
    }
  }

  /// The devices whose times say nothing about hardware.
  [[nodiscard]] std::vector<std::string> untimed() const {
    return {untimed_.begin(), untimed_.end()};
  }

  std::vector<ReportEntry> take() {
    std::vector<ReportEntry> entries;
    entries.reserve(entries_.size());
    std::set<std::string> unshipped;
    for (const auto& [place, entry] : entries_) {
      if (!entry.result.study.is_shipped()) unshipped.insert(entry.device);
    }
    for (auto& [place, entry] : entries_) {
      if (entry.result.study.is_shipped() && unshipped.contains(entry.device)) {
        entry.device += "\nshipped";
      }
      entries.push_back(std::move(entry));
    }
    return entries;
  }

 private:
  std::optional<double> board_bandwidth(const std::string& name) {
    if (boards_.empty()) boards_ = builtin_boards();
    const auto board = std::ranges::find(boards_, name, &Board::name);
    return board != boards_.end() ? std::optional(board->bandwidth_gb_per_s) : std::nullopt;
  }

  bool keeps_shipped_apart_;
  std::map<std::string, ReportEntry> entries_;
  std::set<std::string> untimed_;
  std::vector<Board> boards_;
};

/// A size that the problem file fixes is in no case, and may differ between versions of the file.
void separate_unlike_work(ReportInput& input) {
  std::map<std::string, std::vector<ReportEntry*>> by_question;
  for (auto* entries : {&input.entries, &input.old_entries}) {
    for (ReportEntry& entry : *entries) {
      if (!entry.result.study.is_foreign()) by_question[entry.question()].push_back(&entry);
    }
  }
  const auto bytes_of = [](const ReportEntry* entry) { return entry->result.study.work.bytes; };
  for (const auto& [question, entries] : by_question) {
    const auto [least, most] = std::ranges::minmax(entries, {}, bytes_of);
    if (bytes_of(most) <= 1.02 * bytes_of(least)) continue;
    for (ReportEntry* entry : entries) {
      ReportedProblem& problem = entry->problem;
      const std::string amount =
          format_bytes(static_cast<std::uint64_t>(bytes_of(entry))) + " of data";
      problem.conditions += (problem.conditions.empty() ? "" : ", ") + amount;
      problem.conditions_key += amount;
    }
  }
}

bool knows_device(const OpenedStore& opened, const std::string& word) {
  return std::ranges::any_of(opened.studies,
                             [&](const Study& study) { return names_target(word, study.target); });
}

void check_report_devices(const std::list<OpenedStore>& stores, const WinnerQuery& query) {
  std::set<std::string> names;
  for (const OpenedStore& opened : stores) {
    for (const Study& study : opened.studies) names.insert(study.target.name);
  }
  for (const std::string& word : query.devices) {
    const auto knows = [&](const OpenedStore& opened) { return knows_device(opened, word); };
    if (names.empty() || is_device_type(word) || std::ranges::any_of(stores, knows)) continue;
    throw InputError("no stored device matches \"{}\"; there are: {}", word,
                     join({names.begin(), names.end()}));
  }
}

/// Asks each store only what it knows, since another may know the rest.
class StoreQueries {
 public:
  explicit StoreQueries(WinnerQuery query) : query_(std::move(query)) {}

  Winners current(const OpenedStore& opened) {
    const WinnerQuery query = narrowed(opened);
    return problems_in(opened).empty() || query.devices.empty()
               ? Winners()
               : query_winners(opened.store, query);
  }

  /// Results of an earlier kernel are just what one compares against, so none is stale for that.
  std::vector<Result> earlier(const OpenedStore& opened) {
    const std::map<std::string, std::string> drivers = present_drivers(opened.studies);
    std::vector<Result> results;
    for (const Problem& problem : problems_in(opened)) {
      std::ranges::move(stored_results(opened.store, problem, narrowed(opened)),
                        std::back_inserter(results));
    }
    std::erase_if(results, [&](const Result& result) {
      const Target& target = result.study.target;
      const auto driver = drivers.find(device_of(target));
      return result.study.imported_from.empty() && driver != drivers.end() &&
             driver->second != target.driver;
    });
    return results;
  }

  [[nodiscard]] bool narrows_configs() const { return narrows_configs_; }

  void check_settings_were_known() const {
    if (!was_accepted_ && !refusal_.empty()) throw InputError(refusal_);
  }

 private:
  [[nodiscard]] WinnerQuery narrowed(const OpenedStore& opened) const {
    WinnerQuery query = query_;
    std::erase_if(query.devices,
                  [&](const std::string& word) { return !knows_device(opened, word); });
    return query;
  }

  /// Those that are asked for, and that have the settings.
  std::vector<Problem> problems_in(const OpenedStore& opened) {
    std::vector<Problem> problems;
    std::set<std::string> seen;
    std::set<std::string> described;
    for (const Study& study : opened.studies) {
      if (study.has_problem) described.insert(study.problem);
    }
    for (const Study& study : opened.studies) {
      if (!query_.problem.empty() && study.problem != query_.problem) continue;
      if (!study.has_problem && described.contains(study.problem)) continue;
      if (!seen.insert(study.problem).second) continue;
      Problem problem{.name = study.problem};
      if (!query_.settings.empty() && study.has_problem) problem = opened.store.problem_of(study);
      problem.name = study.problem;
      if (accepts_settings(problem, study)) problems.push_back(std::move(problem));
    }
    return problems;
  }

  bool accepts_settings(Problem& problem, const Study& study) {
    try {
      // Another tuner's problem is not stored, and has the fields that its case has.
      for (const NamedValue& value : study.has_problem ? Case() : study.the_case) {
        problem.case_fields.push_back(
            {.name = value.name, .choices = {value.value}, .defaults = {value.value}});
      }
      problem.check_names(query_.settings);
      if (study.has_problem) (void)select_cases(problem.case_fields, query_.settings);
      for (const Setting& setting : query_.settings) {
        narrows_configs_ |=
            std::ranges::count(problem.case_fields, setting.name, &CaseField::name) == 0;
      }
    } catch (const InputError& error) {
      if (refusal_.empty()) refusal_ = error.what();
      return false;
    }
    was_accepted_ = true;
    return true;
  }

  WinnerQuery query_;
  std::string refusal_;
  bool was_accepted_ = false;
  bool narrows_configs_ = false;
};

bool is_absent_store(const std::filesystem::path& path) {
  std::error_code ignored;
  return path.native() != Study::kShipped && !std::filesystem::exists(path, ignored);
}

}  // namespace

ReportSources::ReportSources(const ReportOptions& options) {
  const auto open = [&](const std::filesystem::path& path) {
    OpenedStore& opened = opened_.emplace_back(OpenedStore{Store(path, Store::Access::read)});
    opened.studies = opened.store.studies();
    return path.filename().string();
  };
  for (const std::filesystem::path& path : options.databases) {
    input_.databases.push_back(open(path));
    if (is_absent_store(path))
      input_.notes.push_back("There is no file " + input_.databases.back() + ".");
  }
  if (options.against) {
    if (is_absent_store(*options.against)) {
      throw InputError("--against names {}, and there is no such file", options.against->string());
    }
    input_.against_name = open(*options.against);
  }

  WinnerQuery query = options.query;
  check_report_devices(opened_, query);
  NetworkChoice networks(options);
  for (const OpenedStore& opened : opened_) {
    networks.add(opened.store, options.against && &opened == &opened_.back());
  }
  input_.networks = networks.take();
  if (!options.model.empty()) {
    if (input_.networks.empty()) {
      input_.notes.push_back(fmt::format(
          "No result of {0} matches. A \"cltune sweep {0}\" that ends makes one.", options.model));
    }
    return;
  }
  const auto has_problem = [&](const OpenedStore& opened) {
    return std::ranges::count(opened.studies, query.problem, &Study::problem) > 0;
  };
  std::optional<Problem> given;
  if (!query.problem.empty() && std::ranges::none_of(opened_, has_problem)) {
    query.loaded = &given.emplace(load_problem(query.problem));
    query.problem = given->name;
  }

  StoreQueries queries(query);
  EntryChoice now(true);
  EntryChoice old(false);
  std::size_t stale = 0;
  bool has_studies = false;
  for (const OpenedStore& opened : opened_) {
    if (options.against && &opened == &opened_.back()) {
      old.add(opened.store, networks.without_layers(queries.earlier(opened)));
      continue;
    }
    Winners winners = queries.current(opened);
    stale += winners.stale;
    has_studies |= !opened.studies.empty();
    now.add(opened.store, networks.without_layers(std::move(winners.current)));
  }
  queries.check_settings_were_known();
  input_.entries = now.take();
  input_.old_entries = old.take();
  separate_unlike_work(input_);

  std::vector<std::string>& notes = input_.notes;
  if (stale > 0) {
    notes.push_back(
        fmt::format("Left out {} whose kernel, problem or driver has changed; sweep again.",
                    count_of(stale, "stale result")));
  }
  if (!input_.networks.empty()) {
    notes.emplace_back(
        "Cases that are layers of a network are shown only there. To see them as any other, name "
        "their problem, as in \"cltune report convolution\".");
  }
  if (queries.narrows_configs()) {
    notes.emplace_back(
        "Only winners with the parameter values of --set are shown, so faster devices may be "
        "missing.");
  }
  if (!now.untimed().empty()) {
    notes.push_back("Left out " + join(now.untimed()) +
                    ": an emulator's times, or times of zero, say nothing about hardware.");
  }
  if (std::ranges::any_of(input_.entries, [](const ReportEntry& entry) {
        return entry.result.study.is_shipped();
      })) {
    notes.emplace_back(
        "Shipped results, as the table of devices marks them, come with cltune, from its makers' "
        "machines.");
  }
  if (input_.entries.empty() && input_.networks.empty()) {
    notes.emplace_back(has_studies
                           ? "No current result matches. \"cltune best\" lists those that are "
                             "stored, and \"cltune sweep\" makes more."
                           : "There are no results yet. \"cltune sweep conv2d\" makes some, and "
                             "\"cltune report --db shipped\" shows those that come with cltune.");
  }
}

void ReportSources::check_output(const std::filesystem::path& output) const {
  std::error_code ignored;
  for (const OpenedStore& opened : opened_) {
    if (std::filesystem::equivalent(output, opened.store.path(), ignored)) {
      throw InputError("{} holds the results to report; give -o another file", output.string());
    }
    std::set<std::string> files;
    for (const Study& study : opened.studies) {
      if (study.imported_from.empty()) files.insert(study.origin);
    }
    for (const std::string& file : files) {
      if (std::filesystem::equivalent(output, file, ignored)) {
        throw InputError("{} is a problem file; give -o another file", output.string());
      }
    }
  }
}

}  // namespace cltune

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "reports/report.hpp"
#include "reports/report_items.hpp"
#include "reports/report_networks.hpp"
#include "reports/report_trials.hpp"
#include "tuner/support/json.hpp"
#include "tuner/support/text.hpp"

namespace cltune {
namespace reporting {
namespace {

constexpr std::size_t kMostDocumentBytes = 3'500'000;
/// Leaves room for some details.
constexpr std::size_t kMostBytesWithoutDetails = 3'000'000;
constexpr std::size_t kMostNetworkBytes = 1'000'000;
/// More never fit.
constexpr std::size_t kMostResults = 2500;
constexpr std::size_t kMostDetails = 300;
/// Reading a trial's config or message takes far longer than scanning it.
constexpr std::size_t kConfigsReadInAll = 36'000;
constexpr std::size_t kFailuresReadInAll = 10'000;
constexpr std::size_t kTrialsReadOfOne = 5000;

using Scans = std::map<const Store*, std::map<std::int64_t, TrialScan>>;

/// The entries of one case.
struct Question {
  std::vector<const ReportEntry*> now;
  std::vector<const ReportEntry*> old;
  std::string date;
};

/// Those that the most devices answer come first, then the newest.
std::vector<Question> questions_by_interest(const ReportInput& input) {
  std::map<std::string, Question> by_key;
  for (const ReportEntry& entry : input.entries) {
    Question& question = by_key[entry.question()];
    question.now.push_back(&entry);
    question.date = std::max(question.date, entry.result.created_at);
  }
  for (const ReportEntry& entry : input.old_entries) by_key[entry.question()].old.push_back(&entry);
  std::vector<Question> questions;
  questions.reserve(by_key.size());
  for (auto& [key, question] : by_key) questions.push_back(std::move(question));
  std::ranges::stable_sort(questions, std::greater(), [](const Question& question) {
    return std::pair(question.now.size(), std::string_view(question.date));
  });
  return questions;
}

/// The first questions, as far as `most` results go.
Question first_of(const std::vector<Question>& questions, std::size_t most) {
  Question chosen;
  std::size_t count = 0;
  for (const Question& question : questions) {
    count += std::max(question.now.size(), question.old.size());
    if (count > most && &question != &questions.front()) break;
    chosen.now.insert(chosen.now.end(), question.now.begin(), question.now.end());
    chosen.old.insert(chosen.old.end(), question.old.begin(), question.old.end());
    chosen.date = std::max(chosen.date, question.date);
  }
  return chosen;
}

Scans scan_stores(const std::vector<const ReportEntry*>& entries) {
  std::map<const Store*, std::vector<std::int64_t>> ids;
  for (const ReportEntry* entry : entries) ids[entry->store].push_back(entry->result.study.id);
  Scans scans;
  for (const auto& [store, studies] : ids) scans[store] = store->scan_trials(studies);
  return scans;
}

const TrialScan& scan_of(const Scans& scans, const ReportEntry& entry) {
  return scans.at(entry.store).at(entry.result.study.id);
}

std::size_t reads_for_each(std::size_t in_all, std::size_t results) {
  return std::min(kTrialsReadOfOne, in_all / std::max<std::size_t>(results, 1));
}

/// Without scans, it has no failures and no portability.
Json outline(const ReportInput& input, const Labels& labels, const Question& chosen,
             const Layout& layout, const Scans& scans) {
  Json devices = Json::array();
  for (const ReportEntry* newest : layout.devices) {
    devices.push_back(device_json(devices.size(), *newest, labels.at(newest->device)));
  }
  Json comparisons = Json::array();
  Json results = Json::array();
  Json portability = Json::array();
  for (const Comparison& comparison : layout.comparisons) {
    for (const Row& row : comparison.rows) {
      for (const Contender& contender : row.contenders) {
        results.push_back(contender_json(comparisons.size(), row, contender));
        if (scans.empty()) continue;
        const TrialScan& scan = scan_of(scans, *contender.entry);
        results.back()["failures"] = failures_of(
            *contender.entry, scan, reads_for_each(kFailuresReadInAll, chosen.now.size()));
        add_portability(comparisons.size(), row, contender, scan, portability);
      }
    }
    comparisons.push_back(comparison_json(comparison));
  }
  std::vector<std::string> notes = input.notes;
  if (chosen.now.size() < input.entries.size() || chosen.old.size() < input.old_entries.size()) {
    notes.push_back(fmt::format(
        "To stay small, this report shows {} of {}: the newest of the cases that the most devices "
        "have. Narrow it with --problem, --device or --set, or write a .csv file, which has all.",
        chosen.now.size(), count_of(input.entries.size(), "result")));
  }
  Json document{{"version", input.version},
                {"date", chosen.date.empty() ? Json() : Json(chosen.date)},
                {"databases", input.databases},
                {"notes", notes},
                {"against_name", json_or_null(input.against_name)}};
  // Adding a member may copy the others, so the large ones are moved in once all are there.
  for (const char* name :
       {"devices", "comparisons", "results", "portability", "changes", "networks"}) {
    document[name] = Json::array();
  }
  document["devices"] = std::move(devices);
  document["comparisons"] = std::move(comparisons);
  document["results"] = std::move(results);
  document["portability"] = std::move(portability);
  if (input.against_name) document["changes"] = changes_json(layout, chosen.old, labels);
  return document;
}

/// Every case's fastest comes before any case's second.
void add_details(const Layout& layout, const Scans& scans, std::size_t bytes, Json& document) {
  std::multimap<std::size_t, const Contender*> by_place;
  for (const Comparison& comparison : layout.comparisons) {
    for (const Row& row : comparison.rows) {
      for (std::size_t i = 0; i < row.contenders.size(); ++i)
        by_place.emplace(i, &row.contenders[i]);
    }
  }
  const std::size_t most_read =
      reads_for_each(kConfigsReadInAll, std::min(by_place.size(), kMostDetails));
  std::size_t count = 0;
  for (const auto& [place, contender] : by_place) {
    Json detail = detail_of(*contender->entry, scan_of(scans, *contender->entry), most_read);
    bytes += to_text(detail).size();
    if (count == kMostDetails || bytes > kMostDocumentBytes) {
      document["notes"].push_back(fmt::format(
          "The search is charted for {} of {}. Narrow the report to see it for the others.", count,
          count_of(by_place.size(), "result")));
      return;
    }
    document["results"][contender->id]["detail"] = std::move(detail);
    ++count;
  }
}

}  // namespace
}  // namespace reporting

std::string ReportEntry::question() const {
  return join({result.study.problem, describe(result.study.the_case), problem.conditions_key},
              "\n");
}

Json report_document(const ReportInput& input, ReportExtent extent) {
  using namespace reporting;  // NOLINT(google-build-using-namespace): its own parts.
  const Labels labels = label_devices(input);
  const std::vector<Question> questions = questions_by_interest(input);
  const bool is_bounded = extent == ReportExtent::bounded;
  Question chosen = first_of(questions, is_bounded ? kMostResults : SIZE_MAX);
  const Scans scans = is_bounded ? scan_stores(chosen.now) : Scans();
  while (true) {
    const Layout layout = lay_out_report(chosen.now, labels);
    Json document = outline(input, labels, chosen, layout, scans);
    add_networks(input, labels, layout.devices, is_bounded ? kMostNetworkBytes : SIZE_MAX,
                 document);
    if (!is_bounded) return document;
    const std::size_t bytes = to_text(document).size();
    const std::size_t count = std::max(chosen.now.size(), chosen.old.size());
    // A little under what would just fit, so that one more round is nearly always enough.
    Question fewer = first_of(questions, count * (kMostBytesWithoutDetails / 20 * 19) / bytes);
    const bool can_shrink =
        fewer.now.size() + fewer.old.size() < chosen.now.size() + chosen.old.size();
    if (bytes <= kMostBytesWithoutDetails || !can_shrink) {
      add_details(layout, scans, bytes, document);
      return document;
    }
    chosen = std::move(fewer);
  }
}

}  // namespace cltune

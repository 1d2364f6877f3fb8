#include "results/trial_scan.hpp"

#include <algorithm>

#include "results/store.hpp"

namespace cltune {

std::uint64_t moment_of(std::string_view date) {
  std::uint64_t moment = 0;
  for (const char c : date) {
    if (c >= '0' && c <= '9') moment = 10 * moment + static_cast<std::uint64_t>(c - '0');
  }
  return moment;
}

std::map<std::int64_t, TrialScan> Store::scan_trials(
    const std::vector<std::int64_t>& study_ids) const {
  const Snapshot unchanged = snapshot();
  std::map<std::int64_t, TrialScan> scans;
  for (const std::int64_t id : study_ids) scans[id];
  const auto status_in = [&](const Rows& row, int column) {
    return database_.decode([&] { return parse_status(row.text(column)); });
  };
  // One pass in the order of the file: a study's own trials may lie all over it.
  for (Rows rows = database_.query(
           "SELECT study_id, id, status, time_ms, created_at FROM trials WHERE NOT replaced");
       rows.next();) {
    const auto scan = scans.find(rows.integer(0));
    if (scan == scans.end()) continue;
    scan->second.trials.push_back(
        {rows.integer(1), status_in(rows, 2), rows.optional_real(3), moment_of(rows.text(4))});
  }
  for (auto& [id, scan] : scans) {
    if (!std::ranges::is_sorted(scan.trials, {}, &TrialScan::Mark::moment)) {
      std::ranges::stable_sort(scan.trials, {}, &TrialScan::Mark::moment);
    }
  }
  for (Rows rows =
           database_.query("SELECT study_id, id, metric, value, status, time_ms FROM observations "
                           "CROSS JOIN trials ON id = trial_id WHERE stage = ? AND NOT replaced",
                           {std::string(kGuestStage)});
       rows.next();) {
    const auto scan = scans.find(rows.integer(0));
    if (scan == scans.end()) continue;
    scan->second.guests.push_back({rows.integer(1), rows.text(2), rows.real(3) != 0,
                                   status_in(rows, 4), rows.optional_real(5)});
  }
  return scans;
}

}  // namespace cltune

#include "results/records.hpp"

#include "tuner/support/json.hpp"

namespace cltune {

CLTUNE_JSON_FIELDS(Counts, counts, space, tried, reused, pruned_by_reason, by_status, estimated,
                   converged)

CLTUNE_JSON_FIELDS(FpgaSummary, fpga_summary, level, figures, low, high, shares, logic_unit,
                   resource_source, fmax_source, limited_by, verified_on, bitstream, designs)

std::string describe_import(const Study& study) {
  if (study.imported_from.empty()) return {};
  return (study.is_shipped() ? "shipped with cltune" : "imported from " + study.imported_from) +
         (study.is_foreign()            ? " (another tuner's times)"
          : study.target.driver.empty() ? ""
                                        : " (driver " + study.target.driver + ")");
}

std::optional<double> Audit::cost() const {
  if (!survivor_ms) return std::nullopt;
  return *survivor_ms / std::min(*survivor_ms, pruned.best_ms.value_or(*survivor_ms)) - 1;
}

std::size_t Counts::pruned() const {
  std::size_t total = 0;
  for (const auto& [reason, count] : pruned_by_reason) total += count;
  return total;
}

std::size_t Counts::of(Status status) const {
  const auto found = by_status.find(name_of(status));
  return found != by_status.end() ? found->second : 0;
}

std::vector<const Result*> StudyRecord::winners() const {
  std::vector<const Result*> all;
  all.reserve(1 + other_winners.size());
  if (result) all.push_back(&*result);
  for (const Result& other : other_winners) all.push_back(&other);
  return all;
}

}  // namespace cltune

#include <fmt/core.h>

#include <algorithm>
#include <functional>
#include <set>

#include "reports/report_energy.hpp"
#include "reports/report_summary.hpp"
#include "reports/report_words.hpp"

namespace cltune::reporting {
namespace {

using ContenderTest = std::function<bool(const Row&, const Contender&)>;

/// The devices that pass the test in any row, in words; empty if none does.
std::string devices_where(const Comparison& comparison, const ContenderTest& test) {
  std::map<std::size_t, std::string> labels;
  for (const Row& row : comparison.rows) {
    for (const Contender& contender : row.contenders) {
      if (test(row, contender)) labels[contender.device] = contender.label;
    }
  }
  std::vector<std::string> names;
  names.reserve(labels.size());
  for (const auto& [device, label] : labels) names.push_back(label);
  return listed(names);
}

template <typename Test>
ContenderTest of_result(Test test) {
  return [test](const Row&, const Contender& contender) { return test(contender.result()); };
}

/// Passes those whose trait is not the commonest in their row. An empty trait is not known.
template <typename Trait>
ContenderTest differs_in(Trait trait_of) {
  return [trait_of](const Row& row, const Contender& contender) {
    std::map<std::string, std::size_t> counts;
    std::string usual;
    for (const Contender& other : row.contenders) {
      const std::string trait = trait_of(*other.entry);
      if (!trait.empty() && ++counts[trait] > counts[usual]) usual = trait;
    }
    const std::string own = trait_of(*contender.entry);
    return !own.empty() && own != usual;
  };
}

void add_arithmetic_caveat(const Comparison& comparison, std::vector<std::string>& caveats) {
  std::optional<Work> widened;
  const std::string storing =
      devices_where(comparison, of_result([&](const Result& result) {
                      const Work& work = result.study.work;
                      const bool is_widened =
                          work.storage == ElementType::fp16 && work.arithmetic != work.storage;
                      if (is_widened) widened = work;
                      return is_widened;
                    }));
  if (!widened) return;
  const std::string computing =
      devices_where(comparison, of_result([](const Result& result) {
                      return result.study.work.arithmetic == ElementType::fp16;
                    }));
  caveats.push_back(fmt::format("On {}, fp16 is storage only and the arithmetic is {}{}.", storing,
                                name_of(widened->arithmetic),
                                computing.empty() ? "" : "; it is fp16 on " + computing));
}

void add_gap_caveat(const Comparison& comparison, std::vector<std::string>& caveats) {
  std::map<std::string, std::set<std::size_t>> rows_by_label;
  for (std::size_t i = 0; i < comparison.rows.size(); ++i) {
    for (const Contender& one : comparison.rows[i].contenders) rows_by_label[one.label].insert(i);
  }
  std::vector<std::string> lacking;
  std::vector<std::size_t> gaps;
  for (const auto& [label, rows] : rows_by_label) {
    if (rows.size() == comparison.rows.size()) continue;
    lacking.push_back(label);
    for (std::size_t i = 0; lacking.size() == 1 && i < comparison.rows.size(); ++i) {
      if (!rows.contains(i)) gaps.push_back(i);
    }
  }
  if (lacking.empty()) return;
  caveats.push_back(
      lacking.size() == 1
          ? fmt::format("{} has no result at {}.", lacking[0], describe_rows(comparison, gaps))
          : listed(lacking) + " lack some of the cases, and are ranked only in those they have.");
}

}  // namespace

std::vector<std::string> caveats_of(const Comparison& comparison) {
  std::vector<std::string> caveats;
  const auto add = [&](const char* before, const ContenderTest& test, const char* after) {
    const std::string names = devices_where(comparison, test);
    if (!names.empty()) caveats.push_back(before + names + after);
  };
  add("Times on ",
      of_result([](const Result& result) { return result.source != Source::measured; }),
      " are modelled, not measured; the interval is the model's error range.");
  add_arithmetic_caveat(comparison, caveats);
  add("Another version of the kernel was tuned on ",
      differs_in([](const ReportEntry& entry) { return entry.problem.version; }),
      ", so a difference may be the code's and not the device's.");
  add("The baseline is another config on ", differs_in([](const ReportEntry& entry) {
        return entry.result.baseline ? describe(entry.result.baseline->config) : "";
      }),
      ", so compare times between devices, and not speed-ups.");
  add("Results on ", of_result([](const Result& result) {
        return result.study.verified_by == Verification::none ||
               (result.fpga && result.fpga->verified_on.empty());
      }),
      " are unverified: nothing has checked their output.");
  add("Results on ", of_result([](const Result& result) {
        return !result.time_low_ms && !result.study.is_foreign();
      }),
      " are unconfirmed: the sweep was cut short, so they have no interval and may flatter.");
  add("Times on ", of_result([](const Result& result) { return result.study.is_foreign(); }),
      " are another tuner's, and were taken in its own way.");
  add(
      "Transfers are not known for ",
      [](const Row& row, const Contender& contender) {
        const auto has_transfers = [](const Contender& one) {
          return one.result().transfer_ms.has_value();
        };
        return !has_transfers(contender) && std::ranges::any_of(row.contenders, has_transfers);
      },
      ", so the ranking with transfers is of the others.");
  add_meter_caveats(comparison, caveats);
  add_gap_caveat(comparison, caveats);
  return caveats;
}

}  // namespace cltune::reporting

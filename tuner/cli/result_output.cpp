#include "tuner/cli/result_output.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>
#include <span>

#include "results/result_json.hpp"
#include "tuner/cli/console.hpp"
#include "tuner/cli/energy_output.hpp"
#include "tuner/cli/fpga_output.hpp"
#include "tuner/cli/split_output.hpp"
#include "tuner/support/json.hpp"
#include "tuner/support/text.hpp"

namespace cltune::cli {
namespace {

std::optional<double> ratio(std::optional<double> above, std::optional<double> below,
                            double scale = 1) {
  return above && below ? std::optional(scale * *above / *below) : std::nullopt;
}

std::optional<double> billions_a_second(std::optional<double> amount, const Result& result) {
  return result.study.is_foreign() ? std::nullopt : ratio(amount, result.time_ms, 1e-6);
}

std::optional<double> error_of(const Result& result) {
  return result.winner ? result.winner->outcome.find("check", "error") : std::nullopt;
}

Json finding_json(const Audit::Finding& finding) {
  return {{"configs", finding.configs}, {"best_ms", json_or_null(finding.best_ms)}};
}

Json audit_json(const Audit& audit) {
  Json json = finding_json(audit.pruned);
  json.update({{"survivor_ms", json_or_null(audit.survivor_ms)},
               {"cost", json_or_null(audit.cost())},
               {"by_reason", Json::object()}});
  for (const auto& [reason, finding] : audit.by_reason)
    json["by_reason"][reason] = finding_json(finding);
  return json;
}

void print_audit(const Audit& audit) {
  fmt::print("    audit: {} run; the best survivor took {}, and pruning cost {:.1f}%\n",
             count_of(audit.pruned.configs, "pruned config"),
             format_figure(audit.survivor_ms, " ms"), 100 * audit.cost().value_or(0));
  for (const auto& [reason, finding] : audit.by_reason) {
    fmt::print("      {}: {} run, the best in {}\n", reason, finding.configs,
               format_figure(finding.best_ms, " ms"));
  }
}

std::string describe_counts(const Counts& counts) {
  std::vector<std::string> parts{fmt::format("{} tried", counts.tried)};
  if (counts.reused > 0) parts.push_back(fmt::format("{} reused", counts.reused));
  for (const Status status : kStoredStatuses) {
    if (status == Status::ok || counts.of(status) == 0) continue;
    std::string name = name_of(status);
    std::ranges::replace(name, '_', ' ');
    parts.push_back(fmt::format("{} {}", counts.of(status), name));
  }
  for (const auto& [reason, count] : counts.pruned_by_reason) {
    parts.push_back(fmt::format("{} pruned by {}", count, reason));
  }
  return join(parts) +
         (counts.space > 0
              ? fmt::format(", of {}{}", counts.estimated ? "about " : "", counts.space)
              : "");
}

/// What the results' cases have in common, and what sets each apart.
struct CaseLabels {
  NamedValues shared;
  std::vector<std::string> own;
};

CaseLabels label_cases(std::span<const Result> results) {
  CaseLabels labels;
  for (const NamedValue& value : results.front().study.the_case) {
    const bool is_shared = std::ranges::all_of(results, [&](const Result& result) {
      return std::ranges::count(result.study.the_case, value) > 0;
    });
    if (is_shared) labels.shared.push_back(value);
  }
  if (results.size() == 1 && !labels.shared.empty()) labels.shared.erase(labels.shared.begin());
  for (const Result& result : results) {
    Case own = result.study.the_case;
    std::erase_if(own, [&](const auto& value) { return std::ranges::count(labels.shared, value); });
    labels.own.push_back(describe_values(own));
  }
  return labels;
}

std::vector<std::string> table_row(const std::string& label, const Result& result) {
  const std::string interval = result.time_low_ms ? format_figure(result.time_low_ms) + " to " +
                                                        format_figure(result.time_high_ms)
                               : result.time_ms ? "unconfirmed"
                                                : "-";
  const auto percent = ratio(result.limit_ms, result.time_ms, 100);
  return {label,
          format_figure(result.time_ms),
          interval,
          format_figure(billions_a_second(result.study.work.bytes, result)),
          format_figure(billions_a_second(result.study.work.flops, result)),
          format_figure(ratio(result.baseline_ms, result.time_ms),
                        result.baseline_source == result.source ? "x" : "x (modelled baseline)"),
          percent ? fmt::format("{:.0f}%", *percent) : "-",
          (result.time_ms ? name_of(result.source) : "-") +
              (result.study.verified_by == Verification::none ? ", UNVERIFIED" : "")};
}

void print_resources(std::span<const Result> results, const CaseLabels& labels) {
  std::vector<std::string> headings = resource_headings();
  headings.insert(headings.begin(), "case");
  headings.insert(headings.end(), {"source", "level", "verified on"});
  Table table(headings);
  for (std::size_t i = 0; i < results.size(); ++i) {
    if (!results[i].fpga) continue;
    const FpgaSummary& fpga = *results[i].fpga;
    std::vector<std::string> row = resource_cells(fpga);
    row.insert(row.begin(), labels.own[i]);
    row.insert(
        row.end(),
        {fpga.resource_source + (fpga.fmax_source == fpga.resource_source ? "" : " (MHz modelled)"),
         fpga.level, fpga.verified_on.empty() ? "NOT VERIFIED" : fpga.verified_on});
    table.add_row(row);
  }
  table.print("  ");
  fmt::print("\n");
}

void print_group(std::span<const Result> results) {
  const Study& study = results.front().study;
  const CaseLabels labels = label_cases(results);
  const std::string shared = labels.shared.empty() ? "" : " " + describe_values(labels.shared);
  const Objective objective = results.front().objective;
  fmt::print("{}{}\n\n",
             printable(fmt::format("{}{} on {}{}", study.problem, shared, study.target.name,
                                   study.target.type == "fpga" ? " (" + study.target.platform + ")"
                                   : study.target.emulated     ? " (the emulator's times)"
                                                               : "")),
             objective == Objective::time ? "" : ", for the least " + name_of(objective));
  const bool is_modelled = results.front().source == Source::modelled;
  const std::vector<std::string> headings{
      "case",      ">time ms", is_modelled ? ">error range" : ">95% interval",
      ">GB/s",     ">GFLOP/s", ">speed-up",
      ">of limit", "source"};
  const bool has_meter =
      std::ranges::any_of(results, [](const Result& result) { return result.energy.has_value(); });
  const auto with_energy = [&](std::vector<std::string> cells,
                               const std::vector<std::string>& more) {
    if (has_meter) cells.insert(cells.end() - 1, more.begin(), more.end());
    return cells;
  };
  Table table(with_energy(headings, energy_headings()));
  for (std::size_t i = 0; i < results.size(); ++i)
    table.add_row(with_energy(table_row(labels.own[i], results[i]), energy_cells(results[i])));
  table.print("  ");
  fmt::print("\n");
  print_meters(results);
  if (std::ranges::any_of(results, [](const Result& result) { return result.fpga.has_value(); })) {
    print_resources(results, labels);
  }
  for (std::size_t i = 0; i < results.size(); ++i) {
    const Result& result = results[i];
    const Work& work = result.study.work;
    fmt::print("  {}{}{}", printable(labels.own[i]), labels.own[i].empty() ? "" : ": ",
               describe_counts(result.counts));
    if (const auto error = error_of(result)) fmt::print("; error {:.2g}", *error);
    if (result.study.verified_by == Verification::baseline)
      fmt::print("; checked against the baseline");
    if (work.arithmetic != work.storage) {
      fmt::print("; stored as {}, computed in {}", name_of(work.storage), name_of(work.arithmetic));
    }
    fmt::print("\n    {}\n",
               result.winner ? printable(describe(result.winner->config)) : "no winner");
    if (const auto from = describe_import(result.study); !from.empty()) {
      fmt::print("    {}\n", printable(from));
    }
    if (result.energy && result.objective != Objective::time) print_front(*result.energy);
    if (result.audit) print_audit(*result.audit);
    if (result.fpga && !result.fpga->bitstream.empty()) {
      fmt::print("    {}\n", printable(result.fpga->bitstream));
    }
  }
}

Json results_json(const std::vector<Result>& results) {
  Json list = Json::array();
  for (const Result& result : results) {
    list.push_back(json_of(result));
    if (result.audit) list.back()["audit"] = audit_json(*result.audit);
  }
  return list;
}

void print_rejected(const std::vector<Result>& rejected) {
  fmt::print("\nnot chosen\n\n");
  Table table({"case", "device", ">time ms", ">error"});
  for (const Result& result : rejected) {
    const std::optional<double> error = error_of(result);
    table.add_row({describe_values(result.study.the_case), result.study.target.name,
                   format_figure(result.time_ms),
                   error ? fmt::format("{:.2g}", *error) : "no config passed"});
  }
  table.print("  ");
}

}  // namespace

void print_unverified(const std::string& problem) {
  print_note(fmt::format(
      "UNVERIFIED: {} has no reference, so a config that computes the wrong thing may win\n"
      R"(give it a reference kernel, "expected" data, or "reference": "baseline")",
      problem));
}

void print_results(const std::vector<Result>& results, bool as_json,
                   const std::vector<Result>& rejected, const std::vector<SplitResult>& splits) {
  std::set<std::string> unverified;
  for (const Result& result : results) {
    const Study& study = result.study;
    if (study.verified_by == Verification::none && !study.is_foreign() &&
        unverified.insert(study.problem).second) {
      print_unverified(study.problem);
    }
  }
  if (as_json) {
    Json document{{"results", results_json(results)}};
    if (!rejected.empty()) document["rejected"] = results_json(rejected);
    for (const SplitResult& shared : splits) document["splits"].push_back(json_of(shared));
    print_json(document);
    return;
  }
  for (auto first = results.begin(); first != results.end();) {
    const auto end = std::find_if(first, results.end(), [&](const Result& result) {
      return result.study.problem != first->study.problem ||
             result.study.target.key() != first->study.target.key();
    });
    if (first != results.begin()) fmt::print("\n");
    print_group({first, end});
    first = end;
  }
  if (!rejected.empty()) print_rejected(rejected);
  print_splits(splits);
}

}  // namespace cltune::cli

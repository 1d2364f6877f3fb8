#include "tuner/sweep/fpga_result.hpp"

#include <algorithm>

#include "tuner/sweep/diagnosis.hpp"

namespace cltune {
namespace {

FpgaLevel level_of(const Design& design) {
  const DesignRecord& record = design.record;
  if (record.actual.time_ms) return FpgaLevel::board;
  if (record.actual.logic) return FpgaLevel::compile;
  return record.quick.logic ? FpgaLevel::estimate : FpgaLevel::model;
}

Source time_source_of(const Design& design) {
  return design.record.actual.time_ms ? Source::measured : Source::modelled;
}

const Design* choose_winner(const FpgaCase& fpga_case, const FpgaSetup& setup) {
  // Where designs have been run or compiled and all failed, a lesser one is no answer.
  for (const char* stage : {"run", "compile"}) {
    if (setup.level < FpgaLevel::compile || fpga_case.count_of_stage(stage) == 0) continue;
    const std::vector<const Design*> past = fpga_case.contenders_past(stage);
    return past.empty() ? nullptr : past.front();
  }
  const std::vector<const Design*> past =
      fpga_case.contenders_past(setup.verifier                             ? "verify"
                                : fpga_case.count_of_stage("estimate") > 0 ? "estimate"
                                                                           : "model");
  return past.empty() ? nullptr : past.front();
}

const Design* most_frugal(const FpgaCase& fpga_case, Objective objective,
                          const EnergyGauge& gauge) {
  const Design* winner = nullptr;
  double least = HUGE_VAL;
  for (const Design* design : fpga_case.contenders_past("run")) {
    const std::optional<EnergyPoint> point =
        gauge.point_of(*fpga_case.notebook().find(design->config));
    if (!point || point->cost(objective) >= least) continue;
    least = point->cost(objective);
    winner = design;
  }
  return winner;
}

}  // namespace

FpgaSummary summarise(const Design& design, const Board& board) {
  const DesignRecord& record = design.record;
  const FpgaLevel level = level_of(design);
  FpgaSummary summary{.level = name_of(level), .logic_unit = board.logic_unit};
  for (const auto& [figure, member] : kFpgaFigures) {
    if (member == &FpgaFigures::time_ms) continue;
    const std::string name(figure);
    const bool is_final = (record.actual.*member).has_value();
    const bool is_quick = !is_final && record.quick.*member;
    const double value = ((is_quick ? record.quick : design.figures.value).*member).value();
    summary.figures[name] = value;
    if (!is_final) {
      summary.low[name] = std::min(value, (design.figures.low.*member).value());
      summary.high[name] = std::max(value, (design.figures.high.*member).value());
    }
    if (member == &FpgaFigures::fmax_mhz) {
      summary.fmax_source = name_of(is_final || is_quick ? Source::compiler : Source::modelled);
    } else {
      summary.shares[name] = value / (board.capacity.*member).value();
    }
  }
  summary.resource_source =
      name_of(level == FpgaLevel::model ? Source::modelled : Source::compiler);
  summary.limited_by = design.limited_by();
  return summary;
}

Result conclude(FpgaCase& fpga_case, const FpgaSetup& setup, Objective objective,
                const EnergyGauge* gauge) {
  fpga_case.refresh();
  const Notebook& notebook = fpga_case.notebook();
  Result result{.study = notebook.study(), .source = Source::modelled, .objective = objective};
  const Design* winner = objective == Objective::time ? choose_winner(fpga_case, setup)
                                                      : most_frugal(fpga_case, objective, *gauge);
  if (const Design* baseline = winner != nullptr ? fpga_case.baseline() : nullptr) {
    fpga_case.open_trials({baseline->config});
    result.baseline = *notebook.find(baseline->config);
    result.baseline_ms = baseline->time_ms();
    result.baseline_source = time_source_of(*baseline);
  }
  result.counts = fpga_case.counts();
  if (winner == nullptr) return result;

  result.winner = *notebook.find(winner->config);
  const Outcome& outcome = result.winner->outcome;
  result.source = time_source_of(*winner);
  result.time_ms = winner->time_ms();
  const bool is_measured = result.source == Source::measured;
  result.time_low_ms =
      is_measured ? outcome.find("run", "time_low_ms") : winner->figures.low.time_ms;
  result.time_high_ms =
      is_measured ? outcome.find("run", "time_high_ms") : winner->figures.high.time_ms;
  result.transfer_ms = outcome.find("run", "transfer_ms");
  if (gauge != nullptr) result.energy = gauge->summarise(*result.winner, notebook.trials());

  FpgaSummary& summary = result.fpga.emplace(summarise(*winner, setup.board));
  if (result.study.verified_by != Verification::none) {
    summary.verified_on = is_measured ? setup.card->target.name : verified_on(outcome);
  }
  summary.designs = {{"verified", fpga_case.count_of_stage("verify")},
                     {"estimated", fpga_case.count_of_stage("estimate")},
                     {"compiled", fpga_case.count_of_stage("compile")},
                     {"measured", fpga_case.count_of_stage("run")}};
  return result;
}

std::string explain_no_design(const FpgaCase& fpga_case, const Board& board) {
  const Space& space = fpga_case.space();
  const std::string subject = space.problem().name + " " + describe_values(space.the_case());
  const Design* smallest = nullptr;
  ConfigList failed(space.axes().size());
  for (std::size_t i = 0; i < fpga_case.eligible().size(); ++i) {
    const Design& design = fpga_case.design(fpga_case.eligible().at(i));
    if (smallest == nullptr || design.area < smallest->area) smallest = &design;
    if (fpga_case.has_failed(design.config)) failed.push_back(design.config);
  }
  if (!failed.empty()) {
    return fmt::format(
        "no design of {} works on {}\n{}{}", subject, board.name,
        explain_failures(fpga_case.space().problem(), fpga_case.notebook(), {failed}),
        fpga_case.count_of_stage("compile") > 0 && !fpga_case.contenders().empty()
            ? "\na higher --max-compiles tries others"
            : "");
  }
  if (!smallest->broken_rule.empty()) {
    return fmt::format("no design of {} suits {}\nthe smallest breaks {}", subject, board.name,
                       smallest->broken_rule);
  }
  return fmt::format(
      "no design of {} fits {}\nthe smallest needs {:.0f}% of the {} that a design may use",
      subject, board.name, 100 * smallest->area, resource_words(smallest->fullest));
}

}  // namespace cltune

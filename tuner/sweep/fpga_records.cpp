#include "tuner/sweep/fpga_records.hpp"

#include <algorithm>

#include "tuner/estimate/fpga_model.hpp"
#include "tuner/support/error.hpp"

namespace cltune {
namespace {

FpgaFigures figures_in(const Outcome& outcome, std::string_view stage) {
  FpgaFigures figures;
  for (const auto& [name, member] : kFpgaFigures) figures.*member = outcome.find(stage, name);
  return figures;
}

void add_knob(std::map<std::string, double>& knobs, const std::string& name, const Value& value) {
  if (value.is_number()) {
    knobs[name] = value.as_real();
  } else {
    knobs[name + "=" + value.to_string()] = 1;
  }
}

int evidence_count(const DesignRecord& record) {
  return (record.quick.logic ? 1 : 0) + (record.actual.logic ? 2 : 0) +
         (record.actual.time_ms ? 4 : 0);
}

}  // namespace

std::vector<Observation> observations_of(const FpgaFigures& figures, const std::string& stage,
                                         Source source) {
  std::vector<Observation> observations;
  for (const auto& [name, member] : kFpgaFigures) {
    if (figures.*member)
      observations.push_back({stage, std::string(name), *(figures.*member), source});
  }
  return observations;
}

bool has_stage(const Outcome& outcome, std::string_view stage) {
  return std::ranges::count(outcome.observations, stage, &Observation::stage) > 0;
}

void read_evidence(const Outcome& outcome, DesignRecord& record) {
  record.quick = figures_in(outcome, "estimate");
  record.actual = figures_in(outcome, "compile");
  record.actual.time_ms = outcome.time_ms();
}

std::map<std::string, double> knobs_of(const Problem& problem, const Case& the_case,
                                       const NamedValues& config) {
  std::map<std::string, double> knobs;
  for (const auto& [name, value] : config) add_knob(knobs, name, value);
  for (const CaseField& field : problem.case_fields) {
    const Value* value = find_value(the_case, field.name);
    if (field.known_at_run_time || value == nullptr) continue;
    const std::vector<Value> parts = field.unpack(*value);
    for (std::size_t i = 0; i < parts.size(); ++i) add_knob(knobs, field.variables[i], parts[i]);
  }
  return knobs;
}

FpgaCorrection learn_correction(const Store& store, const Board& board, const Problem& problem) {
  // One bitstream may be in several studies, for other sizes or levels, and counts once.
  std::map<std::string, DesignRecord> by_design;
  for (const Study& study : store.studies()) {
    if (study.target.type != "fpga" || study.target.name != board.name) continue;
    for (const Trial& trial : store.compiled_trials(study)) {
      DesignRecord record{.modelled = figures_in(trial.outcome, "model")};
      read_evidence(trial.outcome, record);
      // A time is compared with the model's at the real clock, so that fmax is not counted twice.
      if (const auto at_clock = trial.outcome.find("compile", "time_ms")) {
        record.modelled.time_ms = at_clock;
      }
      try {
        if (study.problem == problem.name)
          record.knobs = knobs_of(problem, study.the_case, trial.config);
      } catch (const InputError&) {
        // A case that the problem no longer has still teaches as much as another problem's.
      }
      DesignRecord& kept = by_design[fmt::format("{} {} {}", study.problem, describe(trial.config),
                                                 record.modelled.logic.value_or(0))];
      if (evidence_count(record) > evidence_count(kept)) kept = std::move(record);
    }
  }
  std::vector<DesignRecord> known;
  for (auto& [design, record] : by_design) {
    if (evidence_count(record) > 0) known.push_back(std::move(record));
  }
  return {known, untrained_error()};
}

}  // namespace cltune

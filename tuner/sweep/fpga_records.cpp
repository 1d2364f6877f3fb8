#include "tuner/sweep/fpga_records.hpp"

#include <algorithm>

#include "tuner/estimate/fpga_model.hpp"
#include "tuner/support/error.hpp"

namespace cltune {
namespace {

constexpr std::string_view kPassedOn = "passed on ";
constexpr std::string_view kTooLargeIn = "too_large_in_";
constexpr const char* kFailedTiming = "failed_timing";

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

Observation verification(const std::string& device, bool passed) {
  return {"verify", std::string(kPassedOn) + device, passed ? 1.0 : 0.0};
}

std::string verified_on(const Outcome& outcome) {
  std::string device;
  for (const Observation& observation : outcome.observations) {
    if (observation.metric.starts_with(kPassedOn))
      device = observation.metric.substr(kPassedOn.size());
  }
  return device;
}

std::vector<Observation> overflow_observations(const std::string& stage, std::string_view resource,
                                               bool is_timing) {
  return {{stage, fmt::format("{}{}", kTooLargeIn, resource), 1, Source::compiler},
          {stage, kFailedTiming, is_timing ? 1.0 : 0.0, Source::compiler}};
}

std::optional<Overflow> overflow_in(const Outcome& outcome, const Board& board) {
  if (outcome.status == Status::ok) return std::nullopt;
  for (const FpgaFigure& resource : kFpgaResources) {
    const std::string metric = fmt::format("{}{}", kTooLargeIn, resource.name);
    const std::optional<double> modelled = outcome.find("model", resource.name);
    if (modelled && (outcome.find("compile", metric) || outcome.find("estimate", metric))) {
      return Overflow{resource, *modelled - (board.shell.*resource.member).value_or(0)};
    }
  }
  return std::nullopt;
}

std::vector<Overflow> stored_overflows(const Store& store, const Board& board, const Space& space) {
  std::vector<Overflow> overflows;
  for (const Study& study : store.studies()) {
    if (study.target.name != board.name || study.problem != space.problem().name) continue;
    const bool is_same_target = study.target.key() == space.target().key();
    for (const Trial& trial : store.compiled_trials(study)) {
      const std::optional<Overflow> overflow = overflow_in(trial.outcome, board);
      if (overflow && (is_same_target || trial.outcome.find("compile", kFailedTiming) != 1)) {
        overflows.push_back(*overflow);
      }
    }
  }
  return overflows;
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

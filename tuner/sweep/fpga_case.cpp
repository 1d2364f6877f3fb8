#include "tuner/sweep/fpga_case.hpp"

#include <algorithm>
#include <sstream>

#include "tuner/estimate/fpga_model.hpp"
#include "tuner/search/strategy.hpp"
#include "tuner/space/enumerate.hpp"
#include "tuner/support/error.hpp"
#include "tuner/sweep/fpga_records.hpp"

namespace cltune {
namespace {

std::string stage_name(CompileStage stage) {
  return stage == CompileStage::full ? "compile" : "estimate";
}

}  // namespace

FpgaCase::FpgaCase(Space space, const FpgaSetup& setup, const SweepOptions& options,
                   Timeouts timeouts, Store& store)
    : space_(std::move(space)),
      setup_(setup),
      options_(options),
      timeouts_(timeouts),
      store_(store),
      planner_(space_),
      notebook_(store, planner_, options.fresh),
      configs_(list_configs(space_, Narrowing(space_, {}))),
      eligible_(list_configs(space_, Narrowing(space_, options.settings))),
      designs_(model_designs(space_, configs_, setup.board)) {
  notebook_.forget_failures(options.retry_failed, timeouts, [&](const Config& config) {
    return eligible_.find(config).has_value();
  });
  refresh();
}

const Design& FpgaCase::design(const Config& config) const {
  return designs_[configs_.find(config).value()];
}

void FpgaCase::refresh() {
  const FpgaCorrection correction = learn_correction(store_, setup_.board, space_.problem());
  std::vector<Overflow> overflows;
  if (!options_.fresh && !options_.retry_failed)
    overflows = stored_overflows(store_, setup_.board, space_);
  for (const auto& [config, trial] : notebook_.trials()) {
    if (const auto overflow = overflow_in(trial.outcome, setup_.board))
      overflows.push_back(*overflow);
  }
  for (Design& design : designs_) {
    if (const Trial* trial = notebook_.find(design.config)) {
      read_evidence(trial->outcome, design.record);
    }
    predict(design, setup_.board, correction);
    prune_by_overflows(design, overflows, setup_.board);
    if (design.pruned_by.empty() && second_stage_ && !second_stage_(design.config)) {
      design.pruned_by = kPrunedByFirstStage;
    }
  }
}

void FpgaCase::narrow(const TwoStage& two_stage) {
  ConfigList survivors(space_.axes().size());
  for (const Design& design : designs_) {
    if (design.pruned_by.empty() && eligible_.find(design.config))
      survivors.push_back(design.config);
  }
  second_stage_ = two_stage.filter(space_, survivors);
  if (second_stage_) refresh();
}

std::vector<const Design*> FpgaCase::contenders() const {
  std::vector<const Design*> ranked;
  for (const Design& design : designs_) {
    if (design.pruned_by.empty() && eligible_.find(design.config) && !has_failed(design.config)) {
      ranked.push_back(&design);
    }
  }
  std::ranges::sort(
      ranked, [](const Design* left, const Design* right) { return is_better(*left, *right); });
  return ranked;
}

bool FpgaCase::has_failed(const Config& config) const {
  const Trial* trial = notebook_.find(config);
  return trial != nullptr && trial->outcome.status != Status::ok;
}

bool FpgaCase::needs_verifying(const Config& config) const {
  if (!setup_.verifier) return false;
  if (!has_reached(config, "verify")) return true;
  // The emulator has the last word, since it knows the vendor's attributes and half arithmetic.
  const Target& verifier = setup_.verifier->target;
  return verifier.type == "fpga" && verified_on(notebook_.find(config)->outcome) != verifier.name;
}

bool FpgaCase::has_reached(const Config& config, std::string_view stage) const {
  const Trial* trial = notebook_.find(config);
  return trial != nullptr && has_stage(trial->outcome, stage);
}

std::vector<const Design*> FpgaCase::contenders_past(std::string_view stage) const {
  std::vector<const Design*> ranked = contenders();
  std::erase_if(ranked, [&](const Design* design) { return !has_reached(design->config, stage); });
  return ranked;
}

std::size_t FpgaCase::count_of_stage(std::string_view stage) const {
  return std::ranges::count_if(notebook_.trials(), [&](const auto& entry) {
    return eligible_.find(entry.first) && has_stage(entry.second.outcome, stage);
  });
}

std::vector<Config> FpgaCase::propose(std::string_view stage, std::size_t count,
                                      const std::function<bool(const Config&)>& is_ready) const {
  std::vector<Config> ranked;
  for (const Design* design : contenders()) {
    if (!has_reached(design->config, stage) && (!is_ready || is_ready(design->config)))
      ranked.push_back(design->config);
  }
  // The model's own opinion is all there is to learn at its stage, so nothing is searched for.
  const bool is_guided = options_.strategy == "auto" || options_.strategy == "two-stage";
  if (count >= ranked.size() || (is_guided && stage == "model")) {
    ranked.resize(std::min(count, ranked.size()));
    return ranked;
  }
  // The model's favourites go first; then the search spreads out by what became of them.
  constexpr std::size_t kFavourites = 3;
  const std::size_t favourites = kFavourites - std::min(kFavourites, count_of_stage(stage));
  SearchSpace search{space_.axes(), {ConfigList(space_.axes().size())}};
  search.starts.assign(ranked.begin(), ranked.begin() + static_cast<std::ptrdiff_t>(
                                                            std::min(favourites, ranked.size())));
  search.estimate = [&](ConfigView config) -> std::optional<double> {
    const auto position = configs_.find(config);
    return position ? std::optional(designs_[*position].time_ms()) : std::nullopt;
  };
  std::ranges::sort(ranked);
  for (const Config& config : ranked) search.configs.listed.push_back(config);
  const auto strategy = make_strategy(options_.strategy, search, options_.seed);
  for (const auto& [config, trial] : notebook_.trials()) {
    if (!has_stage(trial.outcome, stage)) continue;
    strategy->tell(config,
                   has_failed(config) ? std::nullopt : std::optional(design(config).time_ms()));
  }
  return strategy->ask(count);
}

void FpgaCase::open_trials(const std::vector<Config>& configs) {
  std::vector<Evaluation> modelled;
  for (const Config& config : configs) {
    if (notebook_.find(config) != nullptr) continue;
    tried_.insert(config);
    modelled.push_back({config,
                        {.observations = observations_of(design(config).record.modelled, "model",
                                                         Source::modelled)}});
  }
  if (!modelled.empty()) notebook_.record_all(modelled);
}

void FpgaCase::record(const Config& config, Outcome outcome) {
  if (outcome.status == Status::machine_fault) throw DeviceFailure(outcome.message);
  open_trials({config});
  tried_.insert(config);
  notebook_.amend(config, std::move(outcome));
}

void FpgaCase::record(const Config& config, CompileStage stage, const CompileResult& result) {
  const std::string name = stage_name(stage);
  Outcome outcome{Status::build_failed, result.message, {{name, "time_s", result.seconds}}};
  std::vector<Observation>& observations = outcome.observations;
  if (result.worked()) {
    outcome.status = Status::ok;
    std::ranges::copy(observations_of(result.figures, name, Source::compiler),
                      std::back_inserter(observations));
    if (stage == CompileStage::full && result.figures.fmax_mhz) {
      const ModelledTime time =
          model_time(design(config).hardware, setup_.board, *result.figures.fmax_mhz);
      observations.push_back({name, "time_ms", time.time_ms, Source::modelled});
    }
  } else if (result.timed_out) {
    outcome.status = Status::timed_out;
    observations.push_back({"build", "limit_s", timeouts_.build_s});
  } else if (result.failure == CompileFailure::machine_fault) {
    outcome.status = Status::machine_fault;
  } else if (result.failure != CompileFailure::compiler_error) {
    const std::string_view resource =
        result.exhausted_resource.empty() ? design(config).fullest : result.exhausted_resource;
    std::ranges::copy(
        overflow_observations(name, resource, result.failure == CompileFailure::failed_timing),
        std::back_inserter(observations));
  }
  record(config, std::move(outcome));
}

CompileRequest FpgaCase::request(const Config& config, CompileStage stage) const {
  const Plan plan = plan_of(space_, config);
  CompileRequest request{
      .stage = stage,
      .source = plan.program.text(),
      .copies = static_cast<int>(design(config).hardware.copies),
      .package = setup_.package,
      .seed = setup_.options.seed,
      .flags = setup_.options.flags,
      .label = fmt::format("{} {}: {}", space_.problem().name, describe_values(space_.the_case()),
                           describe(values_of(space_.axes(), config)))};
  std::istringstream words(plan.program.options);
  for (std::string word; words >> word;) request.options.push_back(word);
  for (const Launch& launch : plan.launches) {
    if (std::ranges::count(request.kernels, launch.kernel) == 0)
      request.kernels.push_back(launch.kernel);
  }
  return request;
}

const Design* FpgaCase::baseline() const {
  ConfigList fitting(space_.axes().size());
  for (const Design& design : designs_) {
    if (design.pruned_by.empty() || design.pruned_by == kPrunedByFirstStage) {
      fitting.push_back(design.config);
    }
  }
  const std::vector<Config> nearest =
      nearest_configs(space_.axes(), fitting, space_.problem().baseline, 1);
  return nearest.empty() ? nullptr : &design(nearest.front());
}

Counts FpgaCase::counts() const {
  Counts counts{.space = eligible_.size()};
  ConfigList counted(space_.axes().size());
  for (const Design& design : designs_) {
    if (!eligible_.find(design.config)) continue;
    const Trial* trial = notebook_.find(design.config);
    // A design that is pruned now counts as pruned, unless it has cost more than the model's time.
    const bool has_cost = trial != nullptr && trial->outcome.observations.back().stage != "model";
    if (!design.pruned_by.empty() && !has_cost) {
      ++counts.pruned_by_reason[design.pruned_by];
    } else if (trial != nullptr) {
      ++(tried_.contains(design.config) ? counts.tried : counts.reused);
      counted.push_back(design.config);
    }
  }
  counts.by_status = notebook_.count_statuses({counted});
  return counts;
}

}  // namespace cltune

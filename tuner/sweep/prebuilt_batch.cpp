#include "tuner/sweep/prebuilt_batch.hpp"

#include <algorithm>
#include <numeric>
#include <set>

#include "tuner/runtime/harness_programs.hpp"
#include "tuner/runtime/prebuilt.hpp"
#include "tuner/runtime/profile_rules.hpp"
#include "tuner/space/catalogue.hpp"
#include "tuner/space/enumerate.hpp"
#include "tuner/support/random.hpp"
#include "tuner/support/shell.hpp"
#include "tuner/support/text.hpp"
#include "tuner/sweep/config_choice.hpp"
#include "tuner/sweep/diagnosis.hpp"
#include "tuner/sweep/known_configs.hpp"

namespace cltune {
namespace {

constexpr std::size_t kUsualBatch = 40;

void add_programs(const TrialPlanner& planner, const ConfigList& configs,
                  std::vector<Program>& programs) {
  std::ranges::move(programs_to_check_with(planner.references()), std::back_inserter(programs));
  for (std::size_t i = 0; i < configs.size(); ++i) {
    programs.push_back(plan_of(planner.space(), configs[i]).program);
  }
}

void add_probe_programs(const std::string& name, const std::vector<Setting>& settings,
                        const Target& target, std::vector<Program>& programs) {
  const Problem problem = load_embedded_problem("spaces/probes/" + name + ".json");
  const Space space(problem, select_cases(problem.case_fields, settings).front(), target);
  add_programs(TrialPlanner(space), list_configs(space, Narrowing(space, {})), programs);
}

}  // namespace

bool needs_prebuilt_batch(const Device& device) {
  return !device.target.has_compiler && device.offline_compiler.empty();
}

ConfigSet choose_batch(const Space& space, const ConfigSet& configs, const SweepOptions& options) {
  const Limits limits = Limits::reported_by(space.target());
  const ConfigSet fitting{.listed = prune_by_limits(space, configs.listed, limits).survivors};
  if (fitting.listed.empty()) return configs;
  const std::size_t size = options.trial_budget.value_or(
      options.strategy == "exhaustive" ? fitting.listed.size() : kUsualBatch);
  std::set<Config> chosen;
  const auto choose = [&](const Config& config) {
    if (chosen.size() < size && configs.contains(config)) chosen.insert(config);
  };
  if (const auto baseline = nearest_allowed(space, limits, space.problem().baseline)) {
    choose(*baseline);
  }
  for (const NamedValues& start : starts_of(space)) {
    choose(nearest_in(space.axes(), fitting, start));
  }
  for (const ShippedChoice& shipped : shipped_configs(space)) {
    if (fitting.contains(shipped.config)) choose(shipped.config);
  }
  std::vector<std::size_t> order(fitting.listed.size());
  std::iota(order.begin(), order.end(), 0);
  Random(options.seed).shuffle(order);
  order.resize(std::min(order.size(), size));
  for (const std::size_t place : order) choose(fitting.listed.at(place));

  ConfigSet batch{.listed = ConfigList(space.axes().size())};
  for (const Config& config : chosen) batch.listed.push_back(config);
  return batch;
}

std::string request_batch(const Device& device, const TrialPlanner& planner,
                          const ConfigSet& batch) {
  const Space& space = planner.space();
  const Target& target = device.target;
  if (device.binaries.empty()) {
    return target.name + " has no compiler; give --offline-compiler or --binaries";
  }
  const Limits limits = Limits::reported_by(target);
  std::vector<Program> programs;
  add_programs(planner, prune_by_limits(space, batch.listed, limits).survivors, programs);
  // The winner is held against the baseline, even in a sweep that is narrowed to leave it out.
  if (const auto baseline = nearest_allowed(space, limits, space.problem().baseline)) {
    programs.push_back(plan_of(space, *baseline).program);
  }
  add_probe_programs("bandwidth", {}, target, programs);
  if (const Work work = work_of(space); work.flops && is_floating(work.arithmetic)) {
    add_probe_programs("arithmetic", {{"precision", {name_of(work.arithmetic)}}}, target, programs);
  }
  std::set<std::filesystem::path> missing;
  for (const Program& program : programs) {
    const Program held = within_profile(program, target);
    const PrebuiltProgram entry(device.binaries, target, held);
    if (entry.is_settled()) continue;
    if (missing.insert(entry.file(".cl")).second) entry.request(held);
  }
  if (missing.empty()) return "";
  return fmt::format(
      "{} has no compiler, and {} waits for {}, whose sources are in {}\n"
      "run \"cltune compile {}\" on a machine that can build them, and repeat this command",
      target.name, subject_of(space), count_of(missing.size(), "program"),
      missing.begin()->parent_path().string(), shell_word(device.binaries));
}

}  // namespace cltune

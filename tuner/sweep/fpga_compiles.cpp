#include "tuner/sweep/fpga_compiles.hpp"

#include <algorithm>
#include <cmath>

#include "tuner/support/child_process.hpp"
#include "tuner/support/text.hpp"

namespace cltune {
namespace {

constexpr std::chrono::milliseconds kCompileTick{200};

CompileLimits compile_limits(const FpgaOptions& fpga, const SweepOptions& options,
                             const Timeouts& timeouts) {
  constexpr std::size_t kUsualBatchJobs = 16;
  const std::size_t usual = fpga.sbatch_options ? kUsualBatchJobs : usable_cores();
  return {options.jobs > 0 ? options.jobs : usual, fpga.compile_gibibytes, timeouts.build_s,
          fpga.sbatch_options};
}

}  // namespace

CompileCampaign::CompileCampaign(const FpgaSetup& setup, const SweepOptions& options,
                                 Timeouts timeouts, DesignVerifier* verifier, Pacer& pacer)
    : setup_(setup),
      options_(options),
      verifier_(verifier),
      pacer_(pacer),
      pool_(setup.toolchain.value(), setup.board, CompileCache(setup.options.cache),
            compile_limits(setup.options, options, timeouts)) {}

std::size_t CompileCampaign::running(const FpgaCase* fpga_case, CompileStage stage) const {
  return std::ranges::count_if(running_, [&](const auto& entry) {
    return entry.second.stage == stage &&
           (fpga_case == nullptr || entry.second.fpga_case == fpga_case);
  });
}

void CompileCampaign::submit(FpgaCase& fpga_case, const Config& config, CompileStage stage) {
  pool_.submit(next_id_, fpga_case.request(config, stage), options_.retry_failed);
  running_[next_id_++] = {&fpga_case, config, stage};
}

void CompileCampaign::pick_up(FpgaCase& fpga_case) {
  if (!pool_.has_batch_jobs()) return;
  for (std::size_t i = 0; i < fpga_case.eligible().size(); ++i) {
    const Config config = fpga_case.eligible().at(i);
    CompileRequest request = fpga_case.request(config, CompileStage::estimate);
    if (pool_.has_live_batch_job(request)) submit(fpga_case, config, request.stage);
    request.stage = CompileStage::full;
    if (setup_.level < FpgaLevel::compile || !pool_.has_live_batch_job(request)) continue;
    if (verifier_ != nullptr && fpga_case.needs_verifying(config)) {
      verifier_->verify(fpga_case, {config});
    }
    if (fpga_case.has_failed(config)) continue;
    pacer_.note("picking up " + request.label);
    submit(fpga_case, config, request.stage);
  }
  collect("estimating", {});
  fpga_case.refresh();
}

void CompileCampaign::note_queue() {
  std::vector<std::string> ids;
  std::vector<std::string> states;
  for (const Slurm::Sighting& job : pool_.queued()) {
    ids.push_back(job.id);
    states.push_back(
        fmt::format("{} ({})", job.id,
                    to_lower(job.state) +
                        (job.reason.empty() || job.reason == "None" ? "" : ": " + job.reason)));
  }
  for (const std::string& note : pool_.take_notes()) pacer_.note(note);
  if (ids.empty()) return;
  pacer_.note(fmt::format(
      "Slurm still has {}: {}\nthe same command picks up what is left; to cancel it: scancel {}",
      count_of(ids.size(), "compile"), join(states), join(ids, " ")));
}

bool CompileCampaign::leaves_jobs() const {
  return setup_.options.sbatch_options && pacer_.is_sweep_time_up();
}

bool CompileCampaign::await_estimates(const FpgaCase& fpga_case) {
  while (running(&fpga_case, CompileStage::estimate) > 0) {
    if (leaves_jobs()) return false;
    collect("estimating", kCompileTick);
  }
  return true;
}

void CompileCampaign::collect(const std::string& activity, std::chrono::milliseconds patience) {
  pacer_.tick(activity);
  std::vector<CompilePool::Finished> finished = pool_.poll(patience);
  for (const std::string& note : pool_.take_notes()) pacer_.note(note);
  // Recording a fault of the machine ends the sweep, so the others go first.
  std::ranges::stable_sort(finished, {}, [](const CompilePool::Finished& each) {
    return each.result.failure == CompileFailure::machine_fault;
  });
  for (const auto& [id, result] : finished) {
    const Running done = running_.extract(id).mapped();
    done.fpga_case->record(done.config, done.stage, result);
    if (done.stage != CompileStage::full) continue;
    pacer_.count_trial(std::nullopt);
    if (result.worked()) continue;
    pacer_.note(fmt::format("could not compile {}\n{}",
                            done.fpga_case->request(done.config, done.stage).label,
                            result.message));
  }
}

void CompileCampaign::estimate(FpgaCase& fpga_case, std::size_t count) {
  if (running(&fpga_case, CompileStage::estimate) > 0) {
    if (!await_estimates(fpga_case)) return;
    fpga_case.refresh();
  }
  for (std::size_t done = 0; (done = fpga_case.count_of_stage("estimate")) < count;) {
    if (done > 0 && pacer_.is_sweep_time_up()) return;
    const std::vector<Config> batch =
        fpga_case.propose("estimate", std::min(count - done, pool_.width(CompileStage::estimate)));
    if (batch.empty()) return;
    for (const Config& config : batch) submit(fpga_case, config, CompileStage::estimate);
    if (!await_estimates(fpga_case)) return;
    fpga_case.refresh();
  }
}

std::size_t CompileCampaign::due(const FpgaCase& fpga_case) const {
  const std::size_t most = setup_.options.max_compiles;
  const std::size_t begun =
      fpga_case.count_of_stage("compile") + running(&fpga_case, CompileStage::full);
  const std::size_t taken =
      fpga_case.contenders_past("compile").size() + running(&fpga_case, CompileStage::full);
  const std::size_t all = fpga_case.contenders().size();
  return std::min(most - std::min(most, begun), all - std::min(all, taken));
}

std::string CompileCampaign::describe_due(const std::deque<FpgaCase>& cases) const {
  std::size_t count = 0;
  for (const FpgaCase& fpga_case : cases) count += due(fpga_case);
  if (count == 0) return {};
  const std::size_t width = std::min(count, pool_.width(CompileStage::full));
  const double hours = std::ceil(static_cast<double>(count) / static_cast<double>(width)) *
                       setup_.board.compile_hours;
  return fmt::format("{} for {}, {} at a time: about {:g} hours, at {:g} each",
                     count_of(count, "full compile"), setup_.package, width, hours,
                     setup_.board.compile_hours);
}

std::optional<Config> CompileCampaign::next_to_compile(FpgaCase& fpga_case) {
  // Failures that prune nothing must not lead to an estimate of every design.
  constexpr std::size_t kMostExtraEstimates = 8;
  const auto is_ready = [&](const Config& config) {
    return fpga_case.has_reached(config, "estimate") &&
           std::ranges::none_of(running_, [&](const auto& entry) {
             return entry.second.fpga_case == &fpga_case && entry.second.config == config;
           });
  };
  fpga_case.refresh();
  for (std::size_t extra = 0; extra <= kMostExtraEstimates;) {
    const std::vector<Config> ready = fpga_case.propose("compile", 1, is_ready);
    if (ready.empty()) {
      if (extra++ < kMostExtraEstimates)
        estimate(fpga_case, fpga_case.count_of_stage("estimate") + 1);
      continue;
    }
    const Config& config = ready.front();
    if (!fpga_case.needs_verifying(config)) return config;
    verifier_->verify(fpga_case, {config});
  }
  return std::nullopt;
}

void CompileCampaign::compile(std::deque<FpgaCase>& cases, bool may_start,
                              const std::function<void()>& on_compiled) {
  std::deque<FpgaCase*> turns;
  std::size_t planned = running(nullptr, CompileStage::full);
  for (FpgaCase& fpga_case : cases) {
    if (!may_start) break;
    turns.push_back(&fpga_case);
    planned += due(fpga_case);
  }
  pacer_.start_step("full compiles for " + setup_.package);
  pacer_.plan_trials(planned);
  while (!turns.empty() || !running_.empty()) {
    if (turns.empty() || running(nullptr, CompileStage::full) >= pool_.width(CompileStage::full)) {
      const std::size_t before = running_.size();
      collect("compiling", kCompileTick);
      if (running_.size() < before) {
        on_compiled();
      } else if (setup_.options.detaches || leaves_jobs()) {
        std::size_t held_back = 0;
        for (const FpgaCase* waiting : turns) held_back += due(*waiting);
        if (held_back == 0) return;
        pacer_.note(fmt::format("{} not queued yet; run the command again later, or raise --jobs",
                                count_of(held_back, "further compile")));
        return;
      }
      continue;
    }
    FpgaCase& fpga_case = *turns.front();
    turns.pop_front();
    if (due(fpga_case) == 0 || pacer_.is_sweep_time_up()) continue;
    if (const std::optional<Config> config = next_to_compile(fpga_case)) {
      pacer_.note("compiling " + fpga_case.request(*config, CompileStage::full).label);
      submit(fpga_case, *config, CompileStage::full);
      turns.push_back(&fpga_case);
    }
  }
}

}  // namespace cltune

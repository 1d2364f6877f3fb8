#include "tuner/sweep/fpga_compiles.hpp"

#include <algorithm>
#include <cmath>

#include "tuner/support/text.hpp"

namespace cltune {

CompileCampaign::CompileCampaign(const FpgaSetup& setup, const SweepOptions& options,
                                 Timeouts timeouts, DesignVerifier* verifier, Pacer& pacer)
    : setup_(setup),
      options_(options),
      verifier_(verifier),
      pacer_(pacer),
      pool_(setup.toolchain.value(), setup.board, CompileCache(setup.options.cache),
            {options.workers(), setup.options.compile_gibibytes, timeouts.build_s}) {}

std::size_t CompileCampaign::running(const FpgaCase* fpga_case, CompileStage stage) const {
  return std::ranges::count_if(running_, [&](const auto& entry) {
    return entry.second.stage == stage &&
           (fpga_case == nullptr || entry.second.fpga_case == fpga_case);
  });
}

void CompileCampaign::submit(FpgaCase& fpga_case, const Config& config, CompileStage stage) {
  const CompileRequest request = fpga_case.request(config, stage);
  if (stage == CompileStage::full) pacer_.note("compiling " + request.label);
  pool_.submit(next_id_, request, options_.retry_failed);
  running_[next_id_++] = {&fpga_case, config, stage};
}

void CompileCampaign::collect(const std::string& activity) {
  pacer_.tick(activity);
  for (const auto& [id, result] : pool_.poll(std::chrono::milliseconds(200))) {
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
  for (std::size_t done = 0; (done = fpga_case.count_of_stage("estimate")) < count;) {
    if (done > 0 && pacer_.is_sweep_time_up()) return;
    const std::vector<Config> batch =
        fpga_case.propose("estimate", std::min(count - done, pool_.width(CompileStage::estimate)));
    if (batch.empty()) return;
    for (const Config& config : batch) submit(fpga_case, config, CompileStage::estimate);
    while (running(&fpga_case, CompileStage::estimate) > 0) collect("estimating");
    fpga_case.refresh();
  }
}

std::size_t CompileCampaign::due(const FpgaCase& fpga_case) const {
  const std::size_t most = setup_.options.max_compiles;
  const std::size_t begun =
      fpga_case.count_of_stage("compile") + running(&fpga_case, CompileStage::full);
  const std::size_t left =
      fpga_case.contenders().size() - fpga_case.contenders_past("compile").size();
  return std::min(most - std::min(most, begun), left);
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

void CompileCampaign::compile(std::deque<FpgaCase>& cases,
                              const std::function<void()>& on_compiled) {
  std::deque<FpgaCase*> turns;
  std::size_t planned = 0;
  for (FpgaCase& fpga_case : cases) {
    turns.push_back(&fpga_case);
    planned += due(fpga_case);
  }
  pacer_.start_step("full compiles for " + setup_.package);
  pacer_.plan_trials(planned);
  while (!turns.empty() || !running_.empty()) {
    if (turns.empty() || running(nullptr, CompileStage::full) >= pool_.width(CompileStage::full)) {
      const std::size_t before = running_.size();
      collect("compiling");
      if (running_.size() < before) on_compiled();
      continue;
    }
    FpgaCase& fpga_case = *turns.front();
    turns.pop_front();
    if (due(fpga_case) == 0 || pacer_.is_sweep_time_up()) continue;
    if (const std::optional<Config> config = next_to_compile(fpga_case)) {
      submit(fpga_case, *config, CompileStage::full);
      turns.push_back(&fpga_case);
    }
  }
}

}  // namespace cltune

#include "tuner/sweep/search_loop.hpp"

namespace cltune {
namespace {

constexpr std::chrono::milliseconds kProgressInterval{200};
constexpr int kMostMachineFaults = 3;

void keep_last_trials(Evaluator& evaluator, Notebook& notebook) {
  try {
    for (Evaluation& done : evaluator.poll({})) {
      // A config that has a trial was only the heat's reference.
      if (notebook.find(done.config) == nullptr)
        notebook.record(done.config, std::move(done.outcome));
    }
  } catch (const DeviceFailure&) {
    // The sweep is ending anyway.
  }
}

}  // namespace

void run_search(const SearchSpace& space, SearchPlan plan, Strategy& strategy, Evaluator& evaluator,
                Notebook& notebook, Pacer& pacer, Counts& counts) {
  bool has_winner = false;
  const auto take_in = [&](const Config& config, bool reused) {
    if (!space.configs.contains(config)) return;
    const std::optional<double> time_ms = notebook.find(config)->outcome.time_ms();
    ++(reused ? counts.reused : counts.tried);
    has_winner = has_winner || time_ms;
    strategy.tell(config, time_ms);
    pacer.count_trial(time_ms, reused);
  };
  for (const auto& [config, trial] : notebook.trials()) take_in(config, true);

  std::size_t started = counts.reused;
  int faults = 0;
  const auto fill_slots = [&] {
    for (; evaluator.free_slots() > 0 && !plan.first.empty(); plan.first.pop_front()) {
      const Config& config = plan.first.front();
      started += space.configs.contains(config) ? 1 : 0;
      strategy.reserve(config);
      evaluator.submit(config);
    }
    if (evaluator.free_slots() == 0 || evaluator.pending() >= plan.most_pending) return;
    counts.converged = plan.enough && started >= *plan.enough && strategy.has_converged();
    const std::size_t allowed = counts.converged ? 0 : plan.budget - std::min(plan.budget, started);
    const std::size_t room =
        std::min(evaluator.free_slots(), plan.most_pending - evaluator.pending());
    for (const Config& config : strategy.ask(std::min(room, allowed))) {
      ++started;
      evaluator.submit(config);
    }
  };
  HeatWatch heat(plan.heat, evaluator, pacer);
  while (true) {
    try {
      pacer.tick("searching");
    } catch (const Interrupted&) {
      keep_last_trials(evaluator, notebook);
      throw;
    }
    if (heat.is_alarmed() && evaluator.pending() == 0) notebook.record_all(heat.cool_down());
    // However short the time, something is tried, and what runs is awaited until one works.
    if (!pacer.is_search_time_up() || started == 0) {
      heat.check();
      if (!heat.is_alarmed()) fill_slots();
      if (evaluator.pending() == 0) heat.check(true);
    } else if (has_winner) {
      evaluator.cancel();
    }
    if (evaluator.pending() == 0) return;
    std::vector<Evaluation> trials;
    std::string last_fault;
    for (Evaluation& done : evaluator.poll(kProgressInterval)) {
      if (heat.takes(done)) continue;
      if (done.outcome.status == Status::machine_fault) {
        last_fault = "the machine failed a trial, which is not stored: " + done.outcome.message;
        if (++faults < kMostMachineFaults) pacer.note(last_fault);
        started -= space.configs.contains(done.config) ? 1 : 0;
        continue;
      }
      plan.learn(done.config, done.outcome);
      trials.push_back(std::move(done));
    }
    // One commit for all, since waiting for the disk would bound how many devices can be fed.
    if (!trials.empty()) notebook.record_all(trials);
    for (const Evaluation& trial : trials) take_in(trial.config, false);
    if (faults >= kMostMachineFaults) throw DeviceFailure(last_fault);
  }
}

void ensure_trials(const std::vector<Config>& configs, const std::string& activity,
                   Evaluator& evaluator, Notebook& notebook, Pacer& pacer) {
  for (auto next = configs.begin(); next != configs.end() || evaluator.pending() > 0;) {
    for (; next != configs.end() && evaluator.free_slots() > 0; ++next) {
      if (notebook.find(*next) == nullptr) evaluator.submit(*next);
    }
    pacer.tick(activity);
    for (Evaluation& done : evaluator.poll(kProgressInterval)) {
      notebook.record(done.config, std::move(done.outcome));
    }
  }
}

}  // namespace cltune

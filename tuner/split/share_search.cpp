#include "tuner/split/share_search.hpp"

#include <algorithm>
#include <cmath>

#include "tuner/measure/statistics.hpp"
#include "tuner/split/shares.hpp"

namespace cltune {
namespace {

std::vector<std::vector<double>> costs_of(const std::vector<JobSamples>& samples,
                                          Objective objective) {
  std::vector<std::vector<double>> costs;
  costs.reserve(samples.size());
  for (const JobSamples& job : samples) {
    costs.push_back(objective == Objective::time ? job.time_ms : job.energy_mj);
    if (objective != Objective::edp) continue;
    for (std::size_t i = 0; i < job.time_ms.size(); ++i) costs.back()[i] *= job.time_ms[i];
  }
  return costs;
}

JobCost typical_cost(const JobSamples& job) {
  return {median(job.time_ms),
          job.energy_mj.empty() ? std::nullopt : std::optional(median(job.energy_mj))};
}

bool is_shared_job(const Division& division) {
  return std::ranges::count_if(division, [](const Portion& part) { return part.rows > 0; }) > 1;
}

void add_if_shared(std::vector<Division>& divisions, const Division& division) {
  if (is_shared_job(division) && std::ranges::count(divisions, division) == 0) {
    divisions.push_back(division);
  }
}

class ShareSearch {
 public:
  ShareSearch(SplitBench& bench, std::size_t rows,
              const std::vector<std::vector<NamedValues>>& leaders, Objective objective)
      : bench_(bench), rows_(rows), leaders_(leaders), objective_(objective) {}

  SplitResult run() {
    alone_.reserve(leaders_.size());
    for (std::size_t device = 0; device < leaders_.size(); ++device) {
      alone_.push_back(solo(device, {rows_, best_config(device, rows_)}));
    }
    fit_models();
    Division shared = balanced(leaders_.size());
    for (std::size_t device = 0; device < shared.size(); ++device) {
      Portion& portion = shared[device];
      if (portion.rows > 0) portion.config = best_config(device, portion.rows);
    }
    shared = refined(shared);
    // Between the balance and a device's dropping out, energy is linear in the rows, so its least
    // is at one of those ends.
    std::vector<Division> ends{shared};
    for (std::size_t device = 0; leaders_.size() > 2 && device < leaders_.size(); ++device) {
      add_if_shared(ends, balanced(device));
    }
    return confirm(best_of(ends, objective_));
  }

 private:
  [[nodiscard]] Division solo(std::size_t device, Portion portion) const {
    Division division(leaders_.size());
    division[device] = std::move(portion);
    return division;
  }

  Division best_of(const std::vector<Division>& divisions, Objective objective) {
    if (divisions.size() == 1) return divisions.front();
    const std::vector<JobSamples> samples =
        bench_.compare(divisions, SplitBench::Stage::searching, objective != Objective::time);
    return divisions[fastest_series(costs_of(samples, objective))];
  }

  NamedValues best_config(std::size_t device, std::size_t rows) {
    // Under another objective the winner was chosen with a meter, which a clock cannot overrule.
    if (objective_ != Objective::time || bench_.is_search_time_up()) {
      return device < alone_.size() ? alone_[device][device].config : leaders_[device].front();
    }
    std::vector<Division> rivals;
    rivals.reserve(leaders_[device].size());
    for (const NamedValues& config : leaders_[device]) {
      rivals.push_back(solo(device, {rows, config}));
    }
    return best_of(rivals, Objective::time)[device].config;
  }

  void fit_models() {
    const std::size_t few_rows = std::max<std::size_t>(rows_ / 4, 1);
    std::vector<Division> probes = alone_;
    for (std::size_t device = 0; device < alone_.size(); ++device) {
      probes.emplace_back(alone_[device])[device].rows = few_rows;
    }
    const auto samples = bench_.compare(probes, SplitBench::Stage::searching, false);
    models_.reserve(alone_.size());
    for (std::size_t device = 0; device < alone_.size(); ++device) {
      models_.push_back(RowModel::fit(few_rows, median(samples[alone_.size() + device].time_ms),
                                      rows_, median(samples[device].time_ms)));
    }
  }

  /// The model's choice without one device, if `left_out` names one. It always shares the job.
  [[nodiscard]] Division balanced(std::size_t left_out) const {
    std::vector<RowModel> models = models_;
    if (left_out < models.size()) models[left_out].fixed_ms = HUGE_VAL;
    const std::vector<std::size_t> rows = balance(models, rows_);
    Division division;
    division.reserve(rows.size());
    for (std::size_t device = 0; device < rows.size(); ++device) {
      division.push_back({rows[device], alone_[device][device].config});
    }
    if (is_shared_job(division)) return division;
    // The model may be wrong, and the user is to see what sharing would cost.
    constexpr std::size_t kTokenShare = 32;
    const std::size_t busy = std::ranges::max_element(rows) - rows.begin();
    models[busy].fixed_ms = HUGE_VAL;
    const std::size_t helper =
        std::ranges::min_element(models, {}, &RowModel::fixed_ms) - models.begin();
    division[helper].rows = std::max<std::size_t>(rows_ / kTokenShare, 1);
    division[busy].rows -= division[helper].rows;
    return division;
  }

  /// The division, and those in which one device has passed rows to another.
  static std::vector<Division> with_neighbours(const Division& division, double step) {
    std::vector<Division> near{division};
    for (std::size_t from = 0; from < division.size(); ++from) {
      for (std::size_t to = 0; to < division.size(); ++to) {
        if (from == to || division[from].rows == 0 || division[to].rows == 0) continue;
        const auto smaller = static_cast<double>(std::min(division[from].rows, division[to].rows));
        const auto moved = std::max<std::size_t>(static_cast<std::size_t>(step * smaller), 1);
        Division changed = division;
        changed[from].rows -= moved;
        changed[to].rows += moved;
        add_if_shared(near, changed);
      }
    }
    return near;
  }

  /// Devices slow each other down through the memory that they share, which the model leaves out.
  Division refined(Division division) {
    constexpr int kMostMoves = 10;
    constexpr double kFirstStep = 0.32;
    constexpr double kLastStep = 0.03;
    double step = kFirstStep;
    for (int move = 0; move < kMostMoves && step > kLastStep; ++move) {
      if (move > 0 && bench_.is_search_time_up()) break;
      Division best = best_of(with_neighbours(division, step), Objective::time);
      if (best == division) step /= 2;
      division = std::move(best);
    }
    return division;
  }

  SplitResult confirm(const Division& shared) {
    constexpr double kConfidence = 0.99;
    constexpr double kLeastGain = 0.02;
    std::vector<Division> finalists = alone_;
    finalists.push_back(shared);
    bench_.verify(finalists);
    const std::vector<JobSamples> samples =
        bench_.compare(finalists, SplitBench::Stage::confirming, objective_ != Objective::time);
    std::vector<std::vector<double>> costs = costs_of(samples, objective_);
    const std::vector<double> together = costs.back();
    costs.pop_back();

    SplitResult result{.objective = objective_,
                       .together = typical_cost(samples.back()),
                       .best_alone = fastest_series(costs),
                       .wins = true};
    result.members.reserve(costs.size());
    for (std::size_t device = 0; device < costs.size(); ++device) {
      result.members.push_back({.alone_config = alone_[device][device].config,
                                .alone = typical_cost(samples[device]),
                                .config = shared[device].config,
                                .rows = shared[device].rows});
      std::vector<double> ratios = together;
      for (std::size_t i = 0; i < ratios.size(); ++i) ratios[i] /= costs[device][i];
      if (device == result.best_alone) result.ratio = median(ratios);
      result.wins = result.wins && median(together) < median(costs[device]) &&
                    median_interval(ratios, kConfidence).high < 1 - kLeastGain;
    }
    return result;
  }

  SplitBench& bench_;
  std::size_t rows_;
  const std::vector<std::vector<NamedValues>>& leaders_;
  Objective objective_;
  std::vector<Division> alone_;
  std::vector<RowModel> models_;
};

}  // namespace

SplitResult search_shares(SplitBench& bench, std::size_t rows,
                          const std::vector<std::vector<NamedValues>>& leaders,
                          Objective objective) {
  return ShareSearch(bench, rows, leaders, objective).run();
}

}  // namespace cltune

#include "tuner/search/model_search.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>

#include "tuner/search/evidence.hpp"
#include "tuner/search/stepwise_strategy.hpp"
#include "tuner/search/stopping.hpp"
#include "tuner/search/surrogate.hpp"

namespace cltune {
namespace {

constexpr std::size_t kFewStarts = 3;
constexpr std::size_t kManyOutcomes = 16;
constexpr double kRandomTrials = 3;
constexpr double kMostModelledTrials = 192;
constexpr double kRefitGrowth = 0.15;
constexpr double kFitSteps = 5;
constexpr double kMostCandidates = 4096;
constexpr double kFreshCandidates = 256;
constexpr double kPoolWork = 60000000;
constexpr double kOptimism = 1.5;
constexpr double kLocalOptimism = 1.5;
constexpr double kGuidedOptimism = 1;
constexpr double kLocalPeriod = 3;
constexpr double kLocalAfter = 10;
constexpr double kAnchorQuantile = 0.5;
constexpr double kAnchorScore = 0.5;
constexpr double kLeastPower = 0.3;
constexpr double kMostPower = 3;
constexpr double kFailureShare = 1;
constexpr double kRankShare = 0;
constexpr double kEi = 0;
constexpr double kXi = 0;

/// Bayesian optimisation over a pool of candidates, which is renewed whenever the model is
/// refitted.
class ModelSearch : public StepwiseStrategy {
 public:
  ModelSearch(const SearchSpace& searched, std::uint64_t seed)
      : StepwiseStrategy(searched, seed), evidence_(searched), covariance_(evidence_.covariance()) {
    const std::size_t size = std::max<std::size_t>(searched.configs.listed.size(), 1);
    order_.resize(size);
    std::iota(order_.begin(), order_.end(), 0);
    random().shuffle(order_);
  }

  void tell(const Config& config, std::optional<double> time) override {
    StepwiseStrategy::tell(config, time);
    if (time) time = std::max(*time, 1e-30);
    if (!outcomes_.insert_or_assign(config, time).second) return;
    stopping_.record(time, evidence_.prior_speed(config));
    unmodelled_.push_back(config);
    is_stale_ = true;
  }

  [[nodiscard]] bool has_converged() const override { return stopping_.is_met(); }

 private:
  std::optional<Config> choose() override {
    if (auto start = next_start()) return start;
    const auto tried = static_cast<double>(outcomes_.size() + pending().size());
    if (!evidence_.has_guides() && tried < kRandomTrials) {
      if (auto config = free_random_config()) return config;
    }
    update_model();
    if (is_stale_) rank_candidates();
    if (auto config = next_in_queue()) return config;
    // All of the pool was pruned or tried.
    if (!offer(draw(static_cast<std::size_t>(kFreshCandidates), order_.size()))) {
      return std::nullopt;
    }
    rank_candidates();
    return next_in_queue();
  }

  std::optional<Config> next_start() {
    const bool knows_much = !space().priors.empty() || outcomes_.size() >= kManyOutcomes;
    const std::vector<Config>& starts = space().starts;
    while (next_start_ < starts.size() && (next_start_ < kFewStarts || !knows_much)) {
      if (const Config& start = starts[next_start_++]; is_free(start)) return start;
    }
    return std::nullopt;
  }

  std::optional<Config> next_in_queue() {
    while (!queue_.empty()) {
      std::ranges::pop_heap(queue_);
      const std::size_t row = queue_.back().second;
      queue_.pop_back();
      is_spent_[row] = true;
      if (is_free(pool_[row])) return pool_[row];
    }
    return std::nullopt;
  }

  void update_model() {
    std::vector<Config> fresh;
    unmodelled_.insert(unmodelled_.end(), pending().begin(), pending().end());
    for (const Config& config : unmodelled_) {
      if (seen_.insert(config).second) fresh.push_back(config);
    }
    unmodelled_.clear();
    if (!surrogate_ || outcomes_.size() >= next_refit_ || trials_.size() + fresh.size() > room_) {
      refit();
    } else {
      for (const Config& config : fresh) {
        trials_.push_back(config);
        surrogate_->add_trial(evidence_.points(evidence_.describe({config}), power_));
        is_stale_ = true;
      }
    }
    if (!ranking().empty() && ranking().begin()->second != leader_) {
      leader_ = ranking().begin()->second;
      offer(neighbours_of(leader_));
    }
  }

  std::vector<Config> modelled_outcomes() {
    const auto most = static_cast<std::size_t>(kMostModelledTrials);
    std::vector<Config> chosen;
    std::vector<Config> others;
    for (const auto& [time, config] : ranking()) {
      (chosen.size() < most / 2 ? chosen : others).push_back(config);
    }
    for (const auto& [config, time] : outcomes_) {
      if (!time) others.push_back(config);
    }
    random().shuffle(others);
    others.resize(std::min(others.size(), most - chosen.size()));
    chosen.insert(chosen.end(), others.begin(), others.end());
    return chosen;
  }

  void refit() {
    trials_ = modelled_outcomes();
    const auto told = std::ssize(trials_);
    const auto step = 1 + static_cast<std::size_t>(kRefitGrowth * static_cast<double>(told));
    next_refit_ = outcomes_.size() + step;
    trials_.insert(trials_.end(), pending().begin(), pending().end());
    room_ = trials_.size() + step + 16;

    std::vector<double> times;
    for (const auto& [time, config] : ranking()) times.push_back(time);
    power_ = 1;
    if (times.size() >= 3) {
      const double gap =
          std::log(times[std::size_t(kAnchorQuantile * double(times.size()))] / times[0]);
      power_ = std::clamp(-std::log(kAnchorScore) / std::max(gap, 1e-9), kLeastPower, kMostPower);
    }

    const auto count = static_cast<double>(trials_.size());
    const auto most = static_cast<std::size_t>(
        std::clamp(kPoolWork / (1 + count * (count + 100)), kFreshCandidates, kMostCandidates));
    std::vector<std::size_t> kept;
    for (std::size_t row = 0; row < pool_.size(); ++row) {
      if (!is_spent_[row]) kept.push_back(row);
    }
    merits_.resize(pool_.size());
    const auto is_better = [&](std::size_t a, std::size_t b) {
      return std::pair(merits_[a], a) > std::pair(merits_[b], b);
    };
    std::ranges::sort(kept, is_better);
    for (std::size_t i = most; i < kept.size(); ++i) pooled_.erase(pool_[kept[i]]);
    kept.resize(std::min(kept.size(), most));

    std::vector<Config> wanted;
    if (!surrogate_) {
      wanted = evidence_.favourites();
      wanted.insert(wanted.end(), space().starts.begin(), space().starts.end());
    }
    const std::size_t draws = surrogate_ ? static_cast<std::size_t>(kFreshCandidates) : most;
    for (Config& config : draw(draws, 2 * draws)) wanted.push_back(std::move(config));
    std::size_t leaders = 0;
    for (auto each = ranking().begin(); each != ranking().end() && leaders++ < 4; ++each) {
      for (Config& config : neighbours_of(each->second)) wanted.push_back(std::move(config));
    }
    for (std::size_t i = 0; i < std::min<std::size_t>(kept.size(), 4); ++i) {
      for (Config& config : neighbours_of(pool_[kept[i]])) wanted.push_back(std::move(config));
    }
    wanted = admit(std::move(wanted));

    std::vector<Config> configs;
    for (const std::size_t row : kept) configs.push_back(std::move(pool_[row]));
    wanted.insert(wanted.end(), trials_.begin(), trials_.end());
    const Points added = evidence_.describe(wanted);
    Points described(kept.size() + wanted.size(), added.cols());
    if (!kept.empty()) described.topRows(kept.size()) = described_(kept, Eigen::all);
    described.bottomRows(added.rows()) = added;
    configs.insert(configs.end(), wanted.begin(), wanted.end());
    evidence_.reestimate(configs, described);
    configs.resize(configs.size() - trials_.size());
    pool_ = std::move(configs);
    is_spent_.assign(pool_.size(), false);
    described_ = described.topRows(pool_.size());

    const Points points = evidence_.points(described.bottomRows(trials_.size()), power_);
    covariance_.fit(points.topRows(told), scores().head(told), told > 128 ? 1 : int(kFitSteps));
    surrogate_.emplace(covariance_, points, room_);
    surrogate_->add_candidates(evidence_.points(described_, power_));
    is_stale_ = true;
  }

  Eigen::VectorXd scores() const {
    Eigen::VectorXd result(trials_.size());
    const double best = ranking().empty() ? 1 : std::max(ranking().begin()->first, 1e-30);
    const double worst = ranking().size() < 2
                             ? 0
                             : std::pow(best / std::max(ranking().rbegin()->first, 1e-30), power_);
    for (std::size_t i = 0; i < trials_.size(); ++i) {
      const auto outcome = outcomes_.find(trials_[i]);
      if (outcome == outcomes_.end()) {
        result[i] = std::numeric_limits<double>::quiet_NaN();
      } else {
        result[i] =
            outcome->second ? std::pow(best / *outcome->second, power_) : worst * kFailureShare;
      }
    }
    if (kRankShare > 0) {
      const Eigen::VectorXd old = result;
      for (Eigen::Index i = 0; i < old.size(); ++i) {
        result[i] =
            (1 - kRankShare) * old[i] +
            kRankShare * std::pow(double((old.array() <= old[i]).count()) / double(old.size()),
                                  kXi > 0 ? kXi : 1);
      }
    }
    return result;
  }

  void rank_candidates() {
    const Surrogate::Forecast forecast = surrogate_->forecast(scores());
    const std::size_t tried = outcomes_.size() + pending().size();
    const bool is_local = !leader_.empty() && double(tried) >= kLocalAfter &&
                          std::fmod(double(tried), kLocalPeriod) < 1;
    const auto optimism = static_cast<float>(evidence_.has_guides() && tried < 20 ? kGuidedOptimism
                                             : is_local                           ? kLocalOptimism
                                                                                  : kOptimism);
    merits_.resize(pool_.size());
    queue_.clear();
    for (std::size_t row = 0; row < pool_.size(); ++row) {
      if (is_spent_[row]) continue;
      merits_[row] = forecast.means[row] + optimism * forecast.deviations[row];
      if (kEi > 0) {
        const float s = forecast.deviations[row], z = (forecast.means[row] - float(kEi)) / s;
        merits_[row] =
            z < -3 ? 1e-6F / -z
                   : s * (z * 0.5F * std::erfc(-z * 0.7071F) + 0.3989F * std::exp(-z * z / 2));
      }
      const bool goes_first = is_local && differences(pool_[row], leader_) == 1;
      queue_.emplace_back(merits_[row] + (goes_first ? 10.0F : 0.0F), row);
    }
    std::ranges::make_heap(queue_);
    is_stale_ = false;
  }

  static int differences(const Config& left, const Config& right) {
    int count = 0;
    for (std::size_t i = 0; i < left.size() && count < 2; ++i) count += left[i] != right[i];
    return count;
  }

  std::vector<Config> neighbours_of(const Config& config) {
    std::vector<Config> neighbours;
    for (std::size_t axis = 0; axis < config.size(); ++axis) {
      const std::size_t count = space().axes[axis].values.size();
      for (std::size_t value = 0; value < count; ++value) {
        const std::size_t gap = value > config[axis] ? value - config[axis] : config[axis] - value;
        if (gap == 0 || (gap > 4 && random().below(count) >= 32)) continue;
        neighbours.emplace_back(config)[axis] = static_cast<std::uint16_t>(value);
      }
    }
    return neighbours;
  }

  std::vector<Config> draw(std::size_t count, std::size_t attempts) {
    std::vector<Config> drawn;
    if (space().configs.listed.empty()) return drawn;
    for (attempts = std::min(attempts, order_.size()); attempts > 0 && drawn.size() < count;
         --attempts) {
      Config config = space().configs.listed.at(order_[cursor_++ % order_.size()]);
      if (!pooled_.contains(config) && is_free(config)) drawn.push_back(std::move(config));
    }
    return drawn;
  }

  std::vector<Config> admit(std::vector<Config> configs) {
    std::erase_if(configs, [&](const Config& config) {
      return pooled_.contains(config) || !is_free(config) || !pooled_.insert(config).second;
    });
    return configs;
  }

  bool offer(std::vector<Config> configs) {
    configs = admit(std::move(configs));
    if (configs.empty()) return false;
    const Points described = evidence_.describe(configs);
    described_.conservativeResize(described_.rows() + described.rows(), Eigen::NoChange);
    described_.bottomRows(described.rows()) = described;
    pool_.insert(pool_.end(), configs.begin(), configs.end());
    is_spent_.resize(pool_.size());
    surrogate_->add_candidates(evidence_.points(described, power_));
    is_stale_ = true;
    return true;
  }

  Evidence evidence_;
  Covariance covariance_;
  StoppingRule stopping_;
  std::optional<Surrogate> surrogate_;
  std::map<Config, std::optional<double>> outcomes_;
  std::vector<Config> trials_, unmodelled_, pool_;
  std::set<Config> seen_, pooled_;
  std::vector<std::uint32_t> order_;
  std::vector<bool> is_spent_;
  std::vector<float> merits_;
  std::vector<std::pair<float, std::size_t>> queue_;
  Points described_;
  Config leader_;
  std::size_t next_start_ = 0, next_refit_ = 0, room_ = 0, cursor_ = 0;
  double power_ = 1;
  bool is_stale_ = true;
};

}  // namespace

std::unique_ptr<Strategy> make_model_search(const SearchSpace& space, std::uint64_t seed) {
  return std::make_unique<ModelSearch>(space, seed);
}

}  // namespace cltune

#include "tuner/search/model_search.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>

#include "tuner/search/candidate_pool.hpp"
#include "tuner/search/scores.hpp"
#include "tuner/search/stepwise_strategy.hpp"
#include "tuner/search/stopping.hpp"
#include "tuner/search/surrogate.hpp"

namespace cltune {
namespace {

/// Priors, or this many outcomes, make all but the first few starts needless.
constexpr std::size_t kManyOutcomes = 16;
constexpr std::size_t kFewStarts = 3;
constexpr std::size_t kRandomTrials = 2;

// These bound the time that one proposal takes.
constexpr std::size_t kMostModelledTrials = 160;
constexpr std::size_t kMostCandidates = 2048;
constexpr std::size_t kLeastCandidates = 256;
constexpr std::size_t kDrawsPerProposal = 48;
constexpr double kPoolOperations = 20e6;
constexpr double kFitOperations = 3e6;
constexpr double kMostFitSteps = 5;
constexpr double kRefitGrowth = 0.15;
constexpr std::size_t kLongRunOfPruning = 8192;

/// A candidate's merit is its predicted score plus this many deviations.
constexpr double kOptimism = 3;
constexpr double kLocalOptimism = 2.5;
/// With priors or an estimate, the first trials take turns to trust them and to look around.
constexpr double kGuidedOptimism = 2;
constexpr double kTrustingOptimism = 0.5;
constexpr std::size_t kGuidedTrials = 20;
/// The share of that optimism which a config forgoes if none of its sizes is a power of two.
constexpr double kOddSizeDoubt = 0.25;
/// Every so many proposals, the best config's neighbours get a head start: the model is too smooth
/// to foresee all that one change can do.
constexpr std::size_t kLocalPeriod = 3;
constexpr std::size_t kFirstLocalTrial = 10;
constexpr double kHeadStart = 0.3;

bool differ_in_one_parameter(const Config& left, const Config& right) {
  const auto [own, other] = std::ranges::mismatch(left, right);
  return own != left.end() && std::equal(own + 1, left.end(), other + 1);
}

/// Bayesian optimisation over a pool of candidates. Each trial updates the model, and whenever the
/// trials have grown by a share it is fitted anew and the pool is trimmed.
class ModelSearch : public StepwiseStrategy {
 public:
  ModelSearch(const SearchSpace& searched, std::uint64_t seed)
      : StepwiseStrategy(searched, seed),
        evidence_(searched),
        pool_(searched, evidence_, random(), [this](const Config& each) { return is_free(each); }),
        covariance_(evidence_.covariance()) {}

  void tell(const Config& config, std::optional<double> time) override {
    if (time && !std::isfinite(*time)) time.reset();
    // A coarse timer may read 0, and the scores are ratios.
    if (time) time = std::max(*time, 1e-30);
    StepwiseStrategy::tell(config, time);
    if (!outcomes_.insert_or_assign(config, time).second) return;
    stopping_.record(time, evidence_.prior_speed(config));
    newly_told_.push_back(config);
    is_queue_stale_ = true;
  }

  [[nodiscard]] bool has_converged() const override { return stopping_.is_met(); }

 private:
  std::optional<Config> choose() override;
  [[nodiscard]] std::optional<Config> next_start();
  [[nodiscard]] std::optional<Config> next_in_queue();
  [[nodiscard]] std::size_t trial_count() const { return outcomes_.size() + pending().size(); }

  void update_model();
  void refit();
  void trim_pool();
  [[nodiscard]] std::vector<Config> new_candidates();
  bool offer(std::vector<Config> configs);
  void rank_candidates();

  [[nodiscard]] std::vector<Config> outcomes_to_model();
  [[nodiscard]] std::vector<double> ascending_times() const;
  [[nodiscard]] Eigen::VectorXd scores() const;

  Evidence evidence_;
  CandidatePool pool_;
  Covariance covariance_;
  StoppingRule stopping_;
  std::map<Config, std::optional<double>> outcomes_;
  std::size_t next_start_ = 0;

  std::optional<Surrogate> surrogate_;
  /// In the surrogate's order.
  std::vector<Config> modelled_;
  /// Trials that the surrogate has, or has left out on purpose.
  std::set<Config> considered_;
  std::vector<Config> newly_told_;
  std::size_t capacity_ = 0;
  std::size_t next_refit_ = 0;
  double power_ = 1;
  std::optional<Config> leader_;

  /// A heap of merits and rows of the pool. Rows that have left it are spent.
  std::vector<std::pair<float, std::size_t>> queue_;
  std::vector<bool> is_spent_;
  bool is_queue_stale_ = true;
  /// The count of trials at the last choice, and the choices since it changed, all pruned.
  std::size_t last_trial_count_ = 0;
  std::size_t pruned_in_a_row_ = 0;
};

std::optional<Config> ModelSearch::choose() {
  if (auto start = next_start()) return start;
  const bool is_retry = std::exchange(last_trial_count_, trial_count()) == trial_count();
  pruned_in_a_row_ = is_retry ? pruned_in_a_row_ + 1 : 0;
  const bool is_blind = !evidence_.has_guides() && trial_count() < kRandomTrials;
  if (is_blind || pruned_in_a_row_ > kLongRunOfPruning) {
    std::vector<Config> drawn = pool_.draw(1, space().configs.listed.size());
    if (!drawn.empty()) return std::move(drawn.front());
  }

  update_model();
  if (is_queue_stale_) {
    rank_candidates();
    if (offer(new_candidates())) rank_candidates();
  }
  if (auto config = next_in_queue()) return config;

  // All of the pool was tried or pruned.
  pool_.keep({});
  is_spent_.clear();
  surrogate_->clear_candidates();
  if (!offer(pool_.draw(kLeastCandidates, space().configs.listed.size()))) return std::nullopt;
  rank_candidates();
  return next_in_queue();
}

std::optional<Config> ModelSearch::next_start() {
  const bool knows_much = evidence_.has_priors() || outcomes_.size() >= kManyOutcomes;
  const std::vector<Config>& starts = space().starts;
  while (next_start_ < starts.size() && (next_start_ < kFewStarts || !knows_much)) {
    if (const Config& start = starts[next_start_++]; is_free(start)) return start;
  }
  return std::nullopt;
}

std::optional<Config> ModelSearch::next_in_queue() {
  while (!queue_.empty()) {
    std::ranges::pop_heap(queue_);
    const std::size_t row = queue_.back().second;
    queue_.pop_back();
    is_spent_[row] = true;
    if (is_free(pool_.configs()[row])) return pool_.configs()[row];
  }
  return std::nullopt;
}

void ModelSearch::update_model() {
  std::vector<Config> fresh;
  for (const Config& config : std::exchange(newly_told_, {})) {
    if (considered_.insert(config).second) fresh.push_back(config);
  }
  for (const Config& config : pending()) {
    if (considered_.insert(config).second) fresh.push_back(config);
  }
  if (outcomes_.size() >= next_refit_ || modelled_.size() + fresh.size() > capacity_) {
    refit();
  } else {
    for (const Config& config : fresh) {
      modelled_.push_back(config);
      surrogate_->add_trial(evidence_.points(evidence_.describe({config}), power_));
      is_queue_stale_ = true;
    }
  }
  if (!ranking().empty() && ranking().begin()->second != leader_) {
    leader_ = ranking().begin()->second;
    offer(pool_.neighbours_of(*leader_));
  }
}

void ModelSearch::refit() {
  modelled_ = outcomes_to_model();
  const Eigen::Index told = std::ssize(modelled_);
  const auto interval = 1 + static_cast<std::size_t>(kRefitGrowth * static_cast<double>(told));
  next_refit_ = outcomes_.size() + interval;
  // Of a huge batch, only a part can be kept apart in the time that there is.
  std::vector<Config> running(pending().begin(), pending().end());
  random().shuffle(running);
  running.resize(std::min(running.size(), kMostModelledTrials / 2));
  modelled_.insert(modelled_.end(), running.begin(), running.end());
  constexpr std::size_t kRoomForBatch = 16;
  capacity_ = modelled_.size() + interval + kRoomForBatch;
  power_ = spreading_power(ascending_times(), evidence_.has_priors());
  trim_pool();

  const Points points = evidence_.points(evidence_.describe(modelled_), power_);
  const double steps = kFitOperations / std::pow(static_cast<double>(told + 1), 3);
  covariance_.fit(points.topRows(told), scores().head(told),
                  static_cast<int>(std::clamp(steps, 1.0, kMostFitSteps)));
  surrogate_.emplace(covariance_, points, capacity_);
  surrogate_->add_candidates(evidence_.points(pool_.descriptions(), power_));
  is_queue_stale_ = true;
}

void ModelSearch::trim_pool() {
  const auto trials = static_cast<double>(modelled_.size());
  constexpr double kOperationsPerCovariance = 100;
  const double affordable = kPoolOperations / (1 + trials * (trials + kOperationsPerCovariance));
  const std::size_t size =
      std::clamp(static_cast<std::size_t>(affordable), kLeastCandidates, kMostCandidates);
  std::ranges::sort(queue_, std::ranges::greater());
  std::vector<std::size_t> rows(std::min(queue_.size(), size));
  for (std::size_t i = 0; i < rows.size(); ++i) rows[i] = queue_[i].second;
  pool_.keep(rows);
  queue_.clear();

  if (!surrogate_) {
    pool_.add(evidence_.favourites());
    pool_.add(space().starts);
    pool_.add(pool_.draw(size, size));
  }
  pool_.reestimate();
  is_spent_.assign(pool_.size(), false);
}

/// A few for each proposal, which spreads the cost of describing them: draws, and the neighbours of
/// the most promising candidate and of one of the fastest configs.
std::vector<Config> ModelSearch::new_candidates() {
  std::vector<Config> configs = pool_.draw(kDrawsPerProposal, 2 * kDrawsPerProposal);
  const auto add_neighbours = [&](const Config& centre) {
    std::ranges::move(pool_.neighbours_of(centre), std::back_inserter(configs));
  };
  if (!queue_.empty()) add_neighbours(pool_.configs()[queue_.front().second]);
  if (!ranking().empty()) {
    constexpr std::size_t kCentres = 4;
    const std::size_t place = trial_count() % std::min(kCentres, ranking().size());
    add_neighbours(std::next(ranking().begin(), static_cast<std::ptrdiff_t>(place))->second);
  }
  return configs;
}

/// Says whether any of them was new to the pool.
bool ModelSearch::offer(std::vector<Config> configs) {
  const std::size_t added = pool_.add(std::move(configs));
  if (added == 0) return false;
  surrogate_->add_candidates(evidence_.points(pool_.descriptions().bottomRows(added), power_));
  is_spent_.resize(pool_.size());
  is_queue_stale_ = true;
  return true;
}

void ModelSearch::rank_candidates() {
  const std::size_t trial = trial_count();
  const bool is_local = leader_ && trial >= kFirstLocalTrial && trial % kLocalPeriod == 0;
  double optimism = is_local ? kLocalOptimism : kOptimism;
  if (evidence_.has_guides() && trial < kGuidedTrials) {
    optimism = trial % 2 == 0 ? kTrustingOptimism : kGuidedOptimism;
  }

  // Priors know better than a rule of thumb.
  const double odd_size_doubt = evidence_.has_priors() && trial < kGuidedTrials ? 0 : kOddSizeDoubt;

  const Surrogate::Forecast forecast = surrogate_->forecast(scores());
  queue_.clear();
  for (std::size_t row = 0; row < pool_.size(); ++row) {
    if (is_spent_[row]) continue;
    const double doubt = odd_size_doubt * (1 - Evidence::roundness(pool_.descriptions(), row));
    double merit = forecast.means[row] + optimism * (1 - doubt) * forecast.deviations[row];
    if (is_local && differ_in_one_parameter(pool_.configs()[row], *leader_)) merit += kHeadStart;
    queue_.emplace_back(std::isfinite(merit) ? static_cast<float>(merit) : 0, row);
  }
  std::ranges::make_heap(queue_);
  is_queue_stale_ = false;
}

/// All of them while they are few, and then the fastest and a sample of the others.
std::vector<Config> ModelSearch::outcomes_to_model() {
  std::vector<Config> chosen;
  std::vector<const Config*> others;
  std::set<Config> listed;
  for (const auto& [time, config] : ranking()) {
    if (listed.size() == kMostModelledTrials / 2) break;
    if (listed.insert(config).second) chosen.push_back(config);
  }
  for (const auto& [config, time] : outcomes_) {
    if (!listed.contains(config)) others.push_back(&config);
  }
  random().shuffle(others);
  others.resize(std::min(others.size(), kMostModelledTrials - chosen.size()));
  for (const Config* config : others) chosen.push_back(*config);
  return chosen;
}

std::vector<double> ModelSearch::ascending_times() const {
  std::vector<double> times;
  times.reserve(ranking().size());
  for (const auto& [time, config] : ranking()) times.push_back(time);
  return times;
}

Eigen::VectorXd ModelSearch::scores() const {
  const ScoreScale scale(ascending_times(), power_);
  Eigen::VectorXd result(modelled_.size());
  for (std::size_t i = 0; i < modelled_.size(); ++i) {
    const auto outcome = outcomes_.find(modelled_[i]);
    result[i] = outcome != outcomes_.end() ? scale.score(outcome->second)
                                           : std::numeric_limits<double>::quiet_NaN();
  }
  return result;
}

}  // namespace

std::unique_ptr<Strategy> make_model_search(const SearchSpace& space, std::uint64_t seed) {
  return std::make_unique<ModelSearch>(space, seed);
}

}  // namespace cltune

#include "tuner/search/candidate_pool.hpp"

#include <algorithm>
#include <numeric>
#include <utility>

namespace cltune {

CandidatePool::CandidatePool(const SearchSpace& space, Evidence& evidence, Random& random,
                             Filter is_free)
    : space_(space),
      evidence_(evidence),
      random_(random),
      is_free_(std::move(is_free)),
      descriptions_(evidence.describe({})),
      order_(space.configs.listed.size()) {
  std::iota(order_.begin(), order_.end(), 0);
}

std::size_t CandidatePool::add(std::vector<Config> configs) {
  std::erase_if(configs, [&](const Config& config) {
    return members_.contains(config) || !is_free_(config) || !members_.insert(config).second;
  });
  if (configs.empty()) return 0;
  const Points added = evidence_.describe(configs);
  descriptions_.conservativeResize(descriptions_.rows() + added.rows(), Eigen::NoChange);
  descriptions_.bottomRows(added.rows()) = added;
  std::ranges::move(configs, std::back_inserter(configs_));
  return configs.size();
}

void CandidatePool::keep(const std::vector<std::size_t>& rows) {
  std::vector<bool> stays(configs_.size());
  std::vector<Config> kept;
  kept.reserve(rows.size());
  for (const std::size_t row : rows) {
    stays[row] = true;
    kept.push_back(std::move(configs_[row]));
  }
  for (std::size_t row = 0; row < configs_.size(); ++row) {
    if (!stays[row]) members_.erase(configs_[row]);
  }
  configs_ = std::move(kept);
  descriptions_ = descriptions_(rows, Eigen::all).eval();
}

std::vector<Config> CandidatePool::draw(std::size_t count, std::size_t attempts) {
  std::vector<Config> drawn;
  const std::size_t size = order_.size();
  for (attempts = std::min(attempts, size); attempts > 0 && drawn.size() < count; --attempts) {
    // Shuffled as it is read, since most of a long list never is.
    if (draws_ < size) std::swap(order_[draws_], order_[draws_ + random_.below(size - draws_)]);
    Config config = space_.configs.listed.at(order_[draws_++ % size]);
    if (!members_.contains(config) && is_free_(config)) drawn.push_back(std::move(config));
  }
  return drawn;
}

std::vector<Config> CandidatePool::neighbours_of(const Config& config) {
  // On a long axis: the nearest values, and about this many of the others.
  constexpr std::size_t kNearSteps = 4;
  constexpr std::size_t kFarValues = 32;
  std::vector<Config> neighbours;
  for (std::size_t axis = 0; axis < config.size(); ++axis) {
    const std::size_t count = space_.axes[axis].values.size();
    const std::size_t own = config[axis];
    for (std::size_t value = 0; value < count; ++value) {
      const std::size_t steps = std::max(value, own) - std::min(value, own);
      if (steps == 0 || (steps > kNearSteps && random_.below(count) >= kFarValues)) continue;
      neighbours.emplace_back(config)[axis] = static_cast<std::uint16_t>(value);
    }
  }
  return neighbours;
}

}  // namespace cltune

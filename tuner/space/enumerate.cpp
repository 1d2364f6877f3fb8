#include "tuner/space/enumerate.hpp"

#include <algorithm>
#include <numeric>
#include <utility>

#include "tuner/space/binding.hpp"
#include "tuner/support/error.hpp"
#include "tuner/support/random.hpp"
#include "tuner/support/text.hpp"

namespace cltune {
namespace {

constexpr double kMostListedConfigs = 3e6;
/// In tests of a column program: about a second and a half.
constexpr double kMostListingWork = 4e8;
constexpr std::size_t kSampleSize = 20'000;

using Rows = Binding::Rows;

/// Calls `visit` on the rows, a batch at a time, until it returns false.
bool for_each_batch(const Rows& rows, std::size_t width, const auto& visit) {
  const std::size_t step = Binding::kBatchRows * width;
  for (std::size_t at = 0; at < rows.size(); at += step) {
    if (!visit(std::span(rows).subspan(at, std::min(step, rows.size() - at)))) return false;
  }
  return true;
}

struct Sample {
  Rows rows;
  /// Nothing was left out.
  bool is_whole = true;
  double estimated_size = 1;
  double listing_work = 0;
};

/// Keeps a random `count` of the rows.
void thin_out(Rows& rows, std::size_t width, std::size_t count, Random& random) {
  for (std::size_t i = 0; i < count; ++i) {
    const std::size_t other = i + random.below(rows.size() / width - i);
    std::swap_ranges(&rows[i * width], &rows[i * width] + width, &rows[other * width]);
  }
  rows.resize(count * width);
}

/// Grows a population of partial configs level by level, keeping a uniform sample of each.
Sample draw_sample(Binding& binding) {
  constexpr std::size_t kMostChildren = 50 * kSampleSize;
  const std::size_t width = binding.levels();
  Random random(0);
  Sample sample{Rows(width)};
  for (std::size_t level = 0; level < width && !sample.rows.empty(); ++level) {
    std::vector<std::uint16_t> values = binding.values(level);
    const std::size_t parents = sample.rows.size() / width;
    const std::size_t tried = std::min(values.size(), kMostChildren / parents);
    const auto all = static_cast<double>(values.size());
    sample.listing_work += sample.estimated_size * all * binding.cost(level);
    Rows children;
    for_each_batch(sample.rows, width, [&](std::span<const std::uint16_t> batch) {
      if (tried < values.size()) random.shuffle(values);
      binding.load(level, batch);
      for (std::size_t i = 0; i < tried; ++i) binding.extend(level, values[i], children);
      return true;
    });
    const std::size_t count = children.size() / width;
    sample.estimated_size *=
        all * static_cast<double>(count) / static_cast<double>(parents * tried);
    sample.is_whole = sample.is_whole && tried == values.size() && count <= kSampleSize;
    if (count > kSampleSize) thin_out(children, width, kSampleSize, random);
    sample.rows = std::move(children);
  }
  return sample;
}

/// Lists depth first, so that only a batch of partial configs is held for each level.
class Lister {
 public:
  explicit Lister(Binding& binding) : binding_(binding), width_(binding.levels()) {}

  /// Empty if the sample's estimates were far too low.
  std::optional<Rows> run() {
    return descend(0, Rows(width_)) ? std::optional(std::move(listed_)) : std::nullopt;
  }

 private:
  bool descend(std::size_t level, const Rows& rows) {
    const bool is_last = level + 1 == width_;
    Rows longer;
    return for_each_batch(rows, width_,
                          [&](std::span<const std::uint16_t> batch) {
                            binding_.load(level, batch);
                            for (const std::uint16_t value : binding_.values(level)) {
                              binding_.extend(level, value, is_last ? listed_ : longer);
                              work_ += static_cast<double>(batch.size()) /
                                       static_cast<double>(width_) * (1 + binding_.cost(level));
                              if (work_ > 10 * kMostListingWork ||
                                  static_cast<double>(listed_.size()) >
                                      2 * kMostListedConfigs * static_cast<double>(width_)) {
                                return false;
                              }
                              if (longer.size() < 4 * Binding::kBatchRows * width_) continue;
                              if (!descend(level + 1, std::exchange(longer, {}))) return false;
                            }
                            return true;
                          }) &&
           (longer.empty() || descend(level + 1, longer));
  }

  Binding& binding_;
  std::size_t width_;
  Rows listed_;
  double work_ = 0;
};

/// A radix sort, the last axes first.
ConfigList sorted_configs(const Space& space, Rows rows, bool needs_test) {
  const std::size_t width = space.axes().size();
  const auto size_of_axis = [&](std::size_t axis) { return space.axes()[axis].values.size(); };
  Rows sorted(rows.size());
  for (std::size_t first = width, end = width; end > 0; end = first) {
    // Each pass takes as many axes as keep its buckets in the cache.
    constexpr std::size_t kMostBuckets = 1024;
    std::size_t buckets = size_of_axis(--first);
    while (first > 0 && buckets * size_of_axis(first - 1) <= kMostBuckets)
      buckets *= size_of_axis(--first);
    const auto bucket_of = [&](std::size_t at) {
      std::size_t bucket = 0;
      for (std::size_t axis = first; axis < end; ++axis)
        bucket = bucket * size_of_axis(axis) + rows[at + axis];
      return bucket;
    };
    std::vector<std::size_t> next(buckets + 1);
    for (std::size_t at = 0; at < rows.size(); at += width) next[bucket_of(at) + 1] += width;
    std::partial_sum(next.begin(), next.end(), next.begin());
    for (std::size_t at = 0; at < rows.size(); at += width) {
      std::size_t& place = next[bucket_of(at)];
      std::copy_n(&rows[at], width, &sorted[place]);
      place += width;
    }
    rows.swap(sorted);
  }
  sorted = Rows();
  ConfigList configs(width);
  for (std::size_t at = 0; at < rows.size(); at += width) {
    const ConfigView config(&rows[at], width);
    if (!needs_test || space.broken_by(config) == nullptr) configs.push_back(config);
  }
  return configs;
}

}  // namespace

Narrowing::Narrowing(const Space& space, const std::vector<Setting>& settings) {
  for (const Axis& axis : space.axes()) {
    const bool is_set = std::ranges::count(settings, axis.name, &Setting::name) > 0;
    std::vector<bool>& allowed = allowed_.emplace_back(axis.values.size(), !is_set);
    for (const Setting& setting : settings) {
      if (setting.name != axis.name) continue;
      if (setting.values.empty()) throw InputError("{} is set to no value", axis.name);
      for (const std::string& text : setting.values) {
        const Value* match = match_value(axis.values, text);
        if (match == nullptr) {
          throw InputError("{} cannot be \"{}\" on {}; it takes {}", axis.name, text,
                           space.target().name, join(value_texts(axis.values)));
        }
        allowed[match - axis.values.data()] = true;
      }
    }
  }
}

bool Narrowing::allows(ConfigView config) const {
  for (std::size_t axis = 0; axis < config.size(); ++axis) {
    if (!allows(axis, config[axis])) return false;
  }
  return true;
}

ConfigSet find_configs(const Space& space, const Narrowing& narrowing) {
  if (const Constraint* refusal = space.refusal()) refusal->condition.fail(refusal->reason);
  ConfigSet set;
  if (space.axes().empty()) {
    set.listed.push_back({});
    return set;
  }
  Binding binding(space, narrowing);
  Sample sample = draw_sample(binding);
  const bool is_worth_listing =
      sample.rows.empty() ||
      (sample.estimated_size <= kMostListedConfigs && sample.listing_work <= kMostListingWork);
  if (std::optional<Rows> all =
          !sample.is_whole && is_worth_listing ? Lister(binding).run() : std::nullopt) {
    sample = {std::move(*all)};
  }
  const Config doubted(sample.rows.begin(), sample.rows.empty()
                                                ? sample.rows.end()
                                                : sample.rows.begin() + std::ssize(space.axes()));
  set.listed = sorted_configs(space, std::move(sample.rows), binding.has_doubts());
  if (set.listed.empty()) {
    const Constraint* broken = doubted.empty() ? binding.last_broken() : space.broken_by(doubted);
    broken->condition.fail(fmt::format("no config {} for the case {}: {}",
                                       sample.is_whole ? "is left" : "could be found",
                                       describe_values(space.the_case()), broken->reason));
  }
  if (sample.is_whole) return set;
  set.estimated_size = sample.estimated_size;
  set.member = [&space, narrowing](ConfigView config) {
    return narrowing.allows(config) && space.broken_by(config) == nullptr;
  };
  return set;
}

ConfigList list_configs(const Space& space, const Narrowing& narrowing) {
  ConfigSet set = find_configs(space, narrowing);
  if (set.is_sampled()) {
    throw InputError(
        "{} has about {:.2g} configs, too many to list; add constraints, or narrow it with --set",
        space.problem().name, set.size());
  }
  return std::move(set.listed);
}

}  // namespace cltune

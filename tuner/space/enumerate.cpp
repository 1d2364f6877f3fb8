#include "tuner/space/enumerate.hpp"

#include <algorithm>

#include "tuner/support/error.hpp"
#include "tuner/support/text.hpp"

namespace cltune {
namespace {

constexpr std::size_t kMostListedConfigs = 20'000'000;

class Enumerator {
 public:
  Enumerator(const Space& space, const Narrowing& narrowing)
      : space_(space),
        narrowing_(narrowing),
        slots_(space.fixed_slots()),
        config_(space.axes().size()),
        configs_(space.axes().size()) {}

  ConfigList run() {
    descend(0);
    if (configs_.empty()) {
      last_broken_->condition.fail(fmt::format("no config is left for the case {}: {}",
                                               describe_values(space_.the_case()),
                                               last_broken_->reason));
    }
    return std::move(configs_);
  }

 private:
  void descend(std::size_t level) {
    if (level == config_.size()) {
      configs_.push_back(config_);
      if (configs_.size() <= kMostListedConfigs) return;
      throw InputError("{} has more than {} configs; add constraints, or narrow it with --set",
                       space_.problem().name, kMostListedConfigs);
    }
    const std::vector<Value>& values = space_.axes()[level].values;
    for (std::size_t index = 0; index < values.size(); ++index) {
      if (!narrowing_.allows(level, index)) continue;
      config_[level] = static_cast<std::uint16_t>(index);
      slots_[space_.problem().first_parameter + level] = values[index];
      const Constraint* broken = Space::run_steps(space_.steps()[level], slots_);
      if (broken == nullptr) {
        descend(level + 1);
      } else if (std::pair(level, broken) >= std::pair(deepest_level_, last_broken_)) {
        deepest_level_ = level;
        last_broken_ = broken;
      }
    }
  }

  const Space& space_;
  const Narrowing& narrowing_;
  Slots slots_;
  Config config_;
  ConfigList configs_;
  // The constraint that stopped the config that got furthest.
  std::size_t deepest_level_ = 0;
  const Constraint* last_broken_ = nullptr;
};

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

ConfigList list_configs(const Space& space, const Narrowing& narrowing) {
  if (const Constraint* refusal = space.refusal()) refusal->condition.fail(refusal->reason);
  return Enumerator(space, narrowing).run();
}

}  // namespace cltune

#include "tuner/space/binding.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <numeric>

#include "tuner/expr/workspace.hpp"
#include "tuner/support/error.hpp"

namespace cltune {
namespace {

/// Next comes an axis of the constraint that the fewest further combinations complete.
std::vector<std::size_t> binding_order(const Space& space,
                                       const std::vector<std::vector<std::uint16_t>>& values) {
  std::vector<std::size_t> order;
  std::vector<bool> is_bound(values.size());
  while (order.size() < values.size()) {
    std::size_t next = std::ranges::find(is_bound, false) - is_bound.begin();
    double fewest = HUGE_VAL;
    for (const Space::Check& check : space.checks()) {
      double combinations = 1;
      std::optional<std::size_t> first;
      for (const std::size_t axis : check.axes) {
        if (is_bound[axis]) continue;
        combinations *= static_cast<double>(values[axis].size());
        first = first.value_or(axis);
      }
      if (first && combinations < fewest) std::tie(next, fewest) = std::pair(*first, combinations);
    }
    is_bound[next] = true;
    order.push_back(next);
  }
  return order;
}

/// Fills `rows`, which has a place for each, with those that the column does not give a plain 0,
/// and returns their number. Most fail a tight constraint, so it looks at several at once.
std::size_t rows_not_ruled_out(const double* column, std::vector<std::size_t>& rows) {
  constexpr std::size_t kStride = 8;
  std::size_t count = 0;
  for (std::size_t first = 0; first < rows.size(); first += kStride) {
    const std::size_t end = std::min(first + kStride, rows.size());
    if (column != nullptr && end == first + kStride) {
      std::uint64_t bits = 0;
      for (std::size_t i = 0; i < kStride; ++i)
        bits |= std::bit_cast<std::uint64_t>(column[first + i]);
      if (bits == 0) continue;
    }
    for (std::size_t row = first; row < end; ++row) {
      rows[count] = row;
      count += column == nullptr || column[row] != 0 ? 1 : 0;
    }
  }
  return count;
}

}  // namespace

Binding::Binding(const Space& space, const Narrowing& narrowing)
    : space_(space), slots_(space.fixed_slots()) {
  std::vector<std::vector<std::uint16_t>> values(space.axes().size());
  for (std::size_t axis = 0; axis < values.size(); ++axis) {
    for (std::size_t value = 0; value < space.axes()[axis].values.size(); ++value) {
      if (narrowing.allows(axis, value)) values[axis].push_back(static_cast<std::uint16_t>(value));
    }
  }
  std::vector<std::size_t> level_of(values.size());
  for (const std::size_t axis : binding_order(space, values)) {
    level_of[axis] = levels_.size();
    levels_.push_back({axis, values[axis]});
  }
  for (const Space::Check& check : space.checks()) {
    std::size_t last = 0;
    for (const std::size_t axis : check.axes) last = std::max(last, level_of[axis]);
    levels_[last].tests.push_back(
        {&check, ColumnProgram::compile(space, check.condition, levels_[last].axis)});
  }
}

double Binding::cost(std::size_t level) const {
  constexpr double kRowByRowCost = 30;
  double total = 0;
  for (const Test& test : levels_[level].tests) total += test.program ? 1 : kRowByRowCost;
  return total;
}

void Binding::load(std::size_t level, std::span<const std::uint16_t> rows) {
  levels_[level].rows = rows;
  for (Test& test : levels_[level].tests) {
    if (test.program) test.program->load(rows);
  }
}

bool Binding::passes(const Space::Check& check, const Level& level, std::size_t row,
                     std::uint16_t value) {
  for (const std::size_t axis : check.axes) {
    const std::uint16_t index = axis == level.axis ? value : level.rows[row * levels() + axis];
    slots_[space_.problem().first_parameter + axis] = space_.axes()[axis].values[index];
  }
  const std::size_t steps_before = expr::costly_steps_so_far();
  bool holds = true;
  try {
    holds = check.holds(slots_);
  } catch (const InputError&) {
    has_doubts_ = true;
  }
  constexpr std::size_t kMostCostlySteps = 200'000'000;
  costly_steps_ += expr::costly_steps_so_far() - steps_before;
  if (costly_steps_ > kMostCostlySteps) {
    check.condition.fail(fmt::format(
        "testing the configs takes more than the limit of {} steps; simplify this constraint",
        kMostCostlySteps));
  }
  return holds;
}

void Binding::extend(std::size_t level, std::uint16_t value, Rows& longer) {
  Level& here = levels_[level];
  const std::size_t width = levels();
  std::size_t count = here.rows.size() / width;
  alive_.resize(count);
  if (here.tests.empty()) std::iota(alive_.begin(), alive_.end(), 0);
  for (Test& test : here.tests) {
    const double* const column = test.program ? test.program->run(value).data() : nullptr;
    const std::size_t before = count;
    if (&test == here.tests.data()) count = rows_not_ruled_out(column, alive_);
    std::size_t kept = 0;
    for (std::size_t i = 0; i < count; ++i) {
      const std::size_t row = alive_[i];
      const bool is_sure = column != nullptr && !std::isnan(column[row]);
      if (is_sure ? column[row] != 0 : passes(*test.check, here, row, value)) alive_[kept++] = row;
    }
    count = kept;
    if (count < before) {
      last_broken_ = std::max(last_broken_, {level, test.check->constraint});
    }
    if (count == 0) return;
  }
  std::size_t end = longer.size();
  longer.resize(end + count * width);
  for (std::size_t i = 0; i < count; ++i, end += width) {
    std::copy_n(&here.rows[alive_[i] * width], width, &longer[end]);
    longer[end + here.axis] = value;
  }
}

}  // namespace cltune

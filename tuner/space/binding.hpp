#pragma once

#include "tuner/space/column_program.hpp"
#include "tuner/space/enumerate.hpp"

namespace cltune {

/// Builds configs one parameter at a time, in an order that lets constraints apply early, and
/// tests each constraint as soon as its parameters are bound.
class Binding {
 public:
  /// Whole configs one after another, of which the axes not yet bound are 0.
  using Rows = std::vector<std::uint16_t>;
  static constexpr std::size_t kBatchRows = 512;

  Binding(const Space& space, const Narrowing& narrowing);

  [[nodiscard]] std::size_t levels() const { return levels_.size(); }
  [[nodiscard]] const std::vector<std::uint16_t>& values(std::size_t level) const {
    return levels_[level].values;
  }
  /// What trying one value on one row costs there, in tests of a column program.
  [[nodiscard]] double cost(std::size_t level) const;

  /// Appends to `longer` each of the rows with the level's axis at `value`, if its constraints
  /// allow. The rows are those given to load().
  void load(std::size_t level, std::span<const std::uint16_t> rows);
  void extend(std::size_t level, std::uint16_t value, Rows& longer);

  /// Whether a constraint failed to evaluate. Such a row is kept, since a constraint written before
  /// it may yet rule the row out; Space::broken_by() decides.
  [[nodiscard]] bool has_doubts() const { return has_doubts_; }
  /// The constraint that stopped the rows that got furthest.
  [[nodiscard]] const Constraint* last_broken() const { return last_broken_.second; }

 private:
  struct Test {
    const Space::Check* check;
    std::optional<ColumnProgram> program;
  };
  struct Level {
    std::size_t axis = 0;
    std::vector<std::uint16_t> values;
    std::vector<Test> tests;
    std::span<const std::uint16_t> rows;
  };

  [[nodiscard]] bool passes(const Space::Check& check, const Level& level, std::size_t row,
                            std::uint16_t value);

  const Space& space_;
  std::vector<Level> levels_;
  Slots slots_;
  std::vector<std::size_t> alive_;
  std::size_t costly_steps_ = 0;
  bool has_doubts_ = false;
  std::pair<std::size_t, const Constraint*> last_broken_;
};

}  // namespace cltune

#pragma once

#include <optional>
#include <span>
#include <vector>

#include "tuner/expr/tree.hpp"
#include "tuner/space/space.hpp"

namespace cltune {

/// A constraint compiled to loops over many configs at once, which is what makes 10^8 combinations
/// cheap. One axis varies over a batch of rows, and all that does not depend on it is computed
/// once.
///
/// It computes in doubles, and gives NaN wherever that might differ from the expression's own
/// answer, such as an overflow or a division by zero.
class ColumnProgram {
 public:
  /// Empty if the condition uses something that has no column form.
  [[nodiscard]] static std::optional<ColumnProgram> compile(const Space& space,
                                                            const Expression& condition,
                                                            std::size_t varying_axis);

  /// `rows` holds whole configs, one after another.
  void load(std::span<const std::uint16_t> rows);
  /// The condition for each row with the varying axis at `value`.
  [[nodiscard]] const std::vector<double>& run(std::size_t value);

 private:
  struct Instruction {
    Operation operation = Operation::constant;
    Builtin function = Builtin::min;
    std::vector<std::size_t> inputs;
    /// A constant's value, or an axis's values.
    std::vector<double> table;
    std::size_t axis = 0;
    bool is_text = false;
    bool varies = false;
    std::vector<double> column;
  };
  class Compiler;

  void execute(Instruction& instruction);

  std::size_t width_ = 0;
  std::vector<Instruction> instructions_;
  std::size_t result_ = 0;
};

}  // namespace cltune

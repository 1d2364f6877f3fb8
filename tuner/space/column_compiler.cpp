#include <algorithm>
#include <cmath>
#include <map>
#include <utility>

#include "tuner/space/column_program.hpp"

namespace cltune {

class ColumnProgram::Compiler {
 public:
  struct Unsupported {};

  Compiler(const Space& space, std::size_t varying_axis, std::vector<Instruction>& instructions)
      : space_(space), varying_axis_(varying_axis), instructions_(instructions) {}

  std::size_t number(const ExpressionNode& node) {
    const std::size_t result = any(node);
    if (instructions_[result].is_text) throw Unsupported();
    return result;
  }

 private:
  std::size_t add(Instruction instruction) {
    for (const std::size_t input : instruction.inputs)
      instruction.varies |= instructions_[input].varies;
    instructions_.push_back(std::move(instruction));
    return instructions_.size() - 1;
  }

  /// Names become numbers that are only ever compared for equality.
  std::size_t leaf(Instruction instruction, const std::vector<Value>& values) {
    instruction.is_text = values.front().kind() == Value::Kind::string;
    for (const Value& value : values) {
      if (instruction.is_text ? value.kind() != Value::Kind::string
                              : !value.is_number() || std::abs(value.as_real()) > 0x1p50) {
        throw Unsupported();
      }
      instruction.table.push_back(
          instruction.is_text
              ? codes_.try_emplace(value.as_string(), static_cast<double>(codes_.size()))
                    .first->second
              : value.as_real());
    }
    return add(std::move(instruction));
  }

  std::size_t variable(std::size_t slot) {
    if (slots_.contains(slot)) return slots_[slot];
    const Problem& problem = space_.problem();
    std::size_t result = 0;
    if (problem.variables[slot].kind == Variable::Kind::parameter) {
      const std::size_t axis = slot - problem.first_parameter;
      result = leaf({.operation = Operation::slot, .axis = axis, .varies = axis == varying_axis_},
                    space_.axes()[axis].values);
    } else {
      result = any(space_.specialise(problem.variables[slot].formula).root());
    }
    return slots_[slot] = result;
  }

  std::size_t comparison(Operation operation, std::size_t left, std::size_t right) {
    const bool is_equality = operation == Operation::equal || operation == Operation::not_equal;
    const bool is_text = instructions_[left].is_text;
    if (is_text != instructions_[right].is_text || (is_text && !is_equality) ||
        operation >= Operation::in) {
      throw Unsupported();
    }
    return add({.operation = operation, .inputs = {left, right}});
  }

  std::size_t chain(const ExpressionNode& node) {
    std::size_t result = leaf({}, {true});
    std::size_t left = any(node.operands[0]);
    for (std::size_t i = 0; i < node.comparisons.size(); ++i) {
      const std::size_t right = any(node.operands[i + 1]);
      const std::size_t link = comparison(node.comparisons[i], std::exchange(left, right), right);
      result = add({.operation = Operation::logical_and, .inputs = {result, link}});
    }
    return result;
  }

  std::size_t membership(const ExpressionNode& node) {
    constexpr std::size_t kMostItems = 32;
    const Value& list = node.operands[1].value;
    if (node.operands[1].operation != Operation::constant || list.kind() != Value::Kind::list ||
        list.as_list().size() > kMostItems) {
      throw Unsupported();
    }
    const std::size_t item = any(node.operands[0]);
    std::size_t result = comparison(Operation::not_equal, item, item);
    for (const Value& value : list.as_list()) {
      const std::size_t match = comparison(Operation::equal, item, leaf({}, {value}));
      result = add({.operation = Operation::logical_or, .inputs = {result, match}});
    }
    return node.operation == Operation::in
               ? result
               : add({.operation = Operation::logical_not, .inputs = {result}});
  }

  static bool has_column_form(const ExpressionNode& node) {
    if (node.operation != Operation::call) {
      const bool is_bitwise =
          node.operation == Operation::invert || node.operation > Operation::power;
      return node.operation == Operation::conditional ||
             (node.operation >= Operation::logical_not && !is_bitwise);
    }
    return node.function == Builtin::abs ||
           (node.operands.size() == 2 &&
            (node.function == Builtin::min || node.function == Builtin::max ||
             node.function == Builtin::ceil_div || node.function == Builtin::round_up));
  }

  std::size_t any(const ExpressionNode& node) {
    if (node.operation == Operation::constant) return leaf({}, {node.value});
    if (node.operation == Operation::slot) return variable(node.slot);
    if (node.operation == Operation::chain) return chain(node);
    if (node.operation >= Operation::in) return membership(node);
    if (is_comparison(node.operation)) {
      const std::size_t left = any(node.operands[0]);
      return comparison(node.operation, left, any(node.operands[1]));
    }
    if (!has_column_form(node)) throw Unsupported();
    Instruction instruction{node.operation, node.function};
    for (const ExpressionNode& operand : node.operands)
      instruction.inputs.push_back(number(operand));
    return add(std::move(instruction));
  }

  const Space& space_;
  std::size_t varying_axis_;
  std::vector<Instruction>& instructions_;
  std::map<std::size_t, std::size_t> slots_;
  std::map<std::string, double> codes_;
};

std::optional<ColumnProgram> ColumnProgram::compile(const Space& space, const Expression& condition,
                                                    std::size_t varying_axis) {
  ColumnProgram program;
  program.width_ = space.axes().size();
  try {
    program.result_ = Compiler(space, varying_axis, program.instructions_).number(condition.root());
  } catch (const Compiler::Unsupported&) {
    return std::nullopt;
  }
  return program;
}

}  // namespace cltune

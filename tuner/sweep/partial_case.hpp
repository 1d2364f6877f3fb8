#pragma once

#include <optional>
#include <vector>

#include "tuner/space/space.hpp"

namespace cltune {

/// Those of a case's values that are known so far, and what they make of the inputs' layouts.
/// The problem must outlive it.
class PartialCase {
 public:
  explicit PartialCase(const Problem& problem);

  /// Whether an input's presence, type or shape may depend on the field.
  [[nodiscard]] bool matters(const CaseField& field) const;

  /// What each of the field's variables holds, where that is known.
  [[nodiscard]] std::vector<std::optional<Value>> parts_of(const CaseField& field) const;
  /// Gives those of the field's variables that are unknown their part of the value.
  void assume(const CaseField& field, const Value& value);

  /// Empty if it needs what is not known, such as the device, or fails.
  [[nodiscard]] std::optional<Value> value_of(const Expression& expression) const;

  /// If the expression is one unknown variable plus a constant, sets that so as to give `wanted`,
  /// and returns its field.
  const CaseField* solve(const Expression& expression, std::int64_t wanted);

 private:
  [[nodiscard]] std::size_t first_slot_of(const CaseField& field) const;
  void set(std::size_t slot, const Value& value);
  void derive();
  [[nodiscard]] std::optional<std::int64_t> integer_at(const Expression& expression,
                                                       std::size_t slot, std::int64_t value) const;

  const Problem* problem_;
  Slots slots_;
  std::vector<bool> is_known_;
  std::vector<bool> matters_;
};

}  // namespace cltune

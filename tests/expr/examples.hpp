#pragma once

#include <doctest/doctest.h>

#include <initializer_list>
#include <string>
#include <utility>
#include <vector>

#include "tests/helpers/errors.hpp"
#include "tuner/expr/expression.hpp"

namespace cltune::testing {

inline Expression parsed(const std::string& text) {
  return Expression::parse(text, {"X", "Y", "device.type"}, "my.json:3");
}

inline std::vector<Value> example_slots() {
  return {8, 0, "gpu"};
}

inline std::string failure_of(const std::string& text) {
  return error_of([&] { (void)parsed(text).evaluate(example_slots()); });
}

using Examples = std::initializer_list<std::pair<std::string, std::string>>;

inline void check_values(Examples examples) {
  for (const auto& example : examples) {
    INFO(example.first);
    CHECK(parsed(example.first).evaluate(example_slots()).to_string() == example.second);
  }
}

inline void check_failures(Examples examples) {
  for (const auto& example : examples) {
    INFO(example.first.substr(0, 100));
    check_contains(failure_of(example.first), example.second);
  }
}

}  // namespace cltune::testing

#include <doctest/doctest.h>

#include "tests/expr/examples.hpp"
#include "tuner/expr/tree.hpp"

namespace cltune::testing {
namespace {

TEST_CASE("specialising folds constants and drops dead branches") {
  const auto with_device = [](const char* text) {
    return parsed(text).specialised(example_slots(), {false, false, true});
  };
  using Slots = std::vector<std::size_t>;
  CHECK(parsed("Y + X + Y").slots_read() == Slots{0, 1});
  CHECK(with_device("X if device.type == 'gpu' else Y").slots_read() == Slots{0});
  CHECK(with_device("device.type == 'cpu' and X").slots_read().empty());
  CHECK(with_device("device.type == 'gpu' and X < Y").root().operation == Operation::less);
  CHECK(with_device("sum([i for i in range(len(device.type))])").root().value == Value(3));
  const Expression failing = with_device("X ? 1 // 0 : 2");
  CHECK(failing.evaluate_integer(std::vector<Value>{0}) == 2);
  check_contains(error_of([&] { (void)failing.evaluate(example_slots()); }), "division by zero");
}

}  // namespace
}  // namespace cltune::testing

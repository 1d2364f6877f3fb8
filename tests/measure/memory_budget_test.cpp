#include "tuner/measure/memory_budget.hpp"

#include "tests/helpers/errors.hpp"
#include "tests/helpers/problems.hpp"

namespace cltune {

TEST_CASE("device memory bounds the buffers and the number of workers") {
  Target target = testing::described_gpu();
  const auto plan_with = [](std::size_t side, std::size_t buffers) {
    return Plan{.buffers =
                    std::vector(buffers, BufferPlan{.name = "image", .shape = {side, side}})};
  };
  CHECK_FALSE(lack_of_memory(plan_with(8000, 2), target, 2));
  testing::check_contains(*lack_of_memory(plan_with(8000, 3), target, 2), "the device has 1.0 GiB");
  testing::check_contains(*lack_of_memory(plan_with(std::size_t{1} << 40, 1), target, 1),
                          "largest buffer is 256 MiB");
  target.global_bytes = std::int64_t{16} << 30;
  const double large = worker_buffer_bytes({plan_with(8000, 2)});
  const std::size_t most = most_workers(large, target);
  CHECK(most < most_workers(worker_buffer_bytes({plan_with(8, 2)}), target));

  std::size_t of_all_ranks = 0;
  Device shared{.target = target, .placement = {.sharers = 100}};
  for (std::size_t& seat = shared.placement.seat; seat < 100; ++seat) {
    of_all_ranks += most_workers(large, shared);
  }
  CHECK(of_all_ranks == most);
}

}  // namespace cltune

#include "tuner/estimate/limits.hpp"

#include "tests/helpers/errors.hpp"
#include "tests/helpers/problems.hpp"

namespace cltune {

TEST_CASE("each pruned config has the name of the limit that it exceeds") {
  const Problem problem = testing::doubling_problem(R"({"constraints": [], "launches": [
      {"kernel": "k", "global": [1, 1, 1], "local": ["GROUP", 1, "PER_ITEM"], "arguments": [],
       "local_bytes": "100 * GROUP"},
      {"kernel": "unused", "when": false, "global": [1], "local": [9999], "arguments": []}]})");
  Target target = testing::described_gpu();
  target.max_work_group = 64;
  target.max_work_items = {64, 64, 2};
  target.local_bytes = 3200;
  const Space space = testing::space_of(problem, {}, target);
  Limits limits = Limits::reported_by(target);
  const Pruning pruning = prune_by_limits(space, testing::all_configs(space), limits);
  CHECK(pruning.survivors.size() == 6);
  CHECK(pruning.removed == std::map<std::string, std::size_t>{{"work-group size", 3},
                                                              {"work-group shape", 2},
                                                              {"local memory", 1}});
  CHECK(pruning.most.work_group == 256);

  limits.local_bytes = 500;
  testing::check_contains(
      explain_no_survivor(prune_by_limits(space, testing::all_configs(space), limits), limits),
      "needs 800 bytes of local memory; the device has 500");
}

}  // namespace cltune

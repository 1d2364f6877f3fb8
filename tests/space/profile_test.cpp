#include "tuner/space/profile.hpp"

#include "tests/helpers/errors.hpp"
#include "tests/helpers/problems.hpp"
#include "tuner/space/planner.hpp"

namespace cltune {

TEST_CASE("a profile has one spelling") {
  CHECK(canonical_profile("Embedded:local=1K,int64=no") == "embedded");
  CHECK(canonical_profile("embedded: fp64=yes, local=8k") ==
        "embedded:local=8192,int64=yes,fp64=yes");
}

TEST_CASE("a bad profile is refused with its cause") {
  for (const auto& [text, cause] : std::vector<std::pair<std::string, std::string>>{
           {"full", "a profile is embedded"},
           {"embedded:colour=1", "there are: work-group, local"},
           {"embedded:local=512", "at least 1024"},
           {"embedded:local", "at least 1024"},
           {"embedded:buffer=99999999999999G", "whole number"},
           {"embedded:work-group=0", "at least 1"},
           {"embedded:images=1", "yes or no"},
           {"embedded:local=2K,local=4K", "twice"},
           {"embedded:fp64=yes,int64=no", "needs int64"}}) {
    const std::string profile = text;
    testing::check_contains(testing::error_of([&] { (void)canonical_profile(profile); }), cause);
  }
}

TEST_CASE("a profile only takes away, and makes another target") {
  const Target plain = testing::described_gpu();
  const Target small = with_profile(plain, "embedded:work-group=128,local=1M,images=yes");
  CHECK(small.max_work_items == std::vector<std::int64_t>{128, 128, 64});
  CHECK(small.local_bytes == plain.local_bytes);
  CHECK(small.constant_bytes == 1024);
  CHECK_FALSE((small.images || small.int64 || small.fp64));
  CHECK(small.key() != plain.key());
  CHECK(small.hardware_name() == plain.name);
  CHECK(*find_value(small.facts(), "device.forward_progress") == Value(false));
}

TEST_CASE("an embedded target gets wider tolerances and finite data, unless it is an FPGA") {
  const Problem problem = testing::doubling_problem(
      R"({"buffers": {"input": {"data": {"choice": [1, "'nan'", "'inf'", "'-0'"]}}}})");
  const auto buffers_on = [&](const Target& target) {
    return buffers_of(testing::space_of(problem, {}, target));
  };
  Target target = testing::described_gpu();
  const double usual = buffers_on(target)[1].relative_tolerance;
  const auto poorest = buffers_on(with_profile(target, "embedded"));
  CHECK(poorest[0].data == std::vector<double>{1});
  CHECK(poorest[1].relative_tolerance == 16 * usual);
  const auto better = buffers_on(with_profile(target, "embedded:round-to-nearest=yes,inf-nan=yes"));
  CHECK(better[0].data.size() == 3);
  CHECK(better[1].relative_tolerance == 2 * usual);

  std::vector<BufferPlan> exact(1);
  target.embedded = true;
  allow_for_profile(target, exact);
  CHECK(exact[0].absolute_tolerance == 0);
  target.type = "fpga";
  CHECK(buffers_on(target)[1].relative_tolerance == usual);
}

}  // namespace cltune

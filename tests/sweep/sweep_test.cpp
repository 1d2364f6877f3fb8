#include "tuner/sweep/sweep.hpp"

#include "tests/helpers/errors.hpp"
#include "tests/helpers/problems.hpp"
#include "tuner/measure/discovery.hpp"
#include "tuner/support/files.hpp"
#include "tuner/sweep/device_selection.hpp"
#include "tuner/sweep/winners.hpp"

namespace cltune {
namespace {

Device pocl_device() {
  return select_devices(discover_devices().devices, "pocl").front();
}

Result sweep_once(const Problem& problem, const Device& device, Store& store) {
  SweepObserver silent;
  return sweep(problem, {device}, {.strategy = "exhaustive"}, store, silent).results.at(0);
}

}  // namespace

TEST_CASE("a limit prunes only once a launch has confirmed it") {
  const TemporaryFolder folder;
  Store store(folder / "r.db", Store::Access::write);
  Device device = pocl_device();
  const std::int64_t true_limit = device.target.max_work_group;
  // PoCL poses as a GPU whose driver understates both limits.
  device.target.type = "gpu";
  device.target.max_work_group = true_limit / 2;
  device.target.max_work_items.assign(3, true_limit / 2);
  device.target.local_bytes = 1024;
  const Problem problem = testing::doubling_problem(fmt::format(
      R"({{"constraints": [], "parameters": {{"GROUP": [{}, {}], "PER_ITEM": [1]}},
          "launches": [{{"kernel": "twice", "global": ["length"], "local": ["GROUP"],
                        "local_bytes": 2048, "arguments": ["input", "output", {{"i32": "length"}}]}}]}})",
      true_limit, 2 * true_limit));
  const Result result = sweep_once(problem, device, store);
  CHECK(result.counts.pruned_by_reason ==
        std::map<std::string, std::size_t>{{"work-group size", 1}});
  CHECK(result.counts.of(Status::ok) == 1);
  CHECK(store.fact(device.target, "work_group") == true_limit);
}

TEST_CASE("a new driver makes a result stale, and an absent device does not") {
  const TemporaryFolder folder;
  Store store(folder / "r.db", Store::Access::write);
  const Problem problem =
      testing::doubling_problem(R"({"parameters": {"GROUP": [8], "PER_ITEM": [1]}})");
  Target target = sweep_once(problem, pocl_device(), store).study.target;
  const auto all = [](const Study&) { return true; };
  CHECK(find_winners(store, all).current.size() == 1);

  target.driver = "newer";
  (void)store.open_study("later", testing::space_of(problem, {}, target));
  CHECK(find_winners(store, all).current.empty());
  CHECK(find_winners(store, all).stale == 1);
}

TEST_CASE("devices are chosen by type, index or part of a name") {
  const std::vector<Device> devices{{{.name = "Xeon", .type = "cpu"}},
                                    {{.name = "RTX 4090", .type = "gpu"}},
                                    {{.name = "gfx90a (radeonsi, LLVM)", .type = "gpu"}},
                                    {{.name = "Arria", .type = "fpga"}}};
  const auto names = [&](const std::string& words) {
    std::string initials;
    for (const Device& device : select_devices(devices, words)) initials += device.target.name[0];
    return initials;
  };
  CHECK(names("all") == "XRg");
  CHECK(names("GPU,1") == "Rg");
  CHECK(names("4090, xeon") == "XR");
  CHECK(names("(radeonsi, LLVM)") == "g");
  testing::check_contains(testing::error_of([&] { names("cpu,9"); }), "1: RTX 4090 (gpu)");
}

}  // namespace cltune

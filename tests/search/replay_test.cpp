#include "tuner/search/replay.hpp"

#include <algorithm>
#include <cmath>

#include "tests/helpers/errors.hpp"
#include "tuner/search/simple_strategies.hpp"
#include "tuner/support/random.hpp"
#include "tuner/support/text.hpp"

namespace cltune {
namespace {

using RecordedTimes = std::vector<std::optional<double>>;

RecordedSpace recording_of(const std::string& text) {
  return parse_recorded_space(text, "f.csv");
}

std::vector<std::string> grid_rows() {
  std::vector<std::string> rows;
  rows.reserve(64);
  for (int i = 0; i < 64; ++i) {
    rows.push_back(fmt::format("{},{},{}", i / 8, i % 8, 1 + (i * 37) % 64));
  }
  return rows;
}

RecordedSpace grid_of(const std::vector<std::string>& rows) {
  return recording_of("x,y,time_ms\n" + join(rows, "\n"));
}

/// Converges after five outcomes, and notes how many evaluations are in flight.
class WatchedSearch : public RandomSearch {
 public:
  using RandomSearch::RandomSearch;

  void tell(const Config& config, std::optional<double> time) override {
    in_flight.push_back(pending().size());
    RandomSearch::tell(config, time);
  }
  [[nodiscard]] bool has_converged() const override { return in_flight.size() >= 5; }

  std::vector<std::size_t> in_flight;
};

}  // namespace

TEST_CASE("a recorded space reads the same however it was saved") {
  for (const std::string text : {
           "mode,size,time_ms,status\nlocal,2,1.5,ok\nlocal,10,,build_failed\nglobal,0.5,3,ok\n",
           "\xEF\xBB\xBFmode,size,time_ms\r\nglobal,.5,3\r\n\r\nLocal,10,\r\nlocal,2.0,1.5",
           "sep=;\nStatus;Time (ms);Size;Mode\nOK;1,5;2;local\n;;;\nwrong;0,1;10;local\n"
           "ok;3;0,5;global\n",
           "A title\n\n\"mode\", \"size\", \"time\"\n\"local\",2,\"1,5\"\n# lost\nlocal,10,NaN\n"
           "global,\"0,5\",3e0\n",
           "\tmode\tsize\ttime_ms\t\n0\tlocal\t2\t1.5\t\n1\tlocal\t10\t\t\n2\tglobal\t0.5\t3\t\n",
       }) {
    CAPTURE(text);
    const RecordedSpace space = recording_of(text);
    REQUIRE(space.configs.size() == 3);
    CHECK(describe(values_of(space.axes, space.configs[0])) == "mode=global size=0.5");
    CHECK(describe(values_of(space.axes, space.configs[2])) == "mode=local size=10");
    CHECK(space.times == RecordedTimes{3, 1.5, std::nullopt});
    CHECK(space.optimum() == 1.5);
  }
}

TEST_CASE("a fault in a recorded space is named, with its file and line") {
  const std::vector<std::pair<std::string, std::string>> faults{
      {"", "f.csv: found no header with a time_ms column"},
      {"x,speed\n1,2\n", "f.csv: found no header"},
      {"time_ms,status\n1,ok\n", "f.csv:1: the header names no parameter"},
      {"x,X,time_ms\n1,2,3\n", "f.csv:1: columns 1 and 2 are both x"},
      {"x,time_ms\n\n", "f.csv:1: no row follows"},
      {"x,time_ms\n1,2\n\n1.0,3\n", "f.csv:4: x=1 is on line 2 too"},
      {"x,y,time_ms\n1,2\n", "f.csv:2: the row has 2 cells, but the header has 3"},
      {"x,time_ms\n1,2,5\n", "f.csv:2: the row has 3 cells"},
      {"x,,time_ms\n1,2,5\n", "f.csv:2: column 2 has a value, but no name"},
      {"x,time_ms\n\"1,2\n", "f.csv:2: a quote is not closed"},
      {"x,time_ms\n,2\n", "f.csv:2: x \"\" is empty"},
      {"x,time_ms\n1,fast\n", "f.csv:2: time_ms \"fast\" is not a positive number"},
      {"x,time_ms\n1,0\n", "f.csv:2: time_ms \"0\" is not a positive number"},
      {"x,time_ms,status\n1,,ok\n", "f.csv:2: time_ms \"\" is not a positive number"},
      {"x,time_ms,status\n1,2,okk\n", "f.csv:2: status \"okk\" is unknown"},
      {"x;time_ms\n1;1.234\n2;1,5\n", "f.csv:3: time_ms \"1,5\" has a comma, but line 2"},
      {"x,time_ms\n1,\"1,234\"\n", "f.csv:2: time_ms \"1,234\" may have a decimal comma or"},
      {"x;time_ms\n1.024;1,5\n", "f.csv:2: x \"1.024\" seems to have a thousands separator"},
      {"x,time_ms\n1,2\nTotal,2\n", "f.csv:3: x \"Total\" looks like a row of totals"},
      {"x,time_ms\n1,\n2,\n", "f.csv: every row failed (lines 2 to 3)"},
  };
  for (const auto& fault : faults) {
    testing::check_contains(testing::error_of([&] { return recording_of(fault.first); }),
                            fault.second);
  }
}

TEST_CASE("a prior is matched by name and value") {
  const RecordedSpace space = recording_of("x,y,fixed,time_ms\n2,a,7,1\n4,b,7,1\n");
  const Prior prior = prior_from(
      recording_of("Y,extra,X,time_ms\nb,0,2,5\nb,1,2,3\nb,2,2,\nb,0,4,\na,0,1,9\n"), space);
  CHECK(prior.configs == std::vector<Config>{{0, 0, 1}, {0, 1, 1}});
  CHECK(prior.times == RecordedTimes{3, std::nullopt});
  testing::check_contains(
      testing::error_of([&] { return prior_from(recording_of("x,time_ms\n2,1\n"), space); }),
      "no column y");
}

TEST_CASE("the curve is the optimum over the best so far, and a failure uses an evaluation") {
  const RecordedSpace space = recording_of("x,time_ms\n1,\n2,4\n3,8\n4,2\n");
  const ReplayResult whole = replay(space, {}, {.strategy = "exhaustive", .budget = 9});
  CHECK(whole.curve == std::vector<double>{0, 0.5, 0.5, 1});
  CHECK(whole.mean_evaluations == 4);
  CHECK(replay(space, {}, {.strategy = "exhaustive", .budget = 3}).mean_fraction == 0.5);
}

TEST_CASE("a replay is the mean of its seeds") {
  const RecordedSpace space = grid_of(grid_rows());
  const auto result_of = [&](std::size_t seeds, std::uint64_t first) {
    return replay(space, {},
                  {.strategy = "random", .budget = 3, .seeds = seeds, .first_seed = first});
  };
  const double first = result_of(1, 7).mean_fraction;
  const double second = result_of(1, 8).mean_fraction;
  REQUIRE(first != second);
  const ReplayResult both = result_of(2, 7);
  CHECK(both.mean_fraction == doctest::Approx((first + second) / 2));
  CHECK(both.worst_fraction == std::min(first, second));
  CHECK(*both.standard_error == doctest::Approx(std::abs(first - second) / 2));
}

TEST_CASE("jobs stay in flight, and convergence ends only a search without a budget") {
  const RecordedSpace recorded = grid_of(grid_rows());
  const SearchSpace space{.axes = recorded.axes, .configs = {recorded.configs}};
  WatchedSearch unlimited(space, 0);
  CHECK(replay_once(recorded, unlimited, std::nullopt, 3).size() == 7);
  CHECK(unlimited.in_flight == std::vector<std::size_t>{3, 3, 3, 3, 3, 2, 1});
  WatchedSearch limited(space, 0);
  CHECK(replay_once(recorded, limited, 10, 3).size() == 10);
}

TEST_CASE("a search depends neither on the order of rows nor on times that it did not ask for") {
  const auto asked_in = [](const RecordedSpace& recorded, const std::string& name) {
    const SearchSpace space{.axes = recorded.axes, .configs = {recorded.configs}};
    return replay_once(recorded, *make_strategy(name, space, 1), 24, 2);
  };
  for (const std::string& name : strategy_names()) {
    CAPTURE(name);
    std::vector<std::string> rows = grid_rows();
    const std::vector<std::size_t> asked = asked_in(grid_of(rows), name);
    for (std::size_t row = 0; row < rows.size(); ++row) {
      if (std::ranges::count(asked, row) == 0) rows[row] += "e-3";
    }
    Random(0).shuffle(rows);
    CHECK(asked_in(grid_of(rows), name) == asked);
  }
}

}  // namespace cltune

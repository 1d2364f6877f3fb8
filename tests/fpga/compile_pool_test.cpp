#include <sys/wait.h>
#include <unistd.h>

#include <csignal>

#include "tests/fpga/standins.hpp"

namespace cltune::testing {
namespace {

/// Leaves a full compile running, as a sweep does that is killed. Returns the compiler's process.
int orphan_a_compile(const CompileRig& rig) {
  const pid_t sweep = ::fork();
  REQUIRE(sweep >= 0);
  if (sweep == 0) {
    try {
      CompilePool pool = rig.pool();
      pool.submit(0, rig.request());
      eventually([&] { return !pool.poll({}).empty(); });
    } catch (const std::exception&) {
      ::_exit(1);
    }
    ::_exit(0);
  }
  const bool started = eventually([&] { return !rig.calls().empty(); });
  ::kill(sweep, SIGKILL);
  ::waitpid(sweep, nullptr, 0);
  REQUIRE(started);
  return rig.calls().front().at("pid");
}

void check_hang_was_ended(const CompileRig& rig) {
  for (const auto& calls : {rig.calls(), rig.calls("hanging child", "tool")}) {
    for (const Json& call : calls) CHECK(eventually([&] { return has_ended(call.at("pid")); }));
  }
}

}  // namespace

TEST_CASE("the job and memory limits hold compiles back") {
  CompileRig rig("intel");
  std::size_t width = 2;
  SUBCASE("jobs") {
    rig.limits = {.jobs = 2, .gibibytes = 1000};
  }
  SUBCASE("memory") {
    rig.limits = {.jobs = 8, .gibibytes = 70};
  }
  SUBCASE("one always runs") {
    rig.limits = {.jobs = 8, .gibibytes = 1};
    width = 1;
  }
  rig.misbehave("wait");
  CompilePool pool = rig.pool();
  CHECK(pool.width(CompileStage::full) == width);
  for (int id = 1; id <= 3; ++id) pool.submit(id, rig.request(id));
  rig.run_until_started(pool, width);
  CHECK(pool.poll(std::chrono::milliseconds(200)).empty());
  CHECK(rig.calls().size() == width);
  CHECK(pool.pending() == 3);
  rig.release();
  CHECK(drain(pool).size() == 3);
}

TEST_CASE("equal requests share one compile, within a pool and between two") {
  CompileRig rig(each_vendor());
  rig.misbehave("wait");
  CompilePool first = rig.pool();
  CompilePool second = rig.pool();
  first.submit(1, rig.request());
  first.submit(2, rig.request());
  second.submit(3, rig.request());
  rig.run_until_started(first, 1);
  CHECK(second.poll({}).empty());
  rig.release();
  const auto results = drain(first);
  CHECK(results.at(1).worked());
  CHECK(results.at(2).bitstream == results.at(1).bitstream);
  CHECK(drain(second).at(3).bitstream == results.at(1).bitstream);
  CHECK(rig.calls().size() == 1);
}

TEST_CASE("a hang times out, and is compiled again only with more time") {
  CompileRig rig(each_vendor());
  rig.misbehave("hang");
  rig.limits.timeout_s = 1;
  CHECK(rig.compile(rig.request()).timed_out);
  check_hang_was_ended(rig);
  rig.misbehave("");
  CHECK(rig.compile(rig.request()).timed_out);
  rig.limits.timeout_s = 600;
  CHECK(rig.compile(rig.request()).worked());
}

TEST_CASE("destroying the pool ends its compiles and caches nothing") {
  CompileRig rig(each_vendor());
  rig.misbehave("hang");
  {
    CompilePool pool = rig.pool();
    pool.submit(0, rig.request());
    rig.run_until_started(pool, 1);
    REQUIRE(eventually([&] { return !rig.calls("hanging child", "tool").empty(); }));
  }
  check_hang_was_ended(rig);
  rig.misbehave("");
  CHECK(rig.compile(rig.request()).worked());
}

TEST_CASE("the compile of a killed sweep is adopted while it runs") {
  CompileRig rig(each_vendor());
  rig.misbehave("wait");
  const int compiler = orphan_a_compile(rig);
  CHECK_FALSE(rig.cache.find(rig.request(), rig.toolchain));
  CompilePool pool = rig.pool();
  pool.submit(0, rig.request());
  CHECK(pool.poll({}).empty());
  CHECK_FALSE(has_ended(compiler));
  rig.release();
  CHECK(drain(pool).at(0).worked());
  CHECK(rig.calls().size() == 1);
}

TEST_CASE("the compile of a killed sweep is adopted after it has finished") {
  CompileRig rig(each_vendor());
  rig.misbehave("wait");
  const int compiler = orphan_a_compile(rig);
  rig.release();
  REQUIRE(eventually([&] { return has_ended(compiler); }));
  CHECK(rig.compile(rig.request()).worked());
  CHECK(rig.calls().size() == 1);
}

TEST_CASE("a compile that died with its sweep starts again") {
  CompileRig rig(each_vendor());
  rig.misbehave("wait");
  const pid_t group = ::getpgid(orphan_a_compile(rig));
  REQUIRE(group > 1);
  ::kill(-group, SIGKILL);
  rig.release();
  CHECK(rig.compile(rig.request()).worked());
  CHECK(rig.calls().size() == 2);
}

TEST_CASE("an adopted compile is still under the time limit") {
  CompileRig rig(each_vendor());
  rig.misbehave("hang");
  orphan_a_compile(rig);
  rig.limits.timeout_s = 0.01;
  CHECK(rig.compile(rig.request()).timed_out);
  check_hang_was_ended(rig);
}

}  // namespace cltune::testing

#include <doctest/doctest.h>

#include <cltune/cltune.hpp>
#include <limits>

#include "tuner/support/files.hpp"

namespace cltune {
namespace {

constexpr const char* kAddKernel = R"(#include "step.h"
kernel void add(global const int* input, global int* output, int length) {
  const int i = get_global_id(0);
  if (i < length) output[i] = input[i] + STEP;
})";

constexpr const char* kAddProblem = R"({
  "source": "add.cl",
  "case": {"length": {"default": 4096, "known_at": "run"}},
  "parameters": {"GROUP": [16, 64]},
  "buffers": {"input": {"role": "input", "type": "i32", "shape": ["length"]},
              "output": {"role": "output", "type": "i32", "shape": ["length"]}},
  "launches": [{"kernel": "add", "global": ["length"], "local": ["GROUP"],
                "arguments": ["input", "output", {"i32": "length"}]}],
  "reference": "baseline"
})";

Problem adding(const std::string& step = "1") {
  return Problem::parse("add", kAddProblem,
                        {{"add.cl", kAddKernel}, {"step.h", "#define STEP " + step}});
}

struct Fixture {
  TemporaryFolder folder;
  Database database{folder / "results.db"};

  Report sweep(const SweepOptions& options, const Problem& problem = adding()) {
    static const std::vector<Device> devices{find_devices("pocl").front()};
    return database.sweep(problem, devices, options);
  }
};

template <typename Work>
std::string refusal_of(const Work& work) {
  try {
    work();
  } catch (const InputError& error) {
    return error.what();
  }
  return "nothing was refused";
}

#define CHECK_REFUSED(expression, part)                                  \
  do {                                                                   \
    const std::string message = refusal_of([&] { (void)(expression); }); \
    CHECK_MESSAGE(message.find(part) != std::string::npos, message);     \
  } while (false)

}  // namespace

TEST_CASE_FIXTURE(Fixture, "a problem in memory is tuned on the caller's data and found again") {
  const std::vector<int> data(1000, 7);
  std::size_t calls = 0;
  const Report report = sweep(SweepOptions()
                                  .input("input", std::span(data))
                                  .set("GROUP", "64")
                                  .on_progress([&](const Progress&) { ++calls; }));
  CHECK(calls > 0);
  CHECK(report.failures().empty());
  REQUIRE(report.winners().size() == 1);

  for (const Report& source : {report, database.find(), database.find(Query().problem(adding()))}) {
    const Winner winner = source.winners().at(0);
    CHECK(winner.problem() == "add");
    CHECK(winner.case_values() == Values{{"length", "1000"}});
    CHECK(winner.config() == Values{{"GROUP", "64"}});
    CHECK(winner.verified());
    CHECK(winner.time_source() == "measured");
    CHECK(winner.interval_ms().value().first <= winner.time_ms());
    CHECK(winner.time_ms() <= winner.interval_ms().value().second);
    CHECK(winner.defines().find("#define GROUP 64") != std::string::npos);
    CHECK(winner.program().find("#define STEP 1") != std::string::npos);
    CHECK(winner.launches().at(0).global == std::vector<std::size_t>{1024});
    CHECK(winner.launches().at(0).local == std::vector<std::size_t>{64});
  }

  CHECK(database.find(Query().device("cpu").set("length", "5,1000")).winners().size() == 1);
  CHECK(database.find(Query().set("length", "5")).winners().empty());
  CHECK(database.find(Query().device("gpu")).winners().empty());
  const Report edited = database.find(Query().problem(adding("2")));
  CHECK(edited.winners().empty());
  CHECK(edited.stale() == 1);
}

TEST_CASE_FIXTURE(Fixture, "a winner for energy has its meter's figures, and only it answers") {
  const Winner unmetered = sweep(SweepOptions().set("GROUP", "16").meter("none")).winners().at(0);
  CHECK(unmetered.objective() == "time");
  CHECK_FALSE(unmetered.energy_mj());
  CHECK(database.find(Query().objective("energy")).winners().empty());

  sweep(SweepOptions()
            .set("GROUP", "16")
            .objective("energy")
            .meter_command("while echo '20 W'; do sleep 0.004; done"));
  const Winner winner = database.find(Query().objective("energy")).winners().at(0);
  CHECK(winner.objective() == "energy");
  CHECK(winner.meter() == "command");
  CHECK(winner.power_w().value() == doctest::Approx(20));
  CHECK(winner.idle_power_w().value() == doctest::Approx(20));
  CHECK(winner.front().at(0).energy_mj == doctest::Approx(winner.energy_mj().value()));

  CHECK_REFUSED(Query().objective("joules"), "time, energy or edp");
  CHECK_REFUSED(SweepOptions().meter("plug"), "nvml");
}

TEST_CASE_FIXTURE(Fixture, "a header is exported for exactly the problem given") {
  REQUIRE(sweep(SweepOptions().set("GROUP", "16")).failures().empty());
  const Query query = Query().problem(adding());
  const std::filesystem::path file = folder / "add.h";
  CHECK_THROWS_AS(database.export_header(Query().problem(adding("2")), file), Error);
  CHECK_THROWS_AS(database.export_header(query, file, HeaderOptions().require("gpu")), Error);
  CHECK_REFUSED(database.export_header({}, file), "with a problem");
  CHECK_FALSE(std::filesystem::exists(file));

  CHECK(database.export_header(query, file, HeaderOptions().prefix("mine")).empty());
  CHECK(read_file(file).find("mine_") != std::string::npos);
  CHECK(read_file(file).find("#define STEP 1") != std::string::npos);
  database.export_header(query, file, HeaderOptions().parameters_only());
  CHECK(read_file(file).find("#define STEP 1") == std::string::npos);
}

TEST_CASE_FIXTURE(Fixture, "a flag or an exception from a callback ends a sweep") {
  std::atomic<bool> stop = false;
  CHECK(sweep(SweepOptions().stop_when(&stop).on_progress([&](const Progress&) {
          stop = true;
        })).interrupted());
  CHECK_THROWS_AS(
      sweep(SweepOptions().on_progress([](const Progress&) { throw std::out_of_range("mine"); })),
      std::out_of_range);
}

TEST_CASE_FIXTURE(Fixture, "a kernel that does not build is a failure in the report") {
  const Report report = sweep({}, adding("+"));
  CHECK(report.winners().empty());
  CHECK_FALSE(report.failures().empty());
}

TEST_CASE_FIXTURE(Fixture, "bad input is refused before the database is made") {
  const std::vector<float> six(6);
  CHECK_REFUSED(Problem::load("conv2e"), "conv2d");
  CHECK_REFUSED(Problem::parse("add", "{\n]", {}), "add.json:2");
  CHECK_REFUSED(Problem::parse("add", kAddProblem, {}), "add.cl is not among the sources");
  CHECK_REFUSED(find_devices("no such device"), "no device matches");
  CHECK_REFUSED(SweepOptions().trials(0), "positive");
  CHECK_REFUSED(SweepOptions().seconds(std::numeric_limits<double>::quiet_NaN()), "positive");
  CHECK_REFUSED(SweepOptions().input("input", six, {2, 4}), "8 elements");
  CHECK_REFUSED(SweepOptions().input("input", std::vector<int>()), "empty");
  CHECK_REFUSED(sweep(SweepOptions().input("inptu", six)), "\"input\"");
  CHECK_REFUSED(sweep(SweepOptions().set("GRUOP", "16")), "GROUP");
  CHECK_REFUSED(sweep(SweepOptions().strategy("psychic")), "psychic");
  CHECK_REFUSED(database.sweep(adding(), {}), "needs a device");
  CHECK(database.find().winners().empty());
  CHECK_FALSE(std::filesystem::exists(database.path()));

  write_file(database.path(), "These are notes, not results.");
  CHECK_THROWS_AS((void)database.find(), Error);
}

TEST_CASE_FIXTURE(Fixture, "a copy keeps its state when the original changes") {
  SweepOptions original;
  original.strategy("first");
  const SweepOptions copy = original;
  original.strategy("second");
  CHECK_REFUSED(sweep(copy), "first");
}

}  // namespace cltune

#include "results/t4.hpp"

#include "tests/helpers/errors.hpp"
#include "tuner/support/json.hpp"
#include "tuner/support/text.hpp"

namespace cltune {
namespace {

/// A file whose second result, on line 3, has the changes of a JSON merge patch.
std::string t4_text(const std::string& changes, const std::string& rest = "") {
  const Json first = Json::parse(R"({"configuration": {"X": 1}, "invalidity": "correct",
    "correctness": 1, "times": {}, "measurements": [{"name": "time", "value": 2}]})");
  Json second = first;
  second.merge_patch(Json::parse(changes));
  return "{\"results\": [\n" + first.dump() + ",\n" + second.dump() + "]" + rest + "}";
}

Trial second_trial(const std::string& changes, const std::string& rest = "") {
  return read_t4(t4_text(changes, rest), "f.json").record.trials.at(1);
}

}  // namespace

TEST_CASE("a T4 time is in its own unit, else the file's, and else the mean of the runs") {
  const std::string seconds = R"(, "metadata": {"timeunit": "seconds"})";
  CHECK(second_trial("{}", seconds).outcome.time_ms() == 2000);
  CHECK(second_trial(R"({"measurements": [{"name": "time", "value": 500, "unit": "us"}]})", seconds)
            .outcome.time_ms() == 0.5);
  const Trial from_runs = second_trial(
      R"({"measurements": null, "times": {"runtimes": [1, 2], "compilation": 3}})", seconds);
  CHECK(from_runs.outcome.time_ms() == 1500);
  CHECK(from_runs.outcome.find("build", "time_s") == doctest::Approx(3));
}

TEST_CASE("T4 dates become UTC, and a correctness of 0 is a wrong result") {
  CHECK(second_trial(R"({"timestamp": "2024-01-01 01:30:05.502007+02:00"})").created_at ==
        "2023-12-31T23:30:05.502Z");
  CHECK(second_trial(R"({"correctness": 0})").outcome.status == Status::wrong);
  CHECK(second_trial(R"({"invalidity": "timeout"})").outcome.status == Status::timed_out);
}

TEST_CASE("another tuner's energy and power are read in our units") {
  const Outcome outcome = second_trial(R"({"measurements": [{"name": "time", "value": 1},
    {"name": "Energy", "value": 0.5, "unit": "J"}, {"name": "power", "value": 2000, "unit": "mW"}]})")
                              .outcome;
  CHECK(outcome.find("energy", "energy_mj") == 500);
  CHECK(outcome.find("energy", "power_w") == 2);
}

TEST_CASE("what is left out of a T4 file is named") {
  for (const auto& [changes, words] : std::map<std::string, std::string>{
           {R"({"invalidity": "constraints"})", "1 result that broke a constraint"},
           {R"({"measurements": [{"name": "time", "value": 0}]})", "1 result that had no time"},
           {R"({"measurements": null})", "1 result that had no time"},
           {R"({"timestamp": "now"})", "timestamp"},
           {R"({"objectives": ["energy"]})", "the objective \"energy\""},
           {R"({"measurements": [{"name": "power", "value": [1]}]})", "\"power\""},
           {R"({"colour": 1})", "results[].colour"}}) {
    testing::check_contains(join(read_t4(t4_text(changes), "f.json").notes), words);
  }
}

TEST_CASE("a bad T4 file is refused with the place and the cause") {
  for (const auto& refusal : std::map<std::string, std::string>{
           {t4_text(R"({"invalidity": "corect"})"), "f.json:3: results[1]: unknown invalidity"},
           {t4_text(R"({"configuration": null})"), "\"configuration\" is missing"},
           {t4_text(R"({"configuration": {"X": {}}})"), "configuration.X must be"},
           {t4_text(R"({"measurements": [{"name": "time", "value": "2,5"}]})"), "is \"2,5\""},
           {t4_text("{}", R"(, "metadata": {"timeunit": "ticks"})"), "unknown time unit"},
           {t4_text("{}", R"(, "schema_version": "2.0.0")"), "schema_version"},
           {t4_text("{}", R"(, "results": [])"), "is repeated"},
           {t4_text("{}").substr(0, 40), "f.json:2: this is not JSON"},
           {R"({"results": []})", "holds no trial"},
           {std::string(1000, '['), "nested deeper"}}) {
    testing::check_contains(testing::error_of([&] { (void)read_t4(refusal.first, "f.json"); }),
                            refusal.second);
  }
}

}  // namespace cltune

#include "results/store.hpp"

#include "results/rows.hpp"
#include "tests/helpers/errors.hpp"
#include "tests/helpers/problems.hpp"
#include "tuner/support/files.hpp"

namespace cltune {
namespace {

Trial trial_taking(const std::string& plan, double time_ms) {
  return {.config = {{"GROUP", 8}},
          .plan_key = plan,
          .outcome = {.observations = {{"run", "time_ms", time_ms}}}};
}

}  // namespace

TEST_CASE("what is stored comes back whole in another connection, awkward text included") {
  const TemporaryFolder folder;
  const std::string awkward = "'); DROP TABLE trials; -- \"é\\";
  Target target = testing::described_gpu();
  target.name = awkward;
  const Problem problem = testing::doubling_problem("{}", "// caf\xE9\n");
  {
    Store store(folder / "new folder/r.db", Store::Access::write);
    const Study study = store.open_study("key", testing::space_of(problem, {}, target));
    store.add_trial(study, {.config = {{"TEXT", awkward}, {"RATE", 0.5}, {"ON", true}},
                            .outcome = {Status::build_failed, awkward, {{"build", "time_s", 2}}}});
    store.set_fact(target, "local_bytes", 123);
  }
  const Store store(folder / "new folder/r.db", Store::Access::read);
  const Study study = store.studies().at(0);
  CHECK(study.target.key() == target.key());
  CHECK(store.problem_of(study).sources == problem.sources);
  CHECK(store.fact(target, "local_bytes") == 123);
  const Trial trial = store.trials(study).at(0);
  CHECK(describe(trial.config) == "TEXT=" + awkward + " RATE=0.5 ON=true");
  CHECK(trial.outcome.message == awkward);
  CHECK(trial.outcome.find("build", "time_s") == 2);
  CHECK_FALSE(store.best(study));
}

TEST_CASE("the best is the confirmed winner until that is found wrong, else the fastest trial") {
  const TemporaryFolder folder;
  const Problem problem = testing::doubling_problem();
  Store store(folder / "r.db", Store::Access::write);
  const Study study = store.open_study("key", testing::space_of(problem));
  store.add_trial(study, trial_taking("lucky", 1));
  Trial steady = trial_taking("steady", 2);
  steady.id = store.add_trial(study, steady);
  CHECK(store.best(study)->winner->plan_key == "lucky");
  CHECK_FALSE(store.best(study)->time_low_ms);

  store.add_result({.study = study, .winner = steady, .time_ms = 1.9}, true);
  CHECK(store.best(study)->time_ms == 1.9);

  store.add_trial(study, {.plan_key = "steady", .outcome = {Status::wrong}});
  CHECK(store.best(study)->winner->plan_key == "lucky");
  CHECK(store.trials(study).size() == 2);
}

TEST_CASE("a config is read the same with or without the JSON library") {
  for (const std::string text :
       {R"({"A":-1,"B":"x","C":true})", R"({"A":"x,y:1"})", R"({"A":"1,\"B\":2"})",
        R"({"A":1.0,"B":1e+20})", R"({"A:":1})", R"({"é":"}"})", "{}"}) {
    CHECK(to_text(json_of(parse_named_values(text))) == text);
  }
  CHECK_THROWS((void)parse_named_values(R"({"A":1,})"));
}

TEST_CASE("reading a missing store creates nothing") {
  const TemporaryFolder folder;
  CHECK(Store(folder / "r.db", Store::Access::read).studies().empty());
  CHECK(std::filesystem::is_empty(folder.path()));
}

}  // namespace cltune

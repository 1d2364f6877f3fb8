#include <doctest/doctest.h>

#include "results/network_result.hpp"
#include "results/schema.hpp"
#include "results/store.hpp"
#include "tuner/support/files.hpp"

namespace cltune {
namespace {

EnergySummary energy_at(double power_w) {
  const EnergyPoint point{.power_w = power_w, .run_ms = 2};
  return {.meter = "NVML", .idle_w = 5, .winner = point, .points = {point}};
}

/// A study in which the plan "fast" has won for time, and "frugal" for energy.
struct TwoWinners {
  TemporaryFolder folder;
  Store store{folder / "r.db", Store::Access::write};
  Study study;

  TwoWinners() {
    std::vector<Store> seed;
    seed.emplace_back("seed", StudyRecord{.study = {.key = "key", .problem = "p"}});
    store.merge(seed);
    study = store.studies().at(0);
    crown("fast", Objective::time, 300);
    crown("frugal", Objective::energy, 100);
  }

  void crown(const std::string& plan, Objective objective, double power_w) {
    Trial trial{.plan_key = plan, .outcome = {Status::ok, "", {{"run", "time_ms", 1}}}};
    trial.id = store.add_trial(study, trial);
    store.add_result({.study = study,
                      .contest_key = name_of(objective),
                      .winner = trial,
                      .time_ms = 1,
                      .objective = objective,
                      .energy = energy_at(power_w)},
                     true);
  }
};

std::string winning_plan(const Store& store, Objective objective) {
  const std::optional<Result> result = store.best(store.studies().at(0), objective);
  return result ? result->winner.value().plan_key : "";
}

}  // namespace

TEST_CASE_FIXTURE(TwoWinners, "each objective has a winner of its own, or none") {
  CHECK(winning_plan(store, Objective::time) == "fast");
  CHECK(winning_plan(store, Objective::energy) == "frugal");
  CHECK(winning_plan(store, Objective::edp) == "");
  crown("frugal", Objective::energy, 90);
  const Result latest = store.result_of_contest(study, "energy").value();
  CHECK(latest.objective == Objective::energy);
  CHECK(latest.energy.value().winner.energy_mj() == 180);
  CHECK(store.confirmed_winner(study).value().energy.value().winner.power_w == 300);
}

TEST_CASE_FIXTURE(TwoWinners, "a failure unseats its config for every objective, and no other") {
  crown("frugal", Objective::edp, 100);
  store.add_trial(study, {.plan_key = "frugal", .outcome = {Status::wrong}});
  CHECK_FALSE(store.confirmed_winner(study, Objective::energy));
  CHECK_FALSE(store.confirmed_winner(study, Objective::edp));
  CHECK(store.confirmed_winner(study));
}

TEST_CASE_FIXTURE(TwoWinners, "an import keeps each objective's winner, and networks' energy") {
  store.add_network({.name = "n", .key = "n", .energy = energy_at(50)});
  std::vector<Store> sources;
  sources.emplace_back(store.path(), Store::Access::read);
  Store other(folder / "other.db", Store::Access::write);
  CHECK(other.merge(sources).at(0).results.added == 2);
  CHECK(other.merge(sources).at(0).results.added == 0);
  CHECK(winning_plan(other, Objective::time) == "fast");
  CHECK(winning_plan(other, Objective::energy) == "frugal");
  CHECK(other.networks().at(0).energy.value().winner.power_w == 50);
}

TEST_CASE_FIXTURE(TwoWinners, "the winners of a database from before objectives are for time") {
  const auto path = folder / "old.db";
  {
    Database old(path, Database::Access::write);
    migrate(old, Database::Access::write, schema_migrations().first(3));
    old.execute("ATTACH ? AS new", {store.path().string()});
    old.execute_script(R"sql(
      INSERT INTO targets SELECT * FROM new.targets;
      INSERT INTO problems SELECT * FROM new.problems;
      INSERT INTO studies SELECT * FROM new.studies;
      INSERT INTO trials SELECT * FROM new.trials;
      INSERT INTO results (id, study_id, contest_key, trial_id, time_ms, source, baseline_source,
                           counts, command, won)
        SELECT id, study_id, '', trial_id, time_ms, source, source, counts, '', 1 FROM new.results
        WHERE objective = 'time';
      INSERT INTO winners SELECT * FROM new.winners WHERE objective = 'time')sql");
  }
  for (const auto access : {Store::Access::read, Store::Access::write}) {
    const Store migrated(path, access);
    const Result winner = migrated.confirmed_winner(migrated.studies().at(0)).value();
    CHECK(winner.objective == Objective::time);
    CHECK_FALSE(winner.energy);
    CHECK(winning_plan(migrated, Objective::energy) == "");
  }
}

}  // namespace cltune

#include "results/schema.hpp"
#include "results/store.hpp"
#include "tests/helpers/errors.hpp"
#include "tests/helpers/problems.hpp"
#include "tuner/support/files.hpp"

namespace cltune {
namespace {

Trial dated_trial(std::int64_t id, const std::string& plan, const std::string& year,
                  Status status = Status::ok) {
  return {.id = id,
          .plan_key = plan,
          .outcome = {status, "", {{"run", "time_ms", static_cast<double>(id)}}},
          .created_at = year + "-01-01T00:00:00.000Z"};
}

/// Its first trial is its winner, if that worked.
std::vector<Store> machine_with(const std::vector<Trial>& trials) {
  StudyRecord record{.study = {.key = "key", .problem = "p", .opened_at = trials[0].created_at},
                     .trials = trials};
  if (trials[0].outcome.status == Status::ok) {
    record.result = {.contest_key = "ids",
                     .winner = trials[0],
                     .time_ms = 1,
                     .created_at = trials[0].created_at};
  }
  std::vector<Store> stores;
  stores.emplace_back("machine", record);
  return stores;
}

}  // namespace

TEST_CASE("a later failure on any machine unseats a winner, in either order of imports") {
  const auto early = machine_with({dated_trial(1, "a", "2001"), dated_trial(2, "b", "2001")});
  const auto late = machine_with({dated_trial(1, "a", "2002", Status::crashed)});
  for (const bool is_reversed : {false, true}) {
    const TemporaryFolder folder;
    Store store(folder / "r.db", Store::Access::write);
    store.merge(is_reversed ? late : early);
    store.merge(is_reversed ? early : late);
    const Study study = store.studies().at(0);
    CHECK_FALSE(store.confirmed_winner(study));
    CHECK_FALSE(store.result_of_contest(study, "ids"));
    const Result best = store.best(study).value();
    CHECK(best.winner->plan_key == "b");
    CHECK(best.counts.tried == 2);
    CHECK(best.counts.of(Status::crashed) == 1);
  }
}

TEST_CASE("what is made here replaces what came from a clock that ran ahead") {
  const TemporaryFolder folder;
  Store store(folder / "r.db", Store::Access::write);
  const auto ahead = machine_with({dated_trial(5, "a", "2999")});
  store.merge(ahead);
  const Study study = store.studies().at(0);
  Trial again = dated_trial(7, "a", "2000");
  again.id = store.add_trial(study, again);
  store.add_result({.study = study, .winner = again, .time_ms = 7}, true);
  store.merge(ahead);
  store.merge(machine_with({dated_trial(9, "b", "2001")}));
  CHECK(store.trials(study).back().outcome.time_ms() == 7);
  CHECK(store.best(study)->time_ms == 7);
}

TEST_CASE("a version 1 database is read, imported and migrated to the same contents") {
  const TemporaryFolder folder;
  {
    Database old(folder / "old.db", Database::Access::write);
    migrate(old, Database::Access::write, schema_migrations().first(1));
    // The clock went back between the two trials of plan a, and stood still for those of b.
    old.execute_script(R"sql(
      INSERT INTO targets VALUES (1, 't', 'card', '{"name": "card"}');
      INSERT INTO target_facts VALUES (1, 'bandwidth', 3);
      INSERT INTO problems VALUES (1, 'p', 'p', '{}');
      INSERT INTO studies VALUES (1, 's', 1, '', 1, '{}', 'fp32', 'fp32', 1, 1, '2005-01-01');
      INSERT INTO trials VALUES
        (1, 1, 1, '{}', 'a', 'ok', '', 1, '2003-01-01T00:00:00.999Z'),
        (2, 1, 1, '{}', 'a', 'wrong', '', NULL, '2002-01-01T00:00:00.000Z'),
        (3, 1, 1, '{}', 'b', 'crashed', '', NULL, '2004-01-01T00:00:00.000Z'),
        (4, 1, 1, '{}', 'b', 'ok', '', 2, '2004-01-01T00:00:00.000Z');
      INSERT INTO results (id, study_id, contest_key, trial_id, time_ms, source, baseline_source,
        counts, command) VALUES (1, 1, '', 4, 2.5, 'measured', 'measured', '{}', '');
      INSERT INTO winners (study_id, result_id) VALUES (1, 1))sql");
  }
  const auto check_contents = [](const Store& store) {
    const Study study = store.studies().at(0);
    const std::vector<Trial> trials = store.trials(study);
    REQUIRE(trials.size() == 2);
    CHECK(trials[0].outcome.status == Status::wrong);
    CHECK(trials[0].created_at == "2003-01-01T00:00:01.000Z");
    CHECK(trials[1].outcome.status == Status::ok);
    CHECK(store.best(study)->time_ms == 2.5);
    CHECK(study.verified_by == Verification::reference);
  };
  const std::string before = read_file(folder / "old.db");
  check_contents(Store(folder / "old.db", Store::Access::read));
  std::vector<Store> sources;
  sources.emplace_back(folder / "old.db", Store::Access::inspect);
  Store merged(folder / "new.db", Store::Access::write);
  CHECK(merged.merge(sources).at(0).trials.added == 4);
  check_contents(merged);
  CHECK(read_file(folder / "old.db") == before);

  Store migrated(folder / "old.db", Store::Access::write);
  check_contents(migrated);
  CHECK(migrated.merge(sources).at(0).trials.added == 0);
}

TEST_CASE("deleting a trial by hand brings back the one that it replaced") {
  const TemporaryFolder folder;
  Store store(folder / "r.db", Store::Access::write);
  store.merge(
      machine_with({dated_trial(1, "a", "2002", Status::wrong), dated_trial(2, "a", "2001")}));
  const Study study = store.studies().at(0);
  CHECK_FALSE(store.best(study));
  Database(folder / "r.db", Database::Access::write)
      .execute_script("PRAGMA foreign_keys = OFF; DELETE FROM trials WHERE status = 'wrong'");
  const Counts counts = store.best(study).value().counts;
  CHECK(counts.of(Status::ok) == 1);
  CHECK(counts.tried == 1);
}

}  // namespace cltune

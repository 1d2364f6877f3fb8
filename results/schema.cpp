#include "results/schema.hpp"

#include <array>

#include "tuner/support/error.hpp"

namespace cltune {
namespace {

/// "CLTU", which marks the file as ours.
constexpr std::int64_t kApplicationId = 0x434C5455;

constexpr auto kMigrations = std::to_array<std::string_view>({R"sql(
CREATE TABLE targets (
  id INTEGER PRIMARY KEY,
  key TEXT NOT NULL UNIQUE,
  name TEXT NOT NULL,
  description TEXT NOT NULL
);
CREATE TABLE target_facts (
  target_id INTEGER NOT NULL REFERENCES targets,
  name TEXT NOT NULL,
  value REAL NOT NULL,
  PRIMARY KEY (target_id, name)
);
CREATE TABLE problems (
  id INTEGER PRIMARY KEY,
  key TEXT NOT NULL UNIQUE,
  name TEXT NOT NULL,
  text TEXT NOT NULL
);
CREATE TABLE sources (
  problem_id INTEGER NOT NULL REFERENCES problems,
  name TEXT NOT NULL,
  text TEXT NOT NULL,
  PRIMARY KEY (problem_id, name)
);
CREATE TABLE studies (
  id INTEGER PRIMARY KEY,
  key TEXT NOT NULL UNIQUE,
  problem_id INTEGER NOT NULL REFERENCES problems,
  origin TEXT NOT NULL,
  target_id INTEGER NOT NULL REFERENCES targets,
  case_values TEXT NOT NULL,
  storage TEXT NOT NULL,
  arithmetic TEXT NOT NULL,
  flops REAL,
  bytes REAL NOT NULL,
  opened_at TEXT NOT NULL
);
CREATE TABLE trials (
  id INTEGER PRIMARY KEY,
  study_id INTEGER NOT NULL REFERENCES studies,
  problem_id INTEGER NOT NULL REFERENCES problems,
  config TEXT NOT NULL,
  plan_key TEXT NOT NULL,
  status TEXT NOT NULL,
  message TEXT NOT NULL,
  time_ms REAL,
  created_at TEXT NOT NULL DEFAULT (strftime('%Y-%m-%dT%H:%M:%fZ'))
);
CREATE INDEX trials_by_time ON trials (study_id, time_ms);
CREATE INDEX trials_by_plan ON trials (study_id, plan_key);
CREATE TABLE observations (
  trial_id INTEGER NOT NULL REFERENCES trials,
  stage TEXT NOT NULL,
  metric TEXT NOT NULL,
  value REAL NOT NULL,
  source TEXT NOT NULL
);
CREATE INDEX observations_by_trial ON observations (trial_id);
CREATE TABLE results (
  id INTEGER PRIMARY KEY,
  study_id INTEGER NOT NULL REFERENCES studies,
  contest_key TEXT NOT NULL,
  trial_id INTEGER NOT NULL REFERENCES trials,
  time_ms REAL NOT NULL,
  time_low_ms REAL,
  time_high_ms REAL,
  source TEXT NOT NULL,
  baseline_trial_id INTEGER REFERENCES trials,
  baseline_ms REAL,
  baseline_source TEXT NOT NULL,
  transfer_ms REAL,
  limit_ms REAL,
  counts TEXT NOT NULL,
  fpga TEXT,
  command TEXT NOT NULL,
  created_at TEXT NOT NULL DEFAULT (strftime('%Y-%m-%dT%H:%M:%fZ'))
);
CREATE INDEX results_by_contest ON results (study_id, contest_key);
CREATE TABLE winners (
  study_id INTEGER NOT NULL REFERENCES studies,
  objective TEXT NOT NULL DEFAULT 'time',
  result_id INTEGER NOT NULL REFERENCES results,
  PRIMARY KEY (study_id, objective)
);
)sql"});

std::size_t checked_version(const Database& database, std::size_t latest) {
  // One statement, so that another process cannot create the schema between the three reads.
  Rows row = database.query(
      "SELECT user_version, application_id, (SELECT count(*) FROM sqlite_master) "
      "FROM pragma_user_version, pragma_application_id");
  const bool is_blank = !row.next() || (row.integer(0) == 0 && row.integer(2) == 0);
  if (is_blank) return 0;
  if (row.integer(1) != kApplicationId) {
    throw InputError("{} is another program's database, and was left as it is",
                     database.path().string());
  }
  const auto version = static_cast<std::size_t>(row.integer(0));
  if (version > latest) {
    throw InputError(
        "the database {} has format {}, from a newer cltune; this one reads up to {}, and left it "
        "as it is",
        database.path().string(), version, latest);
  }
  return version;
}

}  // namespace

std::span<const std::string_view> schema_migrations() {
  return kMigrations;
}

void migrate(Database& database, Database::Access access,
             std::span<const std::string_view> migrations) {
  const bool is_current = checked_version(database, migrations.size()) == migrations.size();
  if (access == Database::Access::read) {
    if (is_current) return;
    database.move_to_memory();
  }
  Transaction transaction(database);
  for (const std::string_view step :
       migrations.subspan(checked_version(database, migrations.size()))) {
    database.execute_script(std::string(step));
  }
  // Written even when nothing changed, so that a database that cannot be written fails now.
  database.execute_script(fmt::format("PRAGMA application_id = {}; PRAGMA user_version = {}",
                                      kApplicationId, migrations.size()));
  transaction.commit();
}

}  // namespace cltune

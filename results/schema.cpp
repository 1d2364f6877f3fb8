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
)sql",
                                                              R"sql(
ALTER TABLE problems ADD COLUMN data TEXT NOT NULL DEFAULT '{}';
ALTER TABLE studies ADD COLUMN verified_by TEXT NOT NULL DEFAULT 'reference';
ALTER TABLE studies ADD COLUMN imported_from TEXT NOT NULL DEFAULT '';
ALTER TABLE target_facts ADD COLUMN measured_at TEXT NOT NULL DEFAULT '';
ALTER TABLE results ADD COLUMN imported_from TEXT NOT NULL DEFAULT '';
ALTER TABLE results ADD COLUMN won INTEGER NOT NULL DEFAULT 0;
UPDATE results SET won = 1 WHERE id IN (SELECT result_id FROM winners);
CREATE INDEX results_by_date ON results (study_id, created_at);

-- Dates now order a plan's trials, as ids did, so they must rise by a millisecond at least.
ALTER TABLE trials ADD COLUMN replaced INTEGER NOT NULL DEFAULT 0;
CREATE TEMP TABLE repeats (id INTEGER PRIMARY KEY, ms, replaced);
INSERT INTO repeats
  SELECT id, place + max(ms - place) OVER (PARTITION BY study_id, plan_key ORDER BY id), id < last
  FROM (SELECT id, study_id, plan_key, last,
          round((julianday(created_at) - 2440587.5) * 86400000) AS ms,
          row_number() OVER (PARTITION BY study_id, plan_key ORDER BY id) AS place
        FROM (SELECT study_id, plan_key, max(id) AS last FROM trials
              GROUP BY study_id, plan_key HAVING count(*) > 1)
        JOIN trials USING (study_id, plan_key));
UPDATE trials SET (created_at, replaced) = (
    SELECT strftime('%Y-%m-%dT%H:%M:%fZ', ms / 1000, 'unixepoch'), replaced FROM repeats
    WHERE repeats.id = trials.id)
  WHERE id IN (SELECT id FROM repeats);
DROP TABLE repeats;
DROP INDEX trials_by_time;
CREATE INDEX trials_by_time ON trials (study_id, time_ms, created_at)
  WHERE NOT replaced AND time_ms IS NOT NULL;

CREATE TABLE tallies (
  study_id INTEGER NOT NULL,
  status TEXT NOT NULL,
  trials INTEGER NOT NULL,
  PRIMARY KEY (study_id, status)
) WITHOUT ROWID;
INSERT INTO tallies
  SELECT study_id, status, count(*) FROM trials WHERE NOT replaced GROUP BY study_id, status;
CREATE TRIGGER trial_added AFTER INSERT ON trials WHEN NOT new.replaced BEGIN
  INSERT INTO tallies VALUES (new.study_id, new.status, 1)
    ON CONFLICT (study_id, status) DO UPDATE SET trials = trials + 1;
END;
CREATE TRIGGER trial_repeated AFTER INSERT ON trials WHEN EXISTS (
  SELECT 1 FROM trials WHERE study_id = new.study_id AND plan_key = new.plan_key AND id != new.id)
BEGIN
  UPDATE trials SET replaced = 1 WHERE id = (
    SELECT id FROM trials WHERE study_id = new.study_id AND plan_key = new.plan_key AND NOT replaced
    ORDER BY created_at DESC, status, time_ms, config LIMIT 1 OFFSET 1);
END;
CREATE TRIGGER trial_changed AFTER UPDATE OF replaced, status ON trials BEGIN
  INSERT INTO tallies
    VALUES (old.study_id, old.status, old.replaced - 1), (new.study_id, new.status, 1 - new.replaced)
    ON CONFLICT (study_id, status) DO UPDATE SET trials = trials + excluded.trials;
END;
CREATE TRIGGER trial_removed AFTER DELETE ON trials WHEN NOT old.replaced BEGIN
  UPDATE tallies SET trials = trials - 1 WHERE study_id = old.study_id AND status = old.status;
  UPDATE trials SET replaced = 0 WHERE id = (
    SELECT id FROM trials WHERE study_id = old.study_id AND plan_key = old.plan_key
    ORDER BY created_at DESC, status, time_ms, config LIMIT 1);
END;
)sql",
                                                              R"sql(
CREATE TABLE networks (
  id INTEGER PRIMARY KEY,
  key TEXT NOT NULL,
  name TEXT NOT NULL,
  target_id INTEGER NOT NULL REFERENCES targets,
  precision TEXT NOT NULL,
  batch INTEGER NOT NULL,
  input TEXT NOT NULL,
  latency_ms REAL NOT NULL,
  untuned_latency_ms REAL NOT NULL,
  layers TEXT NOT NULL,
  progress TEXT NOT NULL,
  command TEXT NOT NULL,
  created_at TEXT NOT NULL,
  imported_from TEXT NOT NULL DEFAULT '',
  UNIQUE (key, target_id, created_at, latency_ms)
);
)sql",
                                                              R"sql(
ALTER TABLE results ADD COLUMN objective TEXT NOT NULL DEFAULT 'time';
ALTER TABLE results ADD COLUMN energy TEXT;
ALTER TABLE networks ADD COLUMN energy TEXT;
)sql",
                                                              R"sql(
CREATE TABLE splits (
  id INTEGER PRIMARY KEY,
  key TEXT NOT NULL,
  problem TEXT NOT NULL,
  objective TEXT NOT NULL,
  record TEXT NOT NULL,
  created_at TEXT NOT NULL,
  imported_from TEXT NOT NULL DEFAULT '',
  UNIQUE (key, created_at, record)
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

/// Finds damage before anything is written. A reader, who must be quick, reads all of a small file
/// only, and else fails at the first damaged page that it needs.
void check_file(const Database& database, Database::Access access) {
  constexpr std::uintmax_t kSmallBytes = 2 << 20;
  const Snapshot snapshot(database);
  std::error_code failure;
  const std::uintmax_t bytes = std::filesystem::file_size(database.path(), failure);
  if (failure) return;
  // SQLite pads a last page that was cut short with zeros.
  if (bytes % database.integer("PRAGMA page_size").value() != 0) database.fail_as_damaged();
  if (access != Database::Access::read || bytes <= kSmallBytes) database.check_pages();
}

}  // namespace

std::span<const std::string_view> schema_migrations() {
  return kMigrations;
}

void migrate(Database& database, Database::Access access,
             std::span<const std::string_view> migrations) {
  const bool is_current = checked_version(database, migrations.size()) == migrations.size();
  check_file(database, access);
  if (access != Database::Access::write) {
    if (is_current) return;
    database.move_to_copy();
  }
  Transaction transaction(database);
  for (const std::string_view step :
       migrations.subspan(checked_version(database, migrations.size()))) {
    database.execute_script(std::string(step));
  }
  // Tried even when nothing changed, so that a database that cannot be written fails now.
  database.execute_script(fmt::format("PRAGMA application_id = {}; PRAGMA user_version = {}",
                                      kApplicationId, migrations.size()));
  if (!is_current) transaction.commit();
}

}  // namespace cltune

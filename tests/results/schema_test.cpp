#include "results/schema.hpp"

#include "results/store.hpp"
#include "tests/helpers/errors.hpp"
#include "tuner/support/files.hpp"

namespace cltune {
namespace {

constexpr auto kWrite = Database::Access::write;

std::vector<std::string_view> migrations_and(std::string_view next) {
  std::vector<std::string_view> all(schema_migrations().begin(), schema_migrations().end());
  all.push_back(next);
  return all;
}

}  // namespace

TEST_CASE("a migration keeps the data, and a reader or a failure leaves the file alone") {
  const TemporaryFolder folder;
  const auto path = folder / "r.db";
  Store(path, kWrite).set_fact({.name = "old"}, "answer", 42);
  const std::string before = read_file(path);
  const auto adds_column = migrations_and("ALTER TABLE target_facts ADD COLUMN unit DEFAULT 7");
  const std::string sum = "SELECT value + unit FROM target_facts";

  Database reader(path, Database::Access::read);
  migrate(reader, Database::Access::read, adds_column);
  CHECK(reader.integer(sum) == 49);
  Database writer(path, kWrite);
  CHECK_THROWS_AS(migrate(writer, kWrite, migrations_and("DELETE FROM target_facts; nonsense")),
                  Error);
  CHECK(read_file(path) == before);

  migrate(writer, kWrite, adds_column);
  CHECK(Database(path, kWrite).integer(sum) == 49);
}

TEST_CASE("a file that is not ours to change is refused and left as it was") {
  const TemporaryFolder folder;
  write_file(folder / "text.db", std::string(2000, 'x'));
  Database(folder / "other.db", kWrite).execute_script("CREATE TABLE theirs (x)");
  Database newer(folder / "newer.db", kWrite);
  migrate(newer, kWrite, migrations_and("CREATE TABLE future (x)"));
  for (const auto& refusal :
       std::map<std::string, std::string>{{"text.db", "not a cltune database"},
                                          {"other.db", "another program's"},
                                          {"newer.db", "newer cltune"}}) {
    const auto path = folder / refusal.first;
    const std::string before = read_file(path);
    testing::check_contains(testing::error_of([&] { const Store store(path, kWrite); }),
                            refusal.second);
    CHECK(read_file(path) == before);
  }
}

}  // namespace cltune

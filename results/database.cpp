#include "results/database.hpp"

#include <sqlite3.h>

#include <system_error>

#include "tuner/support/error.hpp"

namespace cltune {
namespace {

constexpr int kBusyMilliseconds = 120'000;

int bind_value(sqlite3_stmt* statement, int index, const SqlValue& value) {
  if (const auto* integer = std::get_if<std::int64_t>(&value)) {
    return sqlite3_bind_int64(statement, index, *integer);
  }
  if (const auto* real = std::get_if<double>(&value)) {
    return sqlite3_bind_double(statement, index, *real);
  }
  if (const auto* text = std::get_if<std::string>(&value)) {
    // NOLINTNEXTLINE(performance-no-int-to-ptr): SQLite's own constant.
    return sqlite3_bind_text64(statement, index, text->data(), text->size(), SQLITE_TRANSIENT,
                               SQLITE_UTF8);
  }
  return sqlite3_bind_null(statement, index);
}

}  // namespace

Rows::Rows(const Database& database, sqlite3_stmt* statement)
    : database_(database), statement_(statement, sqlite3_finalize) {}

bool Rows::next() {
  const int code = sqlite3_step(statement_.get());
  if (code != SQLITE_ROW && code != SQLITE_DONE) database_.fail();
  return code == SQLITE_ROW;
}

bool Rows::is_null(int column) const {
  return sqlite3_column_type(statement_.get(), column) == SQLITE_NULL;
}

std::int64_t Rows::integer(int column) const {
  return sqlite3_column_int64(statement_.get(), column);
}

double Rows::real(int column) const {
  return sqlite3_column_double(statement_.get(), column);
}

std::optional<double> Rows::optional_real(int column) const {
  return is_null(column) ? std::nullopt : std::optional(real(column));
}

std::string Rows::text(int column) const {
  const auto* bytes = static_cast<const char*>(sqlite3_column_blob(statement_.get(), column));
  if (bytes == nullptr) return {};
  return {bytes, static_cast<std::size_t>(sqlite3_column_bytes(statement_.get(), column))};
}

Database::Database(const std::filesystem::path& path, Access access)
    : path_(path), connection_(nullptr, sqlite3_close) {
  // A reader also asks to write, since only then can it roll back what a killed writer left.
  // SQLite settles for reading where the file is protected.
  const int flags = SQLITE_OPEN_READWRITE | (access == Access::write ? SQLITE_OPEN_CREATE : 0);
  // Absolute, so that a name such as "file:x" is a file and no URI.
  const std::string name = path.empty() ? ":memory:" : std::filesystem::absolute(path).string();
  sqlite3* connection = nullptr;
  const int code = sqlite3_open_v2(name.c_str(), &connection, flags, nullptr);
  connection_.reset(connection);
  if (code != SQLITE_OK) fail();
  sqlite3_busy_timeout(connection, kBusyMilliseconds);
  execute_script("PRAGMA foreign_keys = ON");
}

Rows Database::query(std::string_view sql, const std::vector<SqlValue>& values) const {
  sqlite3_stmt* statement = nullptr;
  if (sqlite3_prepare_v2(connection_.get(), sql.data(), static_cast<int>(sql.size()), &statement,
                         nullptr) != SQLITE_OK) {
    fail();
  }
  Rows rows(*this, statement);
  int index = 0;
  for (const SqlValue& value : values) {
    if (bind_value(statement, ++index, value) != SQLITE_OK) fail();
  }
  return rows;
}

std::int64_t Database::execute(std::string_view sql, const std::vector<SqlValue>& values) {
  for (Rows rows = query(sql, values); rows.next();) {
  }
  return sqlite3_last_insert_rowid(connection_.get());
}

void Database::execute_script(const std::string& sql) {
  if (sqlite3_exec(connection_.get(), sql.c_str(), nullptr, nullptr, nullptr) != SQLITE_OK) fail();
}

std::optional<std::int64_t> Database::integer(std::string_view sql,
                                              const std::vector<SqlValue>& values) const {
  Rows rows = query(sql, values);
  if (!rows.next() || rows.is_null(0)) return std::nullopt;
  return rows.integer(0);
}

void Database::move_to_memory() {
  Database copy({}, Access::write);
  sqlite3_backup* backup =
      sqlite3_backup_init(copy.connection_.get(), "main", connection_.get(), "main");
  if (backup != nullptr) sqlite3_backup_step(backup, -1);
  if (backup == nullptr || sqlite3_backup_finish(backup) != SQLITE_OK) fail();
  connection_ = std::move(copy.connection_);
}

void Database::fail() const {
  const std::string name = path_.string();
  const int system_code = sqlite3_system_errno(connection_.get());
  const std::string system_cause =
      system_code != 0 ? std::generic_category().message(system_code) : "";
  constexpr std::string_view kElsewhere = "choose another with --db or CLTUNE_DB";
  switch (sqlite3_errcode(connection_.get())) {
    case SQLITE_CANTOPEN:
      throw InputError("cannot open the database {}: {}; {}", name, system_cause, kElsewhere);
    case SQLITE_READONLY:
    case SQLITE_PERM:
      throw InputError("cannot write to the database {}: it or its folder is read-only; {}", name,
                       kElsewhere);
    case SQLITE_NOTADB:
      throw InputError("{} is not a cltune database, and was left as it is; {}", name, kElsewhere);
    case SQLITE_CORRUPT:
      throw InputError("the database {} is damaged, and was left as it is; {}", name, kElsewhere);
    case SQLITE_FULL:
      throw Error("cannot write to the database {}: the disk is full; finished trials are kept",
                  name);
    default:
      throw Error("cannot use the database {}: {}{}{}", name, sqlite3_errmsg(connection_.get()),
                  system_cause.empty() ? "" : ": ", system_cause);
  }
}

Transaction::Transaction(Database& database) : database_(&database) {
  database.execute_script("BEGIN IMMEDIATE");
}

Transaction::~Transaction() {
  try {
    if (database_ != nullptr) database_->execute_script("ROLLBACK");
  } catch (const Error&) {
    // After some failures SQLite has already rolled back.
  }
}

void Transaction::commit() {
  database_->execute_script("COMMIT");
  database_ = nullptr;
}

}  // namespace cltune

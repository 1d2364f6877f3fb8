#include "results/database.hpp"

#include <sqlite3.h>

#include <system_error>

#include "tuner/support/error.hpp"
#include "tuner/support/files.hpp"

namespace cltune {
namespace {

constexpr int kBusyMilliseconds = 120'000;

int bind_value(sqlite3_stmt* statement, int index, const SqlValue& value, bool outlives_query) {
  if (const auto* integer = std::get_if<std::int64_t>(&value)) {
    return sqlite3_bind_int64(statement, index, *integer);
  }
  if (const auto* real = std::get_if<double>(&value)) {
    return sqlite3_bind_double(statement, index, *real);
  }
  if (const auto* text = std::get_if<std::string>(&value)) {
    // NOLINTNEXTLINE(performance-no-int-to-ptr): SQLite's own constant.
    return sqlite3_bind_text64(statement, index, text->data(), text->size(),
                               outlives_query ? SQLITE_STATIC : SQLITE_TRANSIENT, SQLITE_UTF8);
  }
  return sqlite3_bind_null(statement, index);
}

}  // namespace

void StatementCloser::operator()(sqlite3_stmt* statement) const {
  sqlite3_finalize(statement);
}

Rows::Rows(const Database& database, PreparedStatement& shelf)
    : database_(database), shelf_(shelf), statement_(std::move(shelf)) {}

Rows::~Rows() {
  if (!statement_) return;
  sqlite3_reset(statement_.get());
  shelf_ = std::move(statement_);
}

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

SqlValue Rows::value(int column) const {
  switch (sqlite3_column_type(statement_.get(), column)) {
    case SQLITE_NULL:
      return {};
    case SQLITE_INTEGER:
      return integer(column);
    case SQLITE_FLOAT:
      return real(column);
    default:
      return text(column);
  }
}

std::vector<SqlValue> Rows::values(int first) const {
  const int count = sqlite3_column_count(statement_.get());
  std::vector<SqlValue> row;
  row.reserve(count);
  for (int column = first; column < count; ++column) row.push_back(value(column));
  return row;
}

Database::Database(const std::filesystem::path& path, Access access)
    : path_(path), connection_(nullptr, sqlite3_close) {
  // SQLite settles for reading where the file is protected.
  connect(path, access == Access::inspect ? SQLITE_OPEN_READONLY
                : access == Access::read  ? SQLITE_OPEN_READWRITE
                                          : SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE);
  if (access != Access::write && sqlite3_exec(connection_.get(), "PRAGMA schema_version", nullptr,
                                              nullptr, nullptr) != SQLITE_OK) {
    if (sqlite3_extended_errcode(connection_.get()) != SQLITE_READONLY_ROLLBACK) fail();
    recover_in_copy();
  }
}

void Database::connect(const std::filesystem::path& file, int flags) {
  // Counting its memory makes SQLite take a lock for each allocation. Too late is harmless.
  [[maybe_unused]] static const int kConfigured = sqlite3_config(SQLITE_CONFIG_MEMSTATUS, 0);
  // Absolute, so that a name such as "file:x" is a file and no URI.
  const std::string name = file.empty() ? "" : std::filesystem::absolute(file).string();
  sqlite3* connection = nullptr;
  const int code = sqlite3_open_v2(name.c_str(), &connection, flags | SQLITE_OPEN_NOMUTEX, nullptr);
  connection_.reset(connection);
  if (code != SQLITE_OK) fail();
  sqlite3_busy_timeout(connection, kBusyMilliseconds);
  execute_script("PRAGMA foreign_keys = ON");
}

void Database::recover_in_copy() {
  namespace fs = std::filesystem;
  const TemporaryFolder folder;
  for (const std::string suffix : {"-journal", ""}) {
    const fs::path copy = folder / ("copy" + suffix);
    std::error_code failure;
    fs::copy_file(fs::canonical(path_).string() + suffix, copy, failure);
    if (failure) {
      throw Error("cannot copy {}{} to {}: {}", path_.string(), suffix, folder.path().string(),
                  failure.message());
    }
    fs::permissions(copy, fs::perms::owner_write, fs::perm_options::add);
  }
  connect(folder / "copy", SQLITE_OPEN_READWRITE);
  move_to_copy();
}

Rows Database::query(std::string_view sql, const std::vector<SqlValue>& values) const {
  return start(sql, values, false);
}

Rows Database::start(std::string_view sql, const std::vector<SqlValue>& values,
                     bool values_outlive_rows) const {
  auto shelf = statements_.find(sql);
  if (shelf == statements_.end()) shelf = statements_.emplace(sql, nullptr).first;
  sqlite3_stmt* statement = shelf->second.get();
  if (statement == nullptr) {
    if (sqlite3_prepare_v2(connection_.get(), sql.data(), static_cast<int>(sql.size()), &statement,
                           nullptr) != SQLITE_OK) {
      fail();
    }
    shelf->second.reset(statement);
  }
  Rows rows(*this, shelf->second);
  int index = 0;
  for (const SqlValue& value : values) {
    if (bind_value(statement, ++index, value, values_outlive_rows) != SQLITE_OK) fail();
  }
  return rows;
}

std::int64_t Database::execute(std::string_view sql, const std::vector<SqlValue>& values) {
  for (Rows rows = start(sql, values, true); rows.next();) {
  }
  return sqlite3_last_insert_rowid(connection_.get());
}

void Database::execute_script(const std::string& sql) {
  if (sqlite3_exec(connection_.get(), sql.c_str(), nullptr, nullptr, nullptr) != SQLITE_OK) fail();
}

std::optional<std::int64_t> Database::integer(std::string_view sql,
                                              const std::vector<SqlValue>& values) const {
  Rows rows = start(sql, values, true);
  if (!rows.next() || rows.is_null(0)) return std::nullopt;
  return rows.integer(0);
}

void Database::move_to_copy() {
  Database copy({}, Access::write);
  sqlite3_backup* backup =
      sqlite3_backup_init(copy.connection_.get(), "main", connection_.get(), "main");
  if (backup != nullptr) sqlite3_backup_step(backup, -1);
  if (backup == nullptr || sqlite3_backup_finish(backup) != SQLITE_OK) {
    // SQLite reports to the copy, whichever of the two is at fault.
    if (sqlite3_errcode(copy.connection_.get()) == SQLITE_CORRUPT) fail_as_damaged();
    throw Error("cannot make a temporary copy of the database {}: {}", path_.string(),
                sqlite3_errmsg(copy.connection_.get()));
  }
  statements_.clear();
  connection_ = std::move(copy.connection_);
}

void Database::check_pages() const {
  Rows verdict = query("PRAGMA quick_check(1)");
  if (!verdict.next() || verdict.text(0) != "ok") fail_as_damaged();
}

void Database::fail_as_damaged() const {
  throw InputError(
      "the database {} is damaged, and was left as it is; use a backup or another file",
      path_.string());
}

void Database::fail() const {
  const std::string name = path_.empty() ? "in the temporary folder" : path_.string();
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
      throw InputError("{} is not a cltune database, or is damaged, and was left as it is", name);
    case SQLITE_CORRUPT:
      fail_as_damaged();
    case SQLITE_FULL:
      throw Error("cannot write to the database {}: the disk is full; finished trials are kept",
                  name);
    default:
      throw Error("cannot use the database {}: {}{}{}", name, sqlite3_errmsg(connection_.get()),
                  system_cause.empty() ? "" : ": ", system_cause);
  }
}

Snapshot::Snapshot(const Database& database)
    : open_query_(database.query("SELECT count(*) FROM sqlite_master")) {
  (void)open_query_.next();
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

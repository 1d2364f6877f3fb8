#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

// NOLINTBEGIN(readability-identifier-naming): SQLite's own names.
struct sqlite3;
struct sqlite3_stmt;
// NOLINTEND(readability-identifier-naming)

namespace cltune {

using SqlValue = std::variant<std::monostate, std::int64_t, double, std::string>;

template <typename Item>
[[nodiscard]] SqlValue sql_or_null(const std::optional<Item>& item) {
  return item ? SqlValue(*item) : SqlValue();
}

class Database;

/// The rows of one query.
class Rows {
 public:
  /// Moves to the next row, the first time to the first.
  [[nodiscard]] bool next();

  [[nodiscard]] bool is_null(int column) const;
  [[nodiscard]] std::int64_t integer(int column) const;
  [[nodiscard]] double real(int column) const;
  [[nodiscard]] std::optional<double> optional_real(int column) const;
  [[nodiscard]] std::string text(int column) const;

 private:
  friend class Database;
  Rows(const Database& database, sqlite3_stmt* statement);

  const Database& database_;
  std::unique_ptr<sqlite3_stmt, int (*)(sqlite3_stmt*)> statement_;
};

/// An SQLite connection. Failures are InputError where the file is at fault, and Error otherwise.
class Database {
 public:
  enum class Access : std::uint8_t { read, write };

  Database(const std::filesystem::path& path, Access access);

  [[nodiscard]] const std::filesystem::path& path() const { return path_; }

  /// Values are always bound, never pasted into the SQL.
  [[nodiscard]] Rows query(std::string_view sql, const std::vector<SqlValue>& values = {}) const;
  /// Runs one statement, and returns the id of the last row inserted.
  std::int64_t execute(std::string_view sql, const std::vector<SqlValue>& values = {});
  void execute_script(const std::string& sql);
  /// The first column of the first row, if there is a row.
  [[nodiscard]] std::optional<std::int64_t> integer(std::string_view sql,
                                                    const std::vector<SqlValue>& values = {}) const;

  /// Replaces the connection with a private copy in memory.
  void move_to_memory();

  [[noreturn]] void fail() const;

 private:
  std::filesystem::path path_;
  std::unique_ptr<sqlite3, int (*)(sqlite3*)> connection_;
};

/// Holds the write lock, and rolls back unless it is committed.
class Transaction {
 public:
  explicit Transaction(Database& database);
  ~Transaction();
  Transaction(const Transaction&) = delete;
  Transaction& operator=(const Transaction&) = delete;

  void commit();

 private:
  Database* database_;
};

}  // namespace cltune

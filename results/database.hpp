#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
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

struct StatementCloser {
  void operator()(sqlite3_stmt* statement) const;
};
using PreparedStatement = std::unique_ptr<sqlite3_stmt, StatementCloser>;

/// The rows of one query.
class Rows {
 public:
  Rows(Rows&&) = default;
  ~Rows();

  /// Moves to the next row, the first time to the first.
  [[nodiscard]] bool next();

  [[nodiscard]] bool is_null(int column) const;
  [[nodiscard]] std::int64_t integer(int column) const;
  [[nodiscard]] double real(int column) const;
  [[nodiscard]] std::optional<double> optional_real(int column) const;
  [[nodiscard]] std::string text(int column) const;
  [[nodiscard]] SqlValue value(int column) const;
  /// The columns from `first` on.
  [[nodiscard]] std::vector<SqlValue> values(int first = 0) const;

 private:
  friend class Database;
  /// Takes the statement from its shelf, and puts it back when done.
  Rows(const Database& database, PreparedStatement& shelf);

  const Database& database_;
  PreparedStatement& shelf_;
  PreparedStatement statement_;
};

/// An SQLite connection, for one thread at a time. Failures are InputError where the file is at
/// fault, and Error otherwise.
class Database {
 public:
  /// `read` rolls back what a killed writer left in the file; `inspect` does so in a copy.
  enum class Access : std::uint8_t { read, inspect, write };

  /// With an empty path, a private database that vanishes when it is closed.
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

  /// Replaces the connection with one to a private copy.
  void move_to_copy();
  /// Reads every page, and throws InputError if one is damaged.
  void check_pages() const;

  /// Calls a function that interprets stored text. If it fails, the file is damaged.
  template <typename Function>
  auto decode(const Function& function) const {
    try {
      return function();
    } catch (const std::bad_alloc&) {
      throw;
    } catch (const std::exception&) {
      fail_as_damaged();
    }
  }

  [[noreturn]] void fail() const;
  [[noreturn]] void fail_as_damaged() const;

 private:
  void connect(const std::filesystem::path& file, int flags);
  void recover_in_copy();
  [[nodiscard]] Rows start(std::string_view sql, const std::vector<SqlValue>& values,
                           bool values_outlive_rows) const;

  std::filesystem::path path_;
  std::unique_ptr<sqlite3, int (*)(sqlite3*)> connection_;
  /// By their SQL, since preparing most statements takes longer than running them.
  mutable std::map<std::string, PreparedStatement, std::less<>> statements_;
};

/// While it lives, queries see one state of the file, and lock it once. Writers wait for it.
class Snapshot {
 public:
  explicit Snapshot(const Database& database);

 private:
  Rows open_query_;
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

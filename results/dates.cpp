#include "results/dates.hpp"

#include "results/database.hpp"

namespace cltune {

std::optional<std::string> stored_date(std::string_view text) {
  // SQLite would also take "now", a time alone, or a number of days.
  if (text.size() < 10 || text[4] != '-' || text[7] != '-') return std::nullopt;
  if (text.ends_with(" UTC")) text.remove_suffix(4);
  thread_local const Database calendar({}, Database::Access::write);
  Rows row =
      calendar.query("SELECT strftime('%Y-%m-%dT%H:%M:%fZ', julianday(?))", {std::string(text)});
  if (!row.next() || row.is_null(0)) return std::nullopt;
  return row.text(0);
}

}  // namespace cltune

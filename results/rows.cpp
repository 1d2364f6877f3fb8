#include "results/rows.hpp"

#include <algorithm>
#include <charconv>

#include "tuner/support/json.hpp"

namespace cltune {
namespace {

/// What is between the quotes, if that needs no decoding.
std::optional<std::string> plain_string(std::string_view token) {
  if (token.size() < 2 || token.front() != '"' || token.back() != '"') return std::nullopt;
  token = token.substr(1, token.size() - 2);
  const auto is_plain = [](char c) { return c >= ' ' && c <= '~' && c != '"' && c != '\\'; };
  return std::ranges::all_of(token, is_plain) ? std::optional<std::string>(token) : std::nullopt;
}

std::optional<Value> plain_value(std::string_view token) {
  std::int64_t integer = 0;
  const char* end = token.data() + token.size();
  if (const auto read = std::from_chars(token.data(), end, integer);
      read.ec == std::errc() && read.ptr == end) {
    return Value(integer);
  }
  if (token == "true" || token == "false") return Value(token == "true");
  if (auto text = plain_string(token)) return Value(std::move(*text));
  return std::nullopt;
}

/// Nearly all configs are integers and words, which this reads ten times faster than the library.
std::optional<NamedValues> plain_named_values(std::string_view text) {
  if (!text.starts_with('{') || !text.ends_with('}')) return std::nullopt;
  NamedValues values;
  values.reserve(std::ranges::count(text, ':'));
  for (text.remove_prefix(1); !text.empty();) {
    const std::string_view member = text.substr(0, std::min(text.find(','), text.size() - 1));
    const std::size_t colon = member.find(':');
    if (colon == std::string_view::npos) return std::nullopt;
    auto name = plain_string(member.substr(0, colon));
    auto value = plain_value(member.substr(colon + 1));
    if (!name || !value) return std::nullopt;
    values.push_back({std::move(*name), std::move(*value)});
    text.remove_prefix(member.size() + 1);
  }
  return values;
}

}  // namespace

NamedValues parse_named_values(std::string_view text) {
  if (auto values = plain_named_values(text)) return std::move(*values);
  return named_values_from(Json::parse(text));
}

std::vector<Observation> read_observations(const Database& database, std::int64_t trial_id) {
  constexpr std::size_t kUsualCount = 8;
  std::vector<Observation> observations;
  observations.reserve(kUsualCount);
  Rows rows = database.query(
      "SELECT stage, metric, value, source FROM observations WHERE trial_id = ? ORDER BY rowid",
      {trial_id});
  while (rows.next()) {
    observations.push_back({rows.text(0), rows.text(1), rows.real(2),
                            database.decode([&] { return parse_source(rows.text(3)); })});
  }
  return observations;
}

void insert_observations(Database& database, std::int64_t trial_id,
                         const std::vector<Observation>& observations) {
  // Several to a statement, which costs more than a row does.
  constexpr std::size_t kMostAtOnce = 16;
  for (std::size_t first = 0; first < observations.size(); first += kMostAtOnce) {
    std::string sql = "INSERT OR FAIL INTO observations VALUES ";
    std::vector<SqlValue> values;
    values.reserve(5 * kMostAtOnce);
    for (std::size_t i = first; i < std::min(first + kMostAtOnce, observations.size()); ++i) {
      const Observation& item = observations[i];
      sql += i == first ? "(?,?,?,?,?)" : ",(?,?,?,?,?)";
      values.insert(values.end(),
                    {trial_id, item.stage, item.metric, item.value, name_of(item.source)});
    }
    database.execute(sql, values);
  }
}

std::optional<EnergySummary> read_energy(const Rows& row, int column) {
  if (row.is_null(column)) return std::nullopt;
  return Json::parse(row.text(column)).get<EnergySummary>();
}

void drop_disproved_winner(Database& database, std::int64_t study_id) {
  // A device's time-out may only mean that the user chose a short one.
  database.execute(
      "DELETE FROM winners WHERE study_id = ?1 AND EXISTS ("
      "  SELECT 1 FROM results JOIN trials AS held ON held.id = results.trial_id "
      "  JOIN trials AS later ON later.study_id = ?1 AND later.plan_key = held.plan_key "
      "  WHERE results.id = result_id AND later.created_at > held.created_at "
      "    AND later.status != 'ok' AND (later.status != 'timed_out' OR results.fpga IS NOT NULL))",
      {study_id});
}

}  // namespace cltune

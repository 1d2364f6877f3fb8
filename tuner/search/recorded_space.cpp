#include "tuner/search/recorded_space.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <map>

#include "tuner/search/recorded_cells.hpp"
#include "tuner/support/error.hpp"
#include "tuner/support/files.hpp"
#include "tuner/support/text.hpp"

namespace cltune {
namespace {

constexpr std::size_t kMaxRecordingBytes = std::size_t{512} << 20;

struct RecordedColumns {
  std::map<std::string, std::size_t> parameters;
  std::size_t time = 0;
  std::optional<std::size_t> status;
};

bool is_time_heading(const std::string& heading) {
  const std::string name = detail::plain_name(heading);
  return name == "time_ms" || name == "time";
}

RecordedColumns find_recorded_columns(const detail::CsvRow& header, const std::string& file) {
  RecordedColumns columns;
  for (std::size_t column = 0; column < header.cells.size(); ++column) {
    const std::string& heading = header.cells[column];
    const std::string name = is_time_heading(heading) ? "time_ms" : detail::plain_name(heading);
    if (!name.empty() && !columns.parameters.emplace(name, column).second) {
      throw InputError("{}:{}: columns {} and {} are both {}", file, header.line,
                       columns.parameters[name] + 1, column + 1, name);
    }
  }
  columns.time = columns.parameters.extract("time_ms").mapped();
  if (const auto status = columns.parameters.extract("status")) columns.status = status.mapped();
  if (columns.parameters.empty()) {
    throw InputError("{}:{}: the header names no parameter", file, header.line);
  }
  return columns;
}

/// Spreadsheets add empty columns, and data frames add a first one with row numbers.
void check_row_shapes(const detail::CsvRows& table, const std::string& file) {
  const std::vector<std::string>& headings = table.header.cells;
  std::size_t width = headings.size();
  while (headings[width - 1].empty()) --width;
  for (const detail::CsvRow& row : table.rows) {
    bool is_ragged = row.cells.size() < width;
    for (std::size_t column = 1; column < row.cells.size(); ++column) {
      if (row.cells[column].empty()) continue;
      is_ragged = is_ragged || column >= headings.size();
      if (!is_ragged && detail::plain_name(headings[column]).empty()) {
        throw InputError("{}:{}: column {} has a value, but no name in the header", file, row.line,
                         column + 1);
      }
    }
    if (is_ragged) {
      throw InputError("{}:{}: the row has {}, but the header has {}", file, row.line,
                       count_of(row.cells.size(), "cell"), width);
    }
  }
}

Value value_of_cell(const detail::RecordedValue& cell) {
  if (const auto* name = std::get_if<std::string>(&cell)) return *name;
  const double number = std::get<double>(cell);
  const bool is_whole = number == std::floor(number) && std::abs(number) < 0x1p53;
  return is_whole ? Value(static_cast<std::int64_t>(number)) : Value(number);
}

/// Adds an axis with the distinct values of a column, and each row's index on it to `configs`.
void add_recorded_axis(RecordedSpace& space, const std::string& name,
                       const std::vector<detail::RecordedValue>& column,
                       std::vector<Config>& configs) {
  std::map<detail::RecordedValue, std::uint16_t> indices;
  for (const detail::RecordedValue& value : column) indices.try_emplace(value);
  if (indices.size() > std::numeric_limits<std::uint16_t>::max()) {
    throw InputError("{}: {} has {} values, too many for a parameter; remove the column",
                     space.file, name, indices.size());
  }
  Axis& axis = space.axes.emplace_back(Axis{name});
  for (auto& [value, index] : indices) {
    index = static_cast<std::uint16_t>(axis.values.size());
    axis.values.push_back(value_of_cell(value));
  }
  for (std::size_t row = 0; row < column.size(); ++row) {
    configs[row].push_back(indices[column[row]]);
  }
}

}  // namespace

double RecordedSpace::optimum() const {
  double fastest = std::numeric_limits<double>::infinity();
  for (const std::optional<double>& time : times)
    fastest = std::min(fastest, time.value_or(fastest));
  return fastest;
}

RecordedSpace parse_recorded_space(std::string_view text, const std::string& file) {
  const detail::CsvRows table =
      detail::find_csv_rows(normalise_text(text), file, [](const detail::CsvRow& row) {
        return row.cells.size() > 1 && std::ranges::any_of(row.cells, is_time_heading);
      });
  if (table.header.cells.empty()) {
    throw InputError(
        "{}: found no header with a time_ms column\n"
        "a recorded space is a CSV file that starts like BLOCK_X,BLOCK_Y,time_ms,status",
        file);
  }
  const RecordedColumns columns = find_recorded_columns(table.header, file);
  if (table.rows.empty()) {
    throw InputError("{}:{}: no row follows the header", file, table.header.line);
  }
  check_row_shapes(table, file);

  const detail::RecordedCells cells(table, file, columns.time, columns.status);
  RecordedSpace space{.file = file, .configs = ConfigList(columns.parameters.size())};
  std::vector<Config> configs(table.rows.size());
  for (const auto& [name, column] : columns.parameters) {
    std::vector<detail::RecordedValue> values;
    values.reserve(table.rows.size());
    for (const detail::CsvRow& row : table.rows) values.push_back(cells.value(row, column));
    add_recorded_axis(space, name, values, configs);
  }

  std::map<Config, const detail::CsvRow*> sorted;
  for (std::size_t row = 0; row < configs.size(); ++row) {
    const auto [earlier, is_new] = sorted.emplace(configs[row], &table.rows[row]);
    if (!is_new) {
      throw InputError("{}:{}: {} is on line {} too; keep one row for each config", file,
                       table.rows[row].line, describe(values_of(space.axes, configs[row])),
                       earlier->second->line);
    }
  }
  for (const auto& [config, row] : sorted) {
    space.configs.push_back(config);
    space.times.push_back(cells.time(*row));
  }
  if (std::isinf(space.optimum())) {
    throw InputError("{}: every row failed (lines {} to {}), so there is no optimum to find", file,
                     table.rows.front().line, table.rows.back().line);
  }
  return space;
}

RecordedSpace read_recorded_space(const std::filesystem::path& path) {
  return parse_recorded_space(read_file(path, kMaxRecordingBytes), path.string());
}

Prior prior_from(const RecordedSpace& other, const RecordedSpace& space) {
  for (const Axis& axis : space.axes) {
    if (axis.values.size() > 1 && std::ranges::count(other.axes, axis.name, &Axis::name) == 0) {
      throw InputError("{} cannot be a prior for {}: it has no column {}", other.file, space.file,
                       axis.name);
    }
  }
  std::map<Config, std::optional<double>> outcomes;
  for (std::size_t row = 0; row < other.configs.size(); ++row) {
    const NamedValues theirs = values_of(other.axes, other.configs[row]);
    NamedValues ours;
    ours.reserve(space.axes.size());
    for (const Axis& axis : space.axes) {
      const Value* value = find_value(theirs, axis.name);
      ours.push_back({axis.name, value != nullptr ? *value : axis.values.front()});
    }
    const std::optional<Config> config = config_of(space.axes, ours);
    if (!config) continue;
    std::optional<double>& fastest = outcomes[*config];
    if (other.times[row] && (!fastest || other.times[row] < fastest)) fastest = other.times[row];
  }
  Prior prior;
  for (const auto& [config, time] : outcomes) {
    prior.configs.push_back(config);
    prior.times.push_back(time);
  }
  return prior;
}

}  // namespace cltune

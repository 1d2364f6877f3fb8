#include "tuner/cli/flags.hpp"

#include <array>
#include <cmath>

#include "results/store.hpp"
#include "tuner/cli/console.hpp"
#include "tuner/measure/discovery.hpp"
#include "tuner/support/error.hpp"
#include "tuner/support/text.hpp"

namespace cltune::cli {

void CommonFlags::add_to(CLI::App& parser) {
  const auto add_list = [&](const std::string& flag, std::vector<std::string>& values,
                            const std::string& type, const std::string& help) {
    parser.add_option(flag, values, help)->type_name(type)->allow_extra_args(false);
  };
  add_list("--device", devices, "LIST",
           "all (default), cpu, gpu, fpga, an index or part of a name");
  add_list("--filter", case_values["filter"], "LIST", "Filter sizes: 5, 3,5,9, 3..15 or 3x7");
  add_list("--precision", case_values["precision"], "LIST",
           "fp16, fp32 or fp64; for a sweep also auto");
  add_list("--size", case_values["size"], "LIST",
           "Width by height, as in 1920x1080, or one number");
  add_list("--batch", case_values["batch"], "LIST", "How many images a network or a layer takes");
  add_list("--border", case_values["border"], "LIST", "zero, replicate, reflect or valid");
  add_list("--set", sets, "NAME=LIST", "Narrow a parameter or set a case value; repeatable");
  parser
      .add_option("--db", database, "The database (default: $CLTUNE_DB, else in your data folder)")
      ->type_name("FILE");
  parser.add_flag("--json", json, "Print one JSON document");
}

void CommonFlags::add_objective_to(CLI::App& parser) {
  parser.add_option("--objective", objective_name, "time (default), energy, or edp, their product")
      ->type_name("NAME");
}

Objective CommonFlags::objective() const {
  return objective_name.empty() ? Objective::time : parse_objective(objective_name);
}

void CommonFlags::refuse_objective_for_model() const {
  if (objective() == Objective::time) return;
  throw InputError(
      "--objective {} does not go with a model: a network is tuned for time, and its energy is "
      "then measured",
      objective_name);
}

std::vector<Setting> CommonFlags::settings() const {
  std::vector<Setting> settings;
  for (const auto& [name, lists] : case_values) {
    for (const std::string& list : lists) settings.push_back({name, split(list, ',')});
  }
  for (const std::string_view text : sets) {
    const std::size_t equals = text.find('=');
    if (equals == std::string_view::npos) {
      throw InputError("--set takes NAME=VALUE or NAME=VALUE,VALUE; it was given \"{}\"", text);
    }
    settings.push_back(
        {std::string(trim(text.substr(0, equals))), split(text.substr(equals + 1), ',')});
  }
  return settings;
}

std::string CommonFlags::device_words() const {
  return devices.empty() ? "all" : join(devices, ",");
}

std::filesystem::path CommonFlags::database_path() const {
  return database.empty() ? default_store_path() : std::filesystem::path(database);
}

std::vector<Device> find_devices() {
  Discovery discovery = discover_devices();
  for (const std::string& note : discovery.notes) print_note(note);
  return std::move(discovery.devices);
}

std::optional<double> parse_duration(const std::string& text) {
  constexpr auto kUnits = std::to_array<std::pair<std::string_view, double>>(
      {{"ms", 1e-3}, {"s", 1}, {"min", 60}, {"m", 60}, {"h", 3600}});
  for (const auto& [unit, seconds] : kUnits) {
    if (!text.ends_with(unit)) continue;
    const auto count = parse_real(trim(text.substr(0, text.size() - unit.size())));
    return count && std::isfinite(*count) && *count > 0 ? std::optional(*count * seconds)
                                                        : std::nullopt;
  }
  return std::nullopt;
}

std::optional<double> seconds_of(const std::string& flag, const std::string& text) {
  if (text.empty()) return std::nullopt;
  const auto seconds = parse_duration(parse_real(text) ? text + "s" : text);
  if (!seconds)
    throw InputError("{} takes a time such as 5s or 2m; it was given \"{}\"", flag, text);
  return seconds;
}

}  // namespace cltune::cli

#pragma once

#include <CLI/CLI.hpp>
#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "results/energy.hpp"
#include "tuner/cluster/coordinator.hpp"
#include "tuner/device/device.hpp"
#include "tuner/space/case.hpp"

namespace cltune::cli {

/// The flags that say which cases, on which devices, in which database.
struct CommonFlags {
  std::vector<std::string> devices;
  /// By case field: --filter, --precision, --size, --batch and --border.
  std::map<std::string, std::vector<std::string>> case_values;
  std::vector<std::string> sets;
  std::string database;
  /// device_flags.hpp has the flags of these three.
  std::string profile;
  std::string binaries;
  std::string offline_compiler;
  bool json = false;
  /// Empty if --objective was not given.
  std::string objective_name;
  /// Set for a sweep that has several ranks.
  Coordinator* ranks = nullptr;

  void add_to(CLI::App& parser);
  /// For the commands that can honour --objective.
  void add_objective_to(CLI::App& parser);

  [[nodiscard]] std::vector<Setting> settings() const;
  /// The words of --device, with commas between them.
  [[nodiscard]] std::string device_words() const;
  [[nodiscard]] std::filesystem::path database_path() const;
  [[nodiscard]] Objective objective() const;
  /// Throws InputError unless it is time.
  void refuse_objective_for_model() const;
};

/// This machine's devices. Prints what discovery has to say.
[[nodiscard]] std::vector<Device> find_devices();

/// The seconds in "500ms", "90s", "5m" or "2h"; empty if the text has no such unit.
[[nodiscard]] std::optional<double> parse_duration(const std::string& text);

/// A flag's value in seconds, which is also what a bare number means. Empty text gives no value.
[[nodiscard]] std::optional<double> seconds_of(const std::string& flag, const std::string& text);

}  // namespace cltune::cli

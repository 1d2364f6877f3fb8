#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>

#include "tuner/runtime/runtime.hpp"
#include "tuner/space/plan.hpp"
#include "tuner/space/target.hpp"

namespace cltune {

/// Compiled programs on disk, which processes may share. Nothing here fails: an entry that is
/// damaged, or is not the one that its name says, counts as absent.
class ProgramCache {
 public:
  /// An empty folder keeps nothing.
  explicit ProgramCache(std::filesystem::path folder, std::uintmax_t most_bytes = 512U << 20U);

  /// `programs` in the user's cache folder; empty if $CLTUNE_NO_PROGRAM_CACHE is set.
  [[nodiscard]] static std::filesystem::path default_folder();
  /// Changes with the source, the options, the device and its driver.
  [[nodiscard]] static std::string key_of(const Program& program, const Target& target);

  [[nodiscard]] std::optional<std::string> find(const std::string& key) const;
  /// Null if the program is absent, or the driver refuses its binary.
  [[nodiscard]] BuiltProgram load(Runtime& runtime, const Program& program) const;
  /// Creates the folder, and says whether anything can be kept in it.
  [[nodiscard]] bool can_keep() const;
  void keep(const std::string& key, std::string_view binary) const;
  void forget(const std::string& key) const;
  /// Removes the entries that were used longest ago, until the rest are within the limit.
  void trim() const;

 private:
  [[nodiscard]] std::filesystem::path path_of(const std::string& key) const;

  std::filesystem::path folder_;
  std::uintmax_t most_bytes_;
};

}  // namespace cltune

#pragma once

#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "tuner/support/array.hpp"
#include "tuner/support/json_fwd.hpp"

namespace cltune {

/// An array from outside the problem file. Only its description is stored, never its contents.
struct DataFile {
  /// What to call it in messages.
  std::string label;
  /// The fingerprint of its contents.
  std::string key;
  ElementType type = ElementType::u8;
  std::vector<std::size_t> shape;
  /// Throws InputError if the contents are gone.
  std::function<Array()> read;

  [[nodiscard]] static DataFile holding(std::string label, Array contents);
  [[nodiscard]] std::size_t count() const;
};

/// What one sweep puts in place of the problem file's data and tolerances.
struct Supplied {
  /// By buffer.
  std::map<std::string, DataFile> inputs;
  /// The most that an output may differ from the most precise reference's, as a share of the
  /// largest value in that.
  std::optional<double> max_error;
};

void to_json(Json& json, const DataFile& file);
void from_json(const Json& json, DataFile& file);
void to_json(Json& json, const Supplied& supplied);
void from_json(const Json& json, Supplied& supplied);

}  // namespace cltune

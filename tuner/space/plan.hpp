#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "tuner/support/element.hpp"
#include "tuner/support/json_fwd.hpp"

namespace cltune {

/// OpenCL C with no includes left in it, and the macros that specialise it.
struct Program {
  std::string macros;
  std::string source;
  std::string options;

  [[nodiscard]] std::string text() const { return macros + source; }
  friend bool operator==(const Program&, const Program&) = default;
};

enum class BufferRole : std::uint8_t { input, output, scratch };

enum class DataKind : std::uint8_t {
  /// Between two bounds; whole numbers, both bounds included, for an integer type.
  uniform,
  /// Drawn from a list.
  choice,
};

struct BufferPlan {
  std::string name;
  BufferRole role = BufferRole::input;
  ElementType type = ElementType::fp32;
  std::vector<std::size_t> shape;
  DataKind data_kind = DataKind::uniform;
  std::vector<double> data;
  /// An output is right where |got - expected| <= absolute + relative * |expected|.
  double absolute_tolerance = 0;
  double relative_tolerance = 0;

  /// These saturate instead of overflowing, so that a huge buffer is refused for its size.
  [[nodiscard]] std::size_t count() const;
  [[nodiscard]] std::size_t bytes() const;
};

/// One of the plan's buffers, or else a scalar.
struct Argument {
  int buffer = -1;
  std::vector<std::uint8_t> scalar;

  [[nodiscard]] static Argument of_buffer(int index) { return {.buffer = index}; }
  [[nodiscard]] static Argument of_integer(ElementType type, std::int64_t value);
  [[nodiscard]] static Argument of_real(ElementType type, double value);
};

struct Launch {
  std::string kernel;
  /// In work-items, a whole number of groups.
  std::vector<std::size_t> global;
  /// Empty leaves the choice to the driver.
  std::vector<std::size_t> local;
  std::vector<Argument> arguments;
};

/// A problem, case and config resolved to plain data.
struct Plan {
  Program program;
  std::vector<BufferPlan> buffers;
  std::vector<Launch> launches;
};

void to_json(Json& json, const Plan& plan);
void from_json(const Json& json, Plan& plan);

/// Changes with anything that could change what the plans compute or how fast.
[[nodiscard]] std::string fingerprint_of(const std::vector<Plan>& plans);

}  // namespace cltune

#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include "tuner/support/array.hpp"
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

enum class BufferRole : std::uint8_t { input, output, scratch, inout };

[[nodiscard]] constexpr bool has_input_role(BufferRole role) {
  return role == BufferRole::input || role == BufferRole::inout;
}
[[nodiscard]] constexpr bool has_output_role(BufferRole role) {
  return role == BufferRole::output || role == BufferRole::inout;
}

enum class DataKind : std::uint8_t {
  /// Between two bounds; whole numbers, both bounds included, for an integer type.
  uniform,
  /// Drawn from a list.
  choice,
  /// With a mean and a standard deviation.
  normal,
  // These two are not random: a plan has their Contents.
  formula,
  file,
};

/// A buffer's elements, which are made only when needed. Plans are compared by the key alone.
struct Contents {
  std::string key;
  std::function<Array()> make;

  explicit operator bool() const { return !key.empty(); }
};

struct ImageFormat {
  /// 0 for a plain buffer. With more than one, they are the last dimension of its shape.
  std::size_t channels = 0;
  bool normalised = false;
};

/// A buffer that the case does without is planned as scratch memory with no elements.
struct BufferPlan {
  std::string name;
  BufferRole role = BufferRole::input;
  ElementType type = ElementType::fp32;
  std::vector<std::size_t> shape;
  DataKind data_kind = DataKind::uniform;
  std::vector<double> data;
  /// An output is right where |got - expected| <= absolute + relative * |expected| + scaled * m,
  /// and m is this quantile of its expected magnitudes other than 0.
  double absolute_tolerance = 0;
  double relative_tolerance = 0;
  double scaled_tolerance = 0;
  double scale_quantile = 0.5;
  /// Adds this share of the first input's median magnitude to the absolute tolerance.
  double input_tolerance = 0;
  Contents initial;
  /// Stands in for what the reference would compute.
  Contents expected;
  ImageFormat image;
  /// The plan's buffer that says how much of this one's first dimension is used; -1 if all is.
  int counter = -1;

  [[nodiscard]] bool is_input() const { return has_input_role(role); }
  [[nodiscard]] bool is_output() const { return has_output_role(role); }
  /// These saturate instead of overflowing, so that a huge buffer is refused for its size.
  [[nodiscard]] std::size_t count() const;
  [[nodiscard]] std::size_t bytes() const;
};

struct Sampler {
  /// In OpenCL's order.
  enum class Addressing : std::uint8_t { none, clamp_to_edge, clamp, repeat, mirrored_repeat };

  Addressing addressing = Addressing::clamp_to_edge;
  bool linear = false;
  bool normalised = false;
};

struct Argument {
  enum class Kind : std::uint8_t { value, buffer, local, sampler, null };

  Kind kind = Kind::value;
  /// One of the plan's.
  int buffer = -1;
  /// A scalar's, a vector's or a struct's bytes.
  std::vector<std::uint8_t> scalar;
  std::size_t local_bytes = 0;
  Sampler sampler;

  [[nodiscard]] static Argument of_buffer(int index) {
    return {.kind = Kind::buffer, .buffer = index};
  }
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
  /// It only prepares scratch buffers from inputs that rarely change, and is not timed.
  bool is_setup = false;
};

/// Those of the launches that are setup, or those that are not.
[[nodiscard]] std::vector<Launch> launches_where(const std::vector<Launch>& launches,
                                                 bool is_setup);

/// A problem, case and config resolved to plain data.
struct Plan {
  Program program;
  std::vector<BufferPlan> buffers;
  std::vector<Launch> launches;
  /// If it is positive, this is the most precise reference, and stands for one whose buffers are
  /// `narrow_buffers`. Their outputs may be off by this share of its outputs' largest magnitude.
  double max_error = 0;
  std::vector<BufferPlan> narrow_buffers;

  /// Those that candidates run on, if this is a reference.
  [[nodiscard]] const std::vector<BufferPlan>& candidate_buffers() const {
    return max_error > 0 ? narrow_buffers : buffers;
  }
};

void to_json(Json& json, const Plan& plan);
void from_json(const Json& json, Plan& plan);

/// Changes with anything that could change what the plans compute or how fast.
[[nodiscard]] std::string fingerprint_of(const std::vector<Plan>& plans);

}  // namespace cltune

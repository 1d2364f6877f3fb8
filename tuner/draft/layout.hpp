#pragma once

#include "tuner/draft/tunables.hpp"
#include "tuner/draft/usage.hpp"

namespace cltune::draft {

struct Dimension {
  Polynomial extent;
  /// How much of the extent one work-group covers.
  Polynomial per_group;
  Polynomial local;
  /// Whether the kernel tests its index against the extent.
  bool is_guarded = false;
  /// Whether the kernel takes a work-group of any size.
  bool is_local_free = false;
};

struct ArgumentLayout {
  /// What polynomials call a scalar, or the problem file a buffer.
  std::string name;
  /// An integer's value, a buffer's elements, or the bytes of local memory.
  Polynomial size;
  /// For a buffer: the names in `size` that its slowest dimension has.
  Polynomial slowest;
  std::string role;
  std::string note;
};

/// How a kernel is launched, and on how much data.
struct Layout {
  std::vector<Dimension> dimensions;
  std::vector<ArgumentLayout> arguments;
  /// The sizes that are known at run time, with their defaults.
  std::vector<std::pair<std::string, std::int64_t>> case_values;
  /// Those given, with any for the work-group's size.
  std::vector<Tunable> tunables;
  /// With fixed macros, offsets and strides replaced by their values.
  Usage usage;
};

/// `names` has a distinct name for each argument. A kernel that does not show its extents takes
/// those of `like`, if that is not empty.
[[nodiscard]] Layout lay_out(const Program& program, const Function& kernel,
                             const std::vector<std::string>& names, std::vector<Tunable> tunables,
                             const std::vector<Dimension>& like, Budget& budget);

}  // namespace cltune::draft

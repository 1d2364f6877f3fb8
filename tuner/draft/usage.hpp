#pragma once

#include <array>

#include "tuner/draft/polynomial.hpp"
#include "tuner/draft/program.hpp"

namespace cltune::draft {

// The names that stand for a launch in polynomials, by dimension.
inline const std::array<std::string, 3> kGroupId{"#group0", "#group1", "#group2"};
inline const std::array<std::string, 3> kLocalId{"#local0", "#local1", "#local2"};
inline const std::array<std::string, 3> kLocalSize{"@local0", "@local1", "@local2"};
inline const std::array<std::string, 3> kGlobalSize{"@global0", "@global1", "@global2"};

struct Access {
  std::size_t argument;
  /// In elements of the argument's type, as is `width`.
  Polynomial index;
  double width = 1;
  bool reads = false;
  bool writes = false;
  /// Whether it depends on more than that the work-item is within the problem.
  bool is_conditional = false;
};

/// A test that `index` is less than `limit`.
struct Bound {
  Polynomial index;
  Polynomial limit;
};

/// What a kernel's body does, as far as one pass over it can tell.
struct Usage {
  std::size_t dimensions = 0;
  std::vector<Access> accesses;
  std::vector<Bound> bounds;
  /// Each subscript of a local array, with the length of that side; and the start of each loop
  /// that a work-group shares, with its stride.
  std::vector<Bound> local_subscripts;
  /// The bytes of each local array.
  std::vector<Polynomial> local_arrays;
  /// How many values each loop counter takes.
  std::map<std::string, Polynomial> counters;
  std::vector<Polynomial> required_group;
  /// Divisions of one macro by another.
  std::vector<Bound> divisions;
  /// By argument: the channel type that an image is accessed as, or the type that a pointer is cast
  /// to.
  std::map<std::size_t, Numbers> seen_as;
};

/// Follows the kernel and what it calls. `names` has what each integer argument is called in
/// polynomials; open macros go by their own names.
[[nodiscard]] Usage trace_usage(const Program& program, const Function& kernel,
                                const std::vector<std::string>& names, Budget& budget);

}  // namespace cltune::draft

#pragma once

#include <map>
#include <optional>

#include "tuner/runtime/runtime.hpp"

namespace cltune {

struct Mismatch {
  std::size_t count = 0;
  std::size_t first = 0;
};

/// The tuner's own kernels, which save candidates' results the trip to the host. Until prepare()
/// has built them, as on an FPGA it never does, results are compared on the host and nothing is
/// evicted.
class Harness {
 public:
  explicit Harness(Runtime& runtime);

  /// Builds what comparing this type needs. With `warm_up`, also runs it.
  void prepare(ElementType type, bool warm_up);

  /// The elements that are outside the buffer's tolerance, if any.
  [[nodiscard]] std::optional<Mismatch> compare(const BufferPlan& buffer, const DeviceBuffer& got,
                                                const DeviceBuffer& expected);

  /// Builds what largest_error() needs for these two types.
  void prepare_errors(ElementType got, ElementType precise);
  /// The largest difference, as a share of the largest finite precise magnitude. It is infinite
  /// where only one of two elements is finite.
  [[nodiscard]] double largest_error(const BufferPlan& buffer, const DeviceBuffer& got,
                                     ElementType precise_type, const DeviceBuffer& precise);

  /// Enqueues a stream of memory traffic that leaves none of the candidate's data in any cache.
  std::optional<Execution> evict_caches();

 private:
  [[nodiscard]] std::optional<Mismatch> compare_on_host(const BufferPlan& buffer,
                                                        const DeviceBuffer& got,
                                                        const DeviceBuffer& expected);

  Runtime& runtime_;
  std::map<ElementType, BuiltProgram> programs_;
  std::map<std::pair<ElementType, ElementType>, BuiltProgram> error_programs_;
  DeviceBuffer verdict_;
  DeviceBuffer eviction_;
};

}  // namespace cltune

#pragma once

#include <optional>
#include <string>
#include <vector>

#include "tuner/support/array.hpp"
#include "tuner/worker/harness.hpp"

namespace cltune {

/// The buffers of one case, fenced with guard zones, and what the reference makes of them.
class Fixture {
 public:
  /// Generates the inputs, without using the device.
  Fixture(Runtime& runtime, Harness& harness, Plan reference);

  [[nodiscard]] bool has_expected_outputs() const { return has_expected_outputs_; }

  /// The elements of outputs that the reference leaves unwritten or NaN.
  [[nodiscard]] std::size_t unwritten_by_reference() const { return unwritten_by_reference_; }

  /// Runs the reference, if it has launches. Throws Error if it misbehaves.
  void compute_expected_outputs(const BuiltProgram& reference_program);

  /// Hands the expected outputs to a worker on another device, as files that start with `prefix`.
  void save_expected_outputs(const std::string& prefix);
  void load_expected_outputs(const std::string& prefix);

  /// The buffers for the plan to run on, with scratch buffers of the sizes that it needs.
  [[nodiscard]] std::vector<DeviceBuffer> buffers_for(const Plan& plan);
  /// The same, with the inputs restored and everything else poisoned.
  [[nodiscard]] std::vector<DeviceBuffer> reset(const Plan& plan);

  /// Gives the buffers that a run updates in place their first contents again.
  void restore_updated();

  /// What is wrong with the buffers after a run; empty if nothing is.
  [[nodiscard]] std::optional<std::string> find_fault();
  /// The error that find_fault() last measured, if the reference has a `max_error`.
  [[nodiscard]] std::optional<double> last_error() const { return last_error_; }

  /// The time to send the inputs to the device and fetch the outputs.
  [[nodiscard]] double time_transfers_ms();

 private:
  struct FencedBuffer {
    /// With its scaled tolerance folded into the absolute one, once that is known.
    BufferPlan plan;
    DeviceBuffer whole;
    DeviceBuffer inner;
    Array initial;
    DeviceBuffer original;
    /// Empty for an output that nothing says the right contents of.
    DeviceBuffer expected;
    /// What the most precise reference gave, if errors are measured.
    DeviceBuffer precise;
  };

  void upload_inputs();
  void run_reference(const BuiltProgram& reference_program);
  void run_precise_reference(const BuiltProgram& reference_program);
  void resolve_tolerances();
  [[nodiscard]] std::optional<std::string> find_broken_guard();
  [[nodiscard]] std::optional<std::string> find_fault_in(std::size_t index);
  [[nodiscard]] std::optional<std::string> find_inaccuracy(std::size_t index);
  [[nodiscard]] std::size_t count_unwritten(std::size_t index);
  /// Whether an input holds NaN or an infinity.
  [[nodiscard]] bool has_special_inputs();
  /// What the counter should hold; what it does hold, where nothing says.
  [[nodiscard]] double right_count(std::size_t counter);
  /// The buffer's plan, cut to the part that means something.
  [[nodiscard]] BufferPlan used_part(std::size_t index);
  [[nodiscard]] std::optional<std::string> find_wrong_count(const BufferPlan& plan);
  [[nodiscard]] std::optional<std::string> find_unwritten(std::size_t index);
  [[nodiscard]] std::string describe(std::size_t index, const Mismatch& mismatch);
  [[nodiscard]] Array read_elements(const DeviceBuffer& buffer, ElementType type, std::size_t first,
                                    std::size_t count);
  [[nodiscard]] std::vector<double> sample_of(const DeviceBuffer& buffer, ElementType type);

  Runtime& runtime_;
  Harness& harness_;
  Plan reference_;
  std::vector<FencedBuffer> buffers_;
  bool has_expected_outputs_ = false;
  std::size_t unwritten_by_reference_ = 0;
  std::optional<double> last_error_;
};

}  // namespace cltune

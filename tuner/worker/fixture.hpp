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

  [[nodiscard]] const Plan& reference() const { return reference_; }
  [[nodiscard]] bool has_expected_outputs() const { return has_expected_outputs_; }

  /// Runs the reference. Throws Error if it misbehaves.
  void compute_expected_outputs(const BuiltProgram& reference_program);

  /// Hands the expected outputs to a worker on another device, as files that start with `prefix`.
  void save_expected_outputs(const std::string& prefix);
  void load_expected_outputs(const std::string& prefix);

  /// The buffers for the plan to run on, with scratch buffers of the sizes that it needs.
  [[nodiscard]] std::vector<DeviceBuffer> buffers_for(const Plan& plan);
  /// The same, with the inputs restored and everything else poisoned.
  [[nodiscard]] std::vector<DeviceBuffer> reset(const Plan& plan);

  /// What is wrong with the buffers after a run; empty if nothing is.
  [[nodiscard]] std::optional<std::string> find_fault();

  /// The time to send the inputs to the device and fetch the outputs.
  [[nodiscard]] double time_transfers_ms();

 private:
  struct FencedBuffer {
    DeviceBuffer whole;
    DeviceBuffer inner;
    /// An input's original contents, or an output's expected ones.
    DeviceBuffer truth;
    Array initial;
  };

  void upload_inputs();
  [[nodiscard]] std::optional<std::string> find_broken_guard();
  [[nodiscard]] std::string describe(std::size_t index, const Mismatch& mismatch);
  [[nodiscard]] Array read_element(const DeviceBuffer& buffer, ElementType type, std::size_t index);

  Runtime& runtime_;
  Harness& harness_;
  Plan reference_;
  std::vector<FencedBuffer> buffers_;
  bool has_expected_outputs_ = false;
};

}  // namespace cltune

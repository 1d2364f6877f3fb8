#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace cltune {

/// What a compiler gave a kernel, as far as its driver tells. All but local memory are for each
/// work-item.
struct KernelUsage {
  std::optional<double> registers;
  std::optional<double> spilled_bytes;
  std::optional<double> private_bytes;
  std::optional<double> local_bytes;

  /// Keeps the larger of each figure.
  void include(const KernelUsage& other);
};

/// From the build log of -cl-nv-verbose, which is empty when the driver's cache held the program.
[[nodiscard]] KernelUsage read_nvidia_usage(std::string_view log, const std::string& kernel);

}  // namespace cltune

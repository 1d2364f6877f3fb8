#pragma once

#include <optional>
#include <string>

#include "tuner/onnx/builder.hpp"

// Each of these has the layer that writes `target` do one more thing, and says whether it could.
// If so, `target` is the result.
namespace cltune::importer {

/// Multiplies or divides by a constant that varies only with the filter.
[[nodiscard]] bool fuse_scale(Builder& builder, const Operand& target, const Operand& factor,
                              bool divides = false);
/// Adds `sign` times such a constant.
[[nodiscard]] bool fuse_bias(Builder& builder, const Operand& target, const Operand& bias,
                             double sign = 1);
[[nodiscard]] bool fuse_activation(Builder& builder, const Operand& target,
                                   const std::string& activation);
/// The sum, if one of the two layers can add the other's result. The later one is preferred.
[[nodiscard]] std::optional<Operand> fuse_residual(Builder& builder, const Operand& one,
                                                   const Operand& other);

}  // namespace cltune::importer

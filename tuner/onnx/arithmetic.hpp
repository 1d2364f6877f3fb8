#pragma once

#include <string>
#include <vector>

#include "tuner/onnx/builder.hpp"

namespace cltune::importer {

/// One of elementwise's operations on one to three operands, which are broadcast. It is folded if
/// they are constants, and fused into the layer before if it can be. Throws InputError.
[[nodiscard]] Operand compute(Builder& builder, const std::string& op,
                              std::vector<Operand> operands);

/// `activation` is relu or relu6.
[[nodiscard]] Operand activated(Builder& builder, const Operand& operand,
                                const std::string& activation);

}  // namespace cltune::importer

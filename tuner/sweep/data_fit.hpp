#pragma once

#include <string>
#include <vector>

#include "tuner/sweep/input_data.hpp"
#include "tuner/sweep/partial_case.hpp"

namespace cltune {

/// A run needs every input that has no default, and only its first may have channels.
enum class DataUse : std::uint8_t { run, sweep };

/// How the user's data suit one value for each of the choices that matter to the inputs.
struct DataFit {
  /// Why they do not; empty if they do.
  std::string error;
  /// How many of the tests they passed, so that the most telling error can be reported.
  int progress = 0;
  /// How much of their types and shapes the case ignores; the least is best.
  int strain = 0;
  /// One for each of the inputs.
  std::vector<InputLayout> layouts;
  /// The values that their shapes and types give.
  Case found;
};

/// `known` holds those choices.
[[nodiscard]] DataFit fit_data(const Problem& problem, const NamedInputs& inputs,
                               const std::vector<Setting>& settings, DataUse use,
                               PartialCase known);

}  // namespace cltune

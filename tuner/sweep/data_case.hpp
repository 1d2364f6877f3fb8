#pragma once

#include <string>
#include <vector>

#include "tuner/space/problem.hpp"
#include "tuner/support/array.hpp"

namespace cltune {

/// The user's contents for one of a problem's input buffers.
struct InputData {
  /// What to call it in messages: its file.
  std::string label;
  Array array;
};

/// The problem's input buffers, in order.
[[nodiscard]] std::vector<const BufferSpec*> inputs_of(const Problem& problem);

/// The case that the data are an instance of. Their shapes give the case values that the buffers'
/// shapes name, and the first one's type gives its buffer's; the settings and the defaults give the
/// rest. The first input may have one more dimension, of channels. Throws InputError.
[[nodiscard]] Case case_of_data(const Problem& problem, const std::vector<InputData>& inputs,
                                const std::vector<Setting>& settings);

}  // namespace cltune

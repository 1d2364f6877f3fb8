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

/// How many of them `run` must be given: all but those at the end whose data are not random.
[[nodiscard]] std::size_t inputs_needed(const Problem& problem);

/// Whether the buffer's last dimension is of lanes or channels, which its `shape` leaves out.
[[nodiscard]] bool has_lanes(const BufferSpec& buffer);

/// The array without its last dimension, at one place in that.
[[nodiscard]] Array channel_of(const Array& array, std::size_t channel);

/// The case that the data are an instance of. Their shapes give the case values that the buffers'
/// shapes name, and the first one's type gives its buffer's; the settings and the defaults give the
/// rest. The first input may have one more dimension, of channels. Throws InputError.
[[nodiscard]] Case case_of_data(const Problem& problem, const std::vector<InputData>& inputs,
                                const std::vector<Setting>& settings);

/// The user's contents for the buffer of this name.
using NamedInputs = std::vector<std::pair<std::string, InputData>>;

/// Makes the data the problem's own, and adds the case values that their shapes give to the
/// settings. Returns what the user should hear of it. Throws InputError.
std::vector<std::string> supply_inputs(Problem& problem, NamedInputs inputs,
                                       std::vector<Setting>& settings);

}  // namespace cltune

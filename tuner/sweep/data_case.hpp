#pragma once

#include <string>
#include <vector>

#include "tuner/sweep/input_data.hpp"

namespace cltune {

/// The case that the user's data are an instance of.
struct DataCase {
  Case the_case;
  /// One for each of the inputs.
  std::vector<InputLayout> layouts;
};

/// The data's shapes and types give the case values that the buffers' shapes and types name. A
/// choice that is not set takes the first value, from its default on, with which the data fit. The
/// settings and the defaults give the rest. Throws InputError.
[[nodiscard]] DataCase case_of_data(const Problem& problem, const NamedInputs& inputs,
                                    const std::vector<Setting>& settings);

/// Makes the data the problem's own, and adds the case values that they give, as above, to the
/// settings. Returns what the user should hear of it. Throws InputError.
std::vector<std::string> supply_inputs(Problem& problem, const NamedInputs& inputs,
                                       std::vector<Setting>& settings);

}  // namespace cltune

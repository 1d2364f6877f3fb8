#pragma once

#include "tuner/sweep/input_data.hpp"

namespace cltune {

/// Adds data for each input with `column_of` that has none. A list given for its row serves both,
/// and a matrix is split into the column and the row whose product it is. Throws InputError if
/// there are no such two.
void add_columns(const Problem& problem, NamedInputs& inputs);

}  // namespace cltune

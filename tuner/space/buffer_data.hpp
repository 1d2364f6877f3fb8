#pragma once

#include "tuner/space/space.hpp"

namespace cltune {

/// What the input at this place among its plan's buffers starts with. The same plan gives the same
/// data in every process, and plans that differ only in precision give the same values, rounded.
[[nodiscard]] Array initial_data(const BufferPlan& buffer, std::size_t place);

/// The formula's value at each element, whose indices it reads from `index_slot` on.
[[nodiscard]] Contents formula_contents(const Expression& formula, const Slots& slots,
                                        std::size_t index_slot, const BufferPlan& buffer);

/// Throws InputError if the file's size is not the buffer's.
[[nodiscard]] Contents file_contents(const DataFile& file, bool is_raw, const BufferPlan& buffer);

/// The array in the buffer's type and shape. Throws InputError if a value does not fit, as
/// an integer that would be rounded does not, unless `rounds_integers`.
[[nodiscard]] Array fit_to_buffer(Array array, const std::string& label, const BufferPlan& buffer,
                                  bool rounds_integers);

}  // namespace cltune

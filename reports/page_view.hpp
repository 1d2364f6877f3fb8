#pragma once

#include <string>

#include "tuner/support/json_fwd.hpp"

namespace cltune {

/// What the page's templates show of a report's document: its figures as text, laid out in cells
/// and rows. It judges nothing itself.
[[nodiscard]] Json page_view(const Json& document);

/// The parts of `page_view`.
[[nodiscard]] Json page_answer(const Json& document);
[[nodiscard]] Json page_tables(const Json& document);

/// Text as it is, null as nothing, an object as "A=1 B=2", and the rest as JSON.
[[nodiscard]] std::string page_text(const Json& value);

/// A number to so many significant digits, without an exponent; nothing for null.
[[nodiscard]] std::string page_number(const Json& value, int digits = 3);

/// A result's time with its transfers; null unless both are known.
[[nodiscard]] Json page_total_ms(const Json& result);

/// A device's label, and the colour and shape that stand for it.
[[nodiscard]] Json page_device(const Json& document, const Json& id);

/// "compiler" or "modelled"; null for a source that needs no mark.
[[nodiscard]] Json page_estimate(const Json& source);

}  // namespace cltune

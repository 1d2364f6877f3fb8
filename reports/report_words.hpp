#pragma once

#include <string>
#include <vector>

namespace cltune::reporting {

/// Three significant digits, never with an exponent.
[[nodiscard]] std::string figure(double value);
/// "1.20 to 3.40", or one figure if both read alike.
[[nodiscard]] std::string figure_range(const std::vector<double>& values);
/// "a", "a and b", "a, b and c", "a, b, c and 5 more".
[[nodiscard]] std::string listed(std::vector<std::string> names);
/// The start of the text on one line, cut between characters.
[[nodiscard]] std::string shortened(std::string text, std::size_t most_bytes);
/// Compares digits as numbers, so that 9x9 comes before 11x11.
[[nodiscard]] bool comes_before(const std::string& left, const std::string& right);

}  // namespace cltune::reporting

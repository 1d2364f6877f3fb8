#include "reports/report_words.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <cstring>

#include "tuner/support/text.hpp"

namespace cltune::reporting {

std::string figure(double value) {
  if (value == 0 || !std::isfinite(value)) return fmt::format("{}", value);
  const double rounded = parse_real(fmt::format("{:.2e}", value)).value_or(value);
  const int magnitude = static_cast<int>(std::floor(std::log10(std::abs(rounded))));
  return fmt::format("{:.{}f}", rounded, std::clamp(2 - magnitude, 0, 12));
}

std::string figure_range(const std::vector<double>& values) {
  const auto [least, most] = std::ranges::minmax(values);
  return figure(least) + (figure(least) == figure(most) ? "" : " to " + figure(most));
}

std::string listed(std::vector<std::string> names) {
  constexpr std::size_t kMostNamed = 4;
  if (names.size() < 2) return join(names);
  const bool is_long = names.size() > kMostNamed;
  const std::size_t named = (is_long ? kMostNamed : names.size()) - 1;
  const std::string last = is_long ? fmt::format("{} more", names.size() - named) : names.back();
  names.resize(named);
  return join(names) + " and " + last;
}

std::string shortened(std::string text, std::size_t most_bytes) {
  std::ranges::replace_if(
      text, [](unsigned char c) { return c < ' ' || c == 0x7F; }, ' ');
  if (text.size() <= most_bytes) return text;
  while (most_bytes > 0 && (text[most_bytes] & 0xC0) == 0x80) --most_bytes;
  return text.substr(0, most_bytes) + "…";
}

bool comes_before(const std::string& left, const std::string& right) {
  return ::strverscmp(left.c_str(), right.c_str()) < 0;
}

}  // namespace cltune::reporting

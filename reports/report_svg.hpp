#pragma once

#include <string>

#include "tuner/support/json_fwd.hpp"

// Charts of a report's document, for pages that run no script. Each is empty if it has no point.
namespace cltune::reporting {

[[nodiscard]] std::string throughput_svg(const Json& document, const Json& comparison);
[[nodiscard]] std::string speed_up_svg(const Json& document, const Json& comparison);
/// Of the comparison's result that has the longest front.
[[nodiscard]] std::string energy_front_svg(const Json& document, const Json& comparison);
[[nodiscard]] std::string changes_svg(const Json& document);

}  // namespace cltune::reporting

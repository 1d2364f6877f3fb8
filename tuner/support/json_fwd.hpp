#pragma once

#include <nlohmann/json_fwd.hpp>

namespace cltune {

using Json = nlohmann::ordered_json;

}  // namespace cltune

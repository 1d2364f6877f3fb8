#pragma once

#include "tuner/support/embedded.hpp"

namespace cltune {

/// The files in reports/templates/html by their paths, with "d3" and "d3-licence".
[[nodiscard]] const EmbeddedFiles& page_files();

}  // namespace cltune

#pragma once

#include <string>
#include <vector>

namespace cltune {

/// The libraries that the ICD loader would load, by its environment variables and .icd files.
[[nodiscard]] std::vector<std::string> registered_drivers();

/// Whether the environment, not the system, says which drivers are registered.
[[nodiscard]] bool drivers_are_overridden();

/// Where vendors' drivers are found when they are installed but not registered, as in containers.
[[nodiscard]] std::vector<std::string> well_known_drivers();

/// As load_only_driver(), for several at once.
void load_only_drivers(std::vector<std::string> libraries);

}  // namespace cltune

#pragma once

#include <string>
#include <vector>

#include "results/records.hpp"

// What cltune adds to a T4 file's metadata, and the pieces that its reader and writer share.
namespace cltune {

/// The study and its confirmed winner, which names its trials by their place in the file.
[[nodiscard]] Json describe_study(const StudyRecord& record);

/// The inverse, for a record that has its trials, with their places as ids. Returns the keys that
/// it does not know. Throws Error or a JSON exception.
[[nodiscard]] std::vector<std::string> read_study(const Json& description, StudyRecord& record);

/// T4's `invalidity`, which has one word for a crash and a failed launch.
[[nodiscard]] std::string invalidity_of(Status status);

/// A required member. Throws InputError if it is missing.
[[nodiscard]] const Json& member_of(const Json& object, const std::string& key);

}  // namespace cltune

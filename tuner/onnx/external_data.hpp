#pragma once

#include <cstddef>
#include <filesystem>
#include <map>
#include <string>
#include <vector>

namespace cltune::importer {

/// The `size` bytes that a tensor's `location`, `offset` and `length` name, in a file inside
/// `folder`. Throws InputError before it allocates anything.
[[nodiscard]] std::vector<std::byte> read_external_data(
    const std::filesystem::path& folder, const std::map<std::string, std::string>& entries,
    std::size_t size);

}  // namespace cltune::importer

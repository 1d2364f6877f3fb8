#pragma once

#include <span>
#include <string_view>

#include "results/database.hpp"

namespace cltune {

/// Entry i takes a database from version i to i + 1. A released entry never changes.
[[nodiscard]] std::span<const std::string_view> schema_migrations();

/// Brings the database to the latest version, all at once or not at all. A reader migrates a
/// private copy. Throws InputError for a damaged database, another program's or a newer release's.
void migrate(Database& database, Database::Access access,
             std::span<const std::string_view> migrations = schema_migrations());

}  // namespace cltune

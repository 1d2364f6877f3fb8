#pragma once

#include <string_view>
#include <vector>

#include "results/database.hpp"
#include "tuner/space/named_values.hpp"
#include "tuner/space/trial.hpp"

// What both a sweep and an import do to the tables.
namespace cltune {

/// A stored config or case. Throws if the text is neither.
[[nodiscard]] NamedValues parse_named_values(std::string_view text);

[[nodiscard]] std::vector<Observation> read_observations(const Database& database,
                                                         std::int64_t trial_id);
void insert_observations(Database& database, std::int64_t trial_id,
                         const std::vector<Observation>& observations);

/// Leaves the study without a winner if a later trial of the winner's plan has failed.
void drop_disproved_winner(Database& database, std::int64_t study_id);

}  // namespace cltune

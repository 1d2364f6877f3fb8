#pragma once

#include <string_view>
#include <vector>

#include "results/database.hpp"
#include "results/energy.hpp"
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

/// A column that holds an EnergySummary or null. Throws if it is neither.
[[nodiscard]] std::optional<EnergySummary> read_energy(const Rows& row, int column);

/// Drops each of the study's winners whose plan has failed in a later trial.
void drop_disproved_winner(Database& database, std::int64_t study_id);

}  // namespace cltune

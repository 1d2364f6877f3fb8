#pragma once

#include <vector>

#include "results/results_file.hpp"

namespace cltune {

/// The results that come with cltune: the files of results/shipped/, or of the folder
/// `$CLTUNE_SHIPPED`. Each call reads them. Throws InputError for one that is damaged.
[[nodiscard]] std::vector<ResultsFile> read_shipped_files();

/// Their records of one problem, for defaults and priors; none if `$CLTUNE_NO_SHIPPED` is set.
/// They are read when a problem is first asked for.
[[nodiscard]] const std::vector<StudyRecord>& shipped_records(const std::string& problem);

}  // namespace cltune

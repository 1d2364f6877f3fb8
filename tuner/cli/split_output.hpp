#pragma once

#include <string>
#include <vector>

#include "tuner/cli/split_flags.hpp"

namespace cltune::cli {

/// A table and a verdict for each, on stdout.
void print_splits(const std::vector<SplitResult>& splits);

/// Says how `run` has shared its job. `sweep_words` would tune the case on one device, and
/// `outputs` has the files by buffer.
void print_split_run(const SplitRequest& request, const SplitChoice& choice,
                     const SplitFlags& flags, std::vector<std::string> sweep_words,
                     double kernel_ms, const Json& outputs, bool as_json);

}  // namespace cltune::cli

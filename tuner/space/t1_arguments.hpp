#pragma once

#include "tuner/space/problem_file.hpp"
#include "tuner/space/t1_space.hpp"

namespace cltune::t1 {

/// A problem file's `buffers`, and its launch's `arguments`.
struct Arguments {
  JsonNode buffers;
  JsonNode arguments;
};

/// From the kernel's Arguments and ReferenceArguments. One that is at fault becomes an obstacle.
[[nodiscard]] Arguments translate_arguments(const JsonNode& kernel, const SpaceReader& space,
                                            const ProblemFiles& files, Findings& findings);

}  // namespace cltune::t1

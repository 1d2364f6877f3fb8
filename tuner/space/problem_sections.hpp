#pragma once

#include "tuner/space/problem_file.hpp"
#include "tuner/space/problem_scope.hpp"

namespace cltune {

/// The file with the parts that it "uses" added. Their texts go into the problem's sources.
[[nodiscard]] JsonNode with_parts(const JsonNode& own, const ProblemFiles& files, Problem& problem);

// Each reads some top-level keys of a problem file into `problem`, and needs those before it.

/// "case", "parameters", "derived" and "constraints".
void read_variables(const JsonNode& root, ProblemScope& scope, Problem& problem);

/// "buffers" and "exact".
void read_buffers(const JsonNode& root, const ProblemScope& scope, const ProblemFiles& files,
                  Problem& problem);

/// "source", "include", "options", "launches" and "reference".
void read_kernels(const JsonNode& root, ProblemScope& scope, const ProblemFiles& files,
                  Problem& problem);

/// One of a launch's "arguments".
[[nodiscard]] ArgumentSpec read_argument(const JsonNode& node, const ProblemScope& scope,
                                         const Problem& problem,
                                         ProblemScope::Parameters parameters);

/// The "launches" of the top level or of "reference".
[[nodiscard]] std::vector<LaunchSpec> read_launches(const JsonNode& node, const ProblemScope& scope,
                                                    const Problem& problem,
                                                    ProblemScope::Parameters parameters);

/// "split".
[[nodiscard]] SplitSpec read_split(const JsonNode& node, const ProblemScope& scope,
                                   const Problem& problem);

/// "fpga".
[[nodiscard]] HardwareSpec read_hardware(const JsonNode& node, const ProblemScope& scope);

}  // namespace cltune

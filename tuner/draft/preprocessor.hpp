#pragma once

#include <map>
#include <set>

#include "tuner/draft/tokens.hpp"

namespace cltune::draft {

/// A macro that the source leaves to whoever builds it.
struct OpenMacro {
  /// Its `#ifndef` default, if that is one number or type.
  std::string fallback;
  bool is_tested_for_value = false;
  bool is_tested_for_definition = false;
  /// The numbers that an `#if` tests it to equal.
  std::set<std::int64_t> compared_with;
};

using MacroValues = std::map<std::string, std::string>;

struct Preprocessed {
  /// The code of the branches that are on. Open macros stay as names.
  Tokens tokens;
  std::map<std::string, OpenMacro> open_macros;
  std::vector<std::string> errors;
  std::vector<std::string> missing_includes;
};

/// Whether OpenCL C or a compiler gives the name its meaning.
[[nodiscard]] bool is_built_in(std::string_view name);

/// `assumed` has the values that open macros take in conditions. Throws InputError.
[[nodiscard]] Preprocessed preprocess(const std::vector<SourceLine>& lines,
                                      const MacroValues& assumed, Budget& budget);

}  // namespace cltune::draft

#pragma once

#include "tuner/draft/draft.hpp"
#include "tuner/draft/program.hpp"

namespace cltune::draft {

/// What the problem file does with a macro.
struct Tunable {
  enum class Role {
    parameter,
    /// Tested by `#ifdef`, so a parameter decides whether it is defined at all.
    toggle,
    case_value,
    type,
    /// Defined by a build option.
    fixed,
    /// As the source has it.
    untouched
  };

  std::string name;
  Role role = Role::parameter;
  /// In the baseline; empty for a size that the layout chooses.
  std::string value;
  std::vector<std::int64_t> values;
  std::string note;
  bool has_default = false;
};

/// A kernel, as it is with its macros at their baseline values.
struct Subject {
  Program program;
  std::string kernel;
  std::vector<Tunable> tunables;
};

/// Chooses the kernel and finds what its macros may be. Throws InputError.
[[nodiscard]] Subject find_subject(const std::vector<SourceLine>& lines,
                                   const DraftRequest& request, Budget& budget);

/// The plain version of the kernel, going by its name; null if there is none.
[[nodiscard]] const Function* twin_of(const Program& program, const std::string& kernel);

/// Whether a problem file may declare the name.
[[nodiscard]] bool is_free_name(const std::string& name);

/// The usual value of what the name says is small, such as a radius; 0 if it does not.
[[nodiscard]] int small_value_of(const std::string& name);
[[nodiscard]] bool is_block_size(const std::string& name);
[[nodiscard]] bool is_extent_name(const std::string& name);

}  // namespace cltune::draft

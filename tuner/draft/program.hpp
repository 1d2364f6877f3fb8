#pragma once

#include "tuner/draft/preprocessor.hpp"
#include "tuner/draft/types.hpp"

namespace cltune::draft {

struct Argument {
  std::string name;
  Type type;
  bool operator==(const Argument&) const = default;
};

struct Function {
  std::string name;
  bool is_kernel = false;
  std::vector<Argument> arguments;
  /// What `reqd_work_group_size` holds.
  Tokens required_group;
  Tokens body;
};

/// What a source declares, under one choice of its open macros.
struct Program : Preprocessed {
  std::vector<Function> functions;
  std::map<std::string, Type> types;
  /// The statements outside functions.
  Tokens globals;
  /// Names that are used as values, types or functions, and declared nowhere.
  std::set<std::string> unknown_values;
  std::set<std::string> unknown_types;
  std::set<std::string> unknown_functions;

  [[nodiscard]] const Function* find(const std::string& name) const;

  /// Reads the type and qualifiers at `at`, with any `*`, and moves past them.
  [[nodiscard]] std::optional<Type> read_type(TokenSpan code, std::size_t& at) const;

  /// The code of the function, and of all the functions and globals that it uses.
  [[nodiscard]] Tokens reached_from(const Function& function, Budget& budget) const;

  std::map<std::string, std::size_t> function_indices;
  /// The statement that declares each global name.
  std::map<std::string, Tokens> declarations;
};

/// Throws InputError only at the limits on work and depth.
[[nodiscard]] Program scan_program(const std::vector<SourceLine>& lines, const MacroValues& assumed,
                                   Budget& budget);

}  // namespace cltune::draft

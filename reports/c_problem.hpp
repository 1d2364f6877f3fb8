#pragma once

#include <string>
#include <vector>

#include "reports/c_expression.hpp"
#include "tuner/space/problem.hpp"

namespace cltune {

/// Prints the parts of a header that come from the problem. They are added in the order below.
/// The problem and the text must outlive it.
class CProblem {
 public:
  CProblem(const Problem& problem, CText& text, bool with_launches);

  /// `longest_value` is that of the winners' parameters, in bytes.
  void add_constants(std::size_t longest_value);
  /// The structs whose members are the case's values, the parameters and the buffers.
  void add_structs();
  /// What describes those members, and the defaults.
  void add_tables();
  /// The derived values, the parameters' values and the constraints.
  void add_space();
  /// The functions that plan the program, the buffers and the launches.
  void add_planners();
  void add_source();

  /// What initialises a tuned_case.
  [[nodiscard]] std::string case_initialiser(const Case& the_case);
  /// What initialises an array with a value for each parameter, one on each line.
  [[nodiscard]] std::string config_initialiser(const NamedValues& config, std::string_view indent);

 private:
  void add_fields();
  void add_constraints();
  void add_program_planner();
  [[nodiscard]] std::string launch_planner(const LaunchSpec& launch);
  [[nodiscard]] std::string argument_planner(const ArgumentSpec& argument, std::size_t place);

  const Problem* problem_;
  CText* text_;
  bool with_launches_;
  std::vector<std::string> slots_;
  CExpressions expressions_;
  std::vector<std::string> field_members_;
  std::vector<std::string> parameter_members_;
  std::vector<std::string> buffer_members_;
  std::vector<std::string> kernels_;
};

}  // namespace cltune

#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "tuner/space/problem.hpp"
#include "tuner/space/t1_findings.hpp"

namespace cltune::t1 {

/// A T1 file's parameters and conditions, and the names that its other expressions may use.
class SpaceReader {
 public:
  /// Throws InputError if the space cannot be counted.
  SpaceReader(const JsonNode& root, Findings& findings);

  /// A problem file's document with its `parameters` and `constraints`.
  [[nodiscard]] const JsonNode& document() const { return document_; }
  /// Gives the parameters of a problem made from that document their own names and defaults.
  void finish(Problem& problem) const;

  [[nodiscard]] bool has_parameter(const std::string& name) const;

  /// A number or an expression of the config, as a problem file would write it.
  [[nodiscard]] std::string formula(const JsonNode& node) const;
  /// The same, checked, in brackets, and made whole by the function `rounding` if it divides.
  [[nodiscard]] std::string whole_formula(const JsonNode& node, std::string_view rounding) const;
  /// A buffer's size, in which a parameter's name stands for the list of its values.
  [[nodiscard]] std::int64_t size(const JsonNode& node) const;

 private:
  struct Parameter {
    std::string name;
    /// What the document calls it, since problem files keep some names for themselves.
    std::string alias;
    std::vector<Value> values;
  };

  void read_constants(const JsonNode& root, Findings& findings);
  JsonNode read_parameter(const JsonNode& node, Findings& findings);
  void read_default(const JsonNode& node, Findings& findings);
  [[nodiscard]] std::vector<std::string> aliases() const;

  std::vector<Parameter> parameters_;
  /// The text that takes a name's place in expressions.
  std::map<std::string, std::string, std::less<>> replacements_;
  NamedValues defaults_;
  JsonNode document_;
};

}  // namespace cltune::t1

#pragma once

#include <map>
#include <set>
#include <string>
#include <string_view>
#include <vector>

namespace cltune {

/// A C string literal in ASCII, with no trigraph. C99 promises only kLongestCLiteral bytes.
[[nodiscard]] std::string c_literal(std::string_view text);
inline constexpr std::size_t kLongestCLiteral = 4000;

/// Names for a struct's members: lower case, distinct, and neither keywords nor common macros.
[[nodiscard]] std::vector<std::string> c_member_names(const std::vector<std::string>& names);

/// A C file, built from paragraphs that each come after what they use.
///
/// Public names start with `tuned_` and private ones with `impl_`, or the same in upper case. Text
/// from outside may only appear in string literals, which are never rewritten.
class CText {
 public:
  void add(std::string paragraph);

  /// Adds a file of reports/templates/. It keeps what lies between `#if TUNED_WITH_X` and
  /// `#endif  // TUNED_WITH_X` only if X is among the features.
  void add_template(std::string_view name, const std::set<std::string>& features = {});

  /// The name of a private constant array, which is added unless an equal one has been.
  [[nodiscard]] std::string array(std::string_view type, const std::string& items);

  /// An array of characters that ends with a zero, of any length.
  [[nodiscard]] std::string string(std::string_view text);

  struct Finished {
    std::string text;
    bool needs_libm = false;
  };
  /// Drops the private functions and tables that nothing uses, and gives the rest the prefix.
  [[nodiscard]] Finished finish(const std::string& prefix) const;

 private:
  std::vector<std::string> paragraphs_;
  std::map<std::string, std::string> arrays_;
};

}  // namespace cltune

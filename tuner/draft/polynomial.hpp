#pragma once

#include <functional>
#include <map>
#include <string>

namespace cltune::draft {

/// An index or a size in terms of names. Names that start with `#` vary within a launch, such as
/// a work-item's id; `#?` is a value that could not be followed.
class Polynomial {
 public:
  /// The power of each name, which is negative for a divisor.
  using Powers = std::map<std::string, int>;

  Polynomial(double constant = 0);
  static Polynomial named(const std::string& name);
  static Polynomial unknown() { return named("#?"); }
  static Polynomial term(const Powers& powers, double factor);

  [[nodiscard]] const std::map<Powers, double>& terms() const { return terms_; }
  [[nodiscard]] double constant() const;
  [[nodiscard]] bool has(const std::function<bool(const std::string&)>& test) const;
  [[nodiscard]] bool has(const std::string& name) const;
  [[nodiscard]] bool varies() const;
  [[nodiscard]] bool is_constant() const;
  /// Whether nothing is divided.
  [[nodiscard]] bool is_whole() const;

  /// What the name is multiplied by.
  [[nodiscard]] Polynomial factor_of(const std::string& name) const;
  [[nodiscard]] Polynomial with(const std::string& name, const Polynomial& value) const;
  [[nodiscard]] double evaluate(const std::function<double(const std::string&)>& value_of) const;
  /// In the expression language.
  [[nodiscard]] std::string text() const;
  /// The same, bracketed unless it is one name or number.
  [[nodiscard]] std::string operand_text() const;

  // Each gives `unknown` for a result that is too large or is no polynomial.
  Polynomial operator+(const Polynomial& other) const;
  Polynomial operator-(const Polynomial& other) const { return *this + other * -1; }
  Polynomial operator*(const Polynomial& other) const;
  Polynomial operator/(const Polynomial& other) const;
  bool operator==(const Polynomial&) const = default;

 private:
  std::map<Powers, double> terms_;
};

}  // namespace cltune::draft

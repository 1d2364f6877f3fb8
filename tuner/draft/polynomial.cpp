#include "tuner/draft/polynomial.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <vector>

#include "tuner/support/text.hpp"

namespace cltune::draft {
namespace {

constexpr std::size_t kMostTerms = 16;
constexpr int kHighestDegree = 6;

std::string term_text(const Polynomial::Powers& powers, double factor) {
  int divisor = 1;
  while (divisor < 1024 && std::abs(factor * divisor - std::round(factor * divisor)) > 1e-9)
    ++divisor;
  std::vector<std::string> above;
  std::string below = divisor > 1 ? fmt::format(" // {}", divisor) : "";
  for (const auto& [name, power] : powers) {
    for (int count = 0; count < power; ++count) above.push_back(name);
    for (int count = 0; count > power; --count) below += " // " + name;
  }
  const auto whole = std::llround(factor * divisor);
  if (whole != 1 || above.empty()) above.insert(above.begin(), std::to_string(whole));
  return join(above, " * ") + below;
}

}  // namespace

Polynomial::Polynomial(double constant) {
  if (constant != 0) terms_[{}] = constant;
}

Polynomial Polynomial::named(const std::string& name) {
  return term({{name, 1}}, 1);
}

Polynomial Polynomial::term(const Powers& powers, double factor) {
  int degree = 0;
  for (const auto& [name, power] : powers) degree += std::abs(power);
  if (degree > kHighestDegree || std::abs(factor) > 1e13 || std::abs(factor) < 1e-13)
    return unknown();
  Polynomial result;
  result.terms_[powers] = factor;
  return result;
}

double Polynomial::constant() const {
  const auto found = terms_.find({});
  return found == terms_.end() ? 0 : found->second;
}

bool Polynomial::has(const std::function<bool(const std::string&)>& test) const {
  for (const auto& [powers, factor] : terms_) {
    for (const auto& [name, power] : powers) {
      if (test(name)) return true;
    }
  }
  return false;
}

bool Polynomial::has(const std::string& name) const {
  return has([&](const std::string& other) { return other == name; });
}

bool Polynomial::varies() const {
  return has([](const std::string& name) { return name.starts_with('#'); });
}

bool Polynomial::is_constant() const {
  return *this == Polynomial(constant());
}

bool Polynomial::is_whole() const {
  return std::ranges::all_of(terms_, [](const auto& term) {
    return term.second == std::round(term.second) &&
           std::ranges::all_of(term.first, [](const auto& power) { return power.second > 0; });
  });
}

Polynomial Polynomial::factor_of(const std::string& name) const {
  Polynomial result;
  for (const auto& [powers, factor] : terms_) {
    if (powers.contains(name)) result = result + term(powers, factor) / named(name);
  }
  return result;
}

Polynomial Polynomial::with(const std::string& name, const Polynomial& value) const {
  if (!has(name)) return *this;
  Polynomial result;
  for (const auto& [powers, factor] : terms_) {
    Powers others = powers;
    const int power = others[name];
    others.erase(name);
    Polynomial product = term(others, factor);
    for (int count = 0; count < std::abs(power); ++count) {
      product = power > 0 ? product * value : product / value;
    }
    result = result + product;
  }
  return result;
}

double Polynomial::evaluate(const std::function<double(const std::string&)>& value_of) const {
  double sum = 0;
  for (const auto& [powers, factor] : terms_) {
    double product = factor;
    for (const auto& [name, power] : powers) product *= std::pow(value_of(name), power);
    sum += product;
  }
  return sum;
}

std::string Polynomial::text() const {
  std::string added;
  std::string taken;
  for (const auto& [powers, factor] : terms_) {
    const std::string piece = term_text(powers, std::abs(factor));
    if (factor < 0) {
      taken += " - " + piece;
    } else {
      added.insert(0, piece + (added.empty() ? "" : " + "));
    }
  }
  return (added.empty() ? "0" : added) + taken;
}

std::string Polynomial::operand_text() const {
  const std::string plain = text();
  return plain.find(' ') == std::string::npos ? plain : "(" + plain + ")";
}

Polynomial Polynomial::operator+(const Polynomial& other) const {
  Polynomial result = *this;
  for (const auto& [powers, factor] : other.terms_) {
    // Two unknown values do not cancel.
    const double sum = powers.contains("#?") ? 1 : result.terms_[powers] + factor;
    if (std::abs(sum) > 1e13) return unknown();
    result.terms_[powers] = sum;
    if (sum == 0) result.terms_.erase(powers);
  }
  return result.terms_.size() > kMostTerms ? unknown() : result;
}

Polynomial Polynomial::operator*(const Polynomial& other) const {
  if (terms_.size() * other.terms_.size() > 2 * kMostTerms) return unknown();
  Polynomial result;
  for (const auto& [left, left_factor] : terms_) {
    for (const auto& [right, right_factor] : other.terms_) {
      Powers powers = left;
      for (const auto& [name, power] : right) {
        if ((powers[name] += power) == 0) powers.erase(name);
      }
      result = result + term(powers, left_factor * right_factor);
    }
  }
  return result;
}

Polynomial Polynomial::operator/(const Polynomial& other) const {
  if (other.has("#?") || other.terms_.empty()) return unknown();
  if (*this == other) return 1;
  if (other.terms_.size() != 1) return unknown();
  Powers inverse = other.terms_.begin()->first;
  for (auto& [name, power] : inverse) power = -power;
  return *this * term(inverse, 1 / other.terms_.begin()->second);
}

}  // namespace cltune::draft

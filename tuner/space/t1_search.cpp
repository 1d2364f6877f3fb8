#include "tuner/space/t1_search.hpp"

#include <algorithm>
#include <map>

#include "tuner/space/problem_scope.hpp"
#include "tuner/support/error.hpp"
#include "tuner/support/text.hpp"

namespace cltune::t1 {
namespace {

/// By KTT's and Kernel Tuner's names, in lower case.
const std::map<std::string, std::string> kStrategyOfSearch{{"deterministic", "exhaustive"},
                                                           {"brute_force", "exhaustive"},
                                                           {"random", "random"},
                                                           {"random_sample", "random"},
                                                           {"genetic_algorithm", "genetic"},
                                                           {"simulated_annealing", "annealing"},
                                                           {"mls", "local"},
                                                           {"greedy_mls", "local"},
                                                           {"greedy_ils", "local"},
                                                           {"ordered_greedy_mls", "local"},
                                                           {"bayes_opt", "auto"}};

/// Of several limits of one kind, the first to be reached ends the search.
void add_search_limit(const std::string& type, const JsonNode& value, SearchAdvice& advice) {
  const double amount = value.is(JsonNode::Kind::string) ? parse_real(value.as_string()).value_or(0)
                                                         : value.as_real();
  if (!(amount > 0)) value.fail("expected a number above 0");
  constexpr double kAsGoodAsNone = 1e9;
  const auto lower = [](auto& limit, auto to) { limit = std::min(limit.value_or(to), to); };
  if (type == "TuningDuration") {
    lower(advice.seconds, std::min(amount, kAsGoodAsNone));
  } else if (type == "ConfigurationCount") {
    lower(advice.trials, static_cast<std::size_t>(std::clamp(amount, 1.0, kAsGoodAsNone)));
  } else {
    if (amount > 1) value.fail("a fraction is at most 1");
    lower(advice.fraction, amount);
  }
}

void read_search(const JsonNode& search, SearchAdvice& advice, Findings& findings) {
  findings.pass_over_others(search, {"Name", "Attributes"});
  const JsonNode& name = search.at("Name");
  if (const auto found = kStrategyOfSearch.find(to_lower(name.as_string()));
      found != kStrategyOfSearch.end()) {
    advice.strategy = found->second;
  } else {
    findings.note(name, fmt::format("there is no strategy like \"{}\", so the default is used",
                                    name.as_string()));
  }
  const JsonNode* attributes = field_of(search, "Attributes");
  if (attributes == nullptr) return;
  for (const JsonNode* attribute : one_or_many(*attributes)) {
    const std::string& key = attribute->at("Name").as_string();
    if (key == "max_fevals" || key == "time_limit") {
      add_search_limit(key == "max_fevals" ? "ConfigurationCount" : "TuningDuration",
                       attribute->at("Value"), advice);
    } else {
      findings.note(*attribute, fmt::format("\"{}\" has no effect", key));
    }
  }
}

}  // namespace

SearchAdvice read_search_advice(const JsonNode& root, Findings& findings) {
  SearchAdvice advice;
  if (const JsonNode* search = field_of(root, "Search")) read_search(*search, advice, findings);
  if (const JsonNode* budgets = field_of(root, "Budget")) {
    for (const JsonNode* budget : one_or_many(*budgets)) {
      findings.pass_over_others(*budget, {"Type", "BudgetValue"});
      add_search_limit(choice_of(budget->at("Type"),
                                 {"TuningDuration", "ConfigurationCount", "ConfigurationFraction"}),
                       budget->at("BudgetValue"), advice);
    }
  }
  return advice;
}

std::string read_objective(const JsonNode& root, Findings& findings) {
  const JsonNode* general = field_of(root, "General");
  if (general == nullptr) return "";
  findings.pass_over_others(*general, {"FormatVersion", "Objective", "Minimize"});
  if (const JsonNode* version = field_of(*general, "FormatVersion");
      version != nullptr && literal_of(*version) != Value(1)) {
    findings.note(*version, "the file is read as version 1");
  }
  bool is_rate = false;
  std::string wanted;
  if (const JsonNode* objective = field_of(*general, "Objective")) {
    const std::string name = to_lower(objective->as_string());
    const auto is_among = [&](const std::vector<std::string>& names) {
      return std::ranges::count(names, name) > 0;
    };
    const bool is_efficiency = is_among({"gflops/w", "gflop/s/w", "gflop/j"});
    is_rate = is_efficiency || is_among({"gflops", "gflop/s", "gb/s", "throughput"});
    if (is_efficiency || is_among({"energy", "nvml_energy"})) wanted = "energy";
    if (name == "edp") wanted = "edp";
    if (!is_rate && wanted.empty() && !is_among({"time", "runtime"})) {
      objective->fail(fmt::format("only time, energy or edp can be optimised, not \"{}\"",
                                  objective->as_string()));
    }
    if (is_rate)
      findings.note(*objective, fmt::format("{} is minimised and shown in its place",
                                            is_efficiency ? "energy" : "time"));
  }
  if (const JsonNode* minimise = field_of(*general, "Minimize");
      minimise != nullptr && minimise->as_bool() == is_rate) {
    minimise->fail(
        wanted.empty()
            ? "this asks for the slowest config; only the fastest can be sought"
            : "this asks for the most wasteful config; only the most frugal can be sought");
  }
  return wanted;
}

}  // namespace cltune::t1

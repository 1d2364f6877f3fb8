#include "reports/report_layout.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "reports/report_words.hpp"
#include "tuner/support/text.hpp"

namespace cltune::reporting {
namespace {

std::string short_name(const Target& target) {
  constexpr std::size_t kLongestName = 40;
  std::string name = target.name;
  // PoCL puts its driver and LLVM's name for the processor first: "cpu-skylake-avx512-Intel(R)
  // ...".
  if (name.starts_with("cpu-") || name.starts_with("pthread-")) {
    const std::size_t maker = name.find_first_of("ABCDEFGHIJKLMNOPQRSTUVWXYZ");
    if (maker != std::string::npos && name[maker - 1] == '-') name.erase(0, maker);
  }
  for (const std::string_view noise : {"(R)", "(TM)", " Processor"}) {
    for (std::size_t at = 0; (at = name.find(noise, at)) != std::string::npos;) {
      name.erase(at, noise.size());
    }
  }
  name = trim(shortened(name.substr(0, name.find(" CPU @ ")), kLongestName));
  return name.empty() ? "unnamed device" : name;
}

/// Adds a word to the labels that several devices have, where it tells them apart.
template <typename Word>
void tell_apart(Labels& labels, const Word& word_of) {
  std::map<std::string, std::set<std::string>> words;
  for (const auto& [device, label] : labels) words[label].insert(word_of(device));
  for (auto& [device, label] : labels) {
    if (words.at(label).size() > 1) label += " (" + word_of(device) + ")";
  }
}

/// Tells apart problems of one name whose cases have other fields.
std::string family_of(const Study& study) {
  std::string family = study.problem;
  for (const NamedValue& value : study.the_case) family += "\n" + value.name;
  return family;
}

/// The filter if it varies, else the field that varies most. Precisions are never like cases.
std::string choose_axis(const std::vector<const ReportEntry*>& family) {
  std::string axis;
  std::pair<bool, std::size_t> highest;
  for (const NamedValue& field : family.front()->result.study.the_case) {
    if (field.name == "precision") continue;
    std::set<std::string> values;
    for (const ReportEntry* entry : family) {
      values.insert(find_value(entry->result.study.the_case, field.name)->to_string());
    }
    const std::pair merit(field.name == "filter" && values.size() > 1, values.size());
    if (merit <= highest) continue;
    highest = merit;
    axis = field.name;
  }
  return axis;
}

/// A bare number or truth value says nothing without its name.
std::string label_of(const NamedValues& fixed, const std::string& conditions) {
  std::vector<std::string> words;
  words.reserve(fixed.size() + 1);
  for (const NamedValue& item : fixed) {
    words.push_back(item.value.is_number() ? describe({item}) : item.value.to_string());
  }
  if (!conditions.empty()) words.push_back("(" + conditions + ")");
  return join(words, " ");
}

void add_comparisons(const std::vector<const ReportEntry*>& family,
                     std::vector<Comparison>& comparisons) {
  const std::string axis = choose_axis(family);
  std::map<std::string, std::pair<Comparison, std::map<std::string, Row>>> groups;
  for (const ReportEntry* entry : family) {
    NamedValues fixed = entry->result.study.the_case;
    const std::string x = axis.empty() ? "" : find_value(fixed, axis)->to_string();
    std::erase_if(fixed, [&](const NamedValue& value) { return value.name == axis; });
    auto& [comparison, rows] = groups[describe(fixed) + "\n" + entry->problem.conditions_key];
    if (rows.empty()) comparison = {axis, fixed, label_of(fixed, entry->problem.conditions)};
    rows.try_emplace(x, Row{x}).first->second.contenders.push_back({entry});
  }
  for (auto& [key, group] : groups) {
    auto& [comparison, rows] = group;
    for (auto& [x, row] : rows) comparison.rows.push_back(std::move(row));
    std::ranges::sort(comparison.rows, comes_before, &Row::x);
    const auto is_number = [](const Row& row) { return parse_real(row.x).has_value(); };
    if (std::ranges::all_of(comparison.rows, is_number)) {
      std::ranges::stable_sort(comparison.rows, {},
                               [](const Row& row) { return parse_real(row.x); });
    }
    comparisons.push_back(std::move(comparison));
  }
}

/// Within a problem, those that compare the most devices come first, and fp32 before the others.
void sort_comparisons(std::vector<Comparison>& comparisons) {
  const auto rank = [](const Comparison& comparison) {
    std::ptrdiff_t most = 0;
    for (const Row& row : comparison.rows) most = std::max(most, std::ssize(row.contenders));
    const Study& study = comparison.first().result.study;
    return std::tuple(study.problem, -most, study.work.storage != ElementType::fp32);
  };
  std::ranges::stable_sort(comparisons, comes_before, &Comparison::label);
  std::ranges::stable_sort(comparisons, {}, rank);
}

void add_transfer_ranges(Comparison& comparison) {
  // Amounts within about 2% of each other count as the same.
  constexpr double kStepsOfLogBytes = 50;
  std::map<std::pair<std::size_t, double>, std::vector<Contender*>> alike;
  for (Row& row : comparison.rows) {
    for (Contender& contender : row.contenders) {
      const double amount =
          std::round(kStepsOfLogBytes * std::log1p(contender.result().study.work.bytes));
      if (contender.result().transfer_ms) alike[{contender.device, amount}].push_back(&contender);
    }
  }
  const auto transfer_of = [](const Contender* one) { return one->result().transfer_ms.value(); };
  for (const auto& [key, group] : alike) {
    const auto [least, most] = std::ranges::minmax(group, {}, transfer_of);
    // So few show little of the scatter, which is about this much on the shipped devices.
    const double doubt = group.size() < 3 ? 1.2 : 1;
    for (Contender* contender : group) {
      contender->least_transfer_ms = transfer_of(least) / doubt;
      contender->most_transfer_ms = transfer_of(most) * doubt;
    }
  }
}

}  // namespace

Labels label_devices(const ReportInput& input) {
  std::map<std::string, const Target*> targets;
  for (const auto* entries : {&input.entries, &input.old_entries}) {
    for (const ReportEntry& entry : *entries) {
      targets.try_emplace(entry.device, &entry.result.study.target);
    }
  }
  for (const ReportedNetwork& network : input.networks) {
    targets.try_emplace(network.host.device, &network.result.target);
  }
  Labels labels;
  for (const auto& [device, target] : targets) labels[device] = short_name(*target);
  tell_apart(labels, [&](const std::string& device) { return targets.at(device)->runtime; });
  tell_apart(labels, [&](const std::string& device) {
    return count_of(targets.at(device)->compute_units, "compute unit");
  });
  tell_apart(labels, [](const std::string& device) {
    return std::string(device.ends_with("\nshipped") ? "shipped" : "yours");
  });
  std::set<std::string> taken;
  for (auto& [device, label] : labels) {
    const std::string plain = label;
    for (int number = 2; !taken.insert(label).second; ++number) {
      label = fmt::format("{} ({})", plain, number);
    }
  }
  return labels;
}

Layout lay_out_report(const std::vector<const ReportEntry*>& entries, const Labels& labels) {
  std::map<std::string, const ReportEntry*, decltype(&comes_before)> newest(comes_before);
  std::map<std::string, std::vector<const ReportEntry*>> families;
  for (const ReportEntry* entry : entries) {
    const ReportEntry*& held = newest[labels.at(entry->device)];
    if (held == nullptr || entry->result.created_at > held->result.created_at) held = entry;
    families[family_of(entry->result.study)].push_back(entry);
  }
  Layout layout;
  std::map<std::string, std::size_t> device_ids;
  for (const auto& [label, entry] : newest) {
    device_ids[entry->device] = layout.devices.size();
    layout.devices.push_back(entry);
  }
  for (const auto& [name, family] : families) add_comparisons(family, layout.comparisons);
  sort_comparisons(layout.comparisons);
  std::size_t next_id = 0;
  for (Comparison& comparison : layout.comparisons) {
    for (Row& row : comparison.rows) {
      std::ranges::sort(row.contenders, {}, [](const Contender& contender) {
        return std::tie(contender.result().time_ms, contender.entry->device);
      });
      for (Contender& contender : row.contenders) {
        const std::string& device = contender.entry->device;
        contender = {contender.entry, next_id++, device_ids.at(device), labels.at(device)};
      }
    }
    add_transfer_ranges(comparison);
  }
  return layout;
}

std::string describe_rows(const Comparison& comparison, const std::vector<std::size_t>& indices) {
  std::vector<std::string> spans;
  for (std::size_t first = 0, last = 0; first < indices.size(); first = ++last) {
    while (last + 1 < indices.size() && indices[last + 1] == indices[last] + 1) ++last;
    spans.push_back(comparison.rows[indices[first]].x);
    const std::string& end = comparison.rows[indices[last]].x;
    if (last == first + 1) spans.push_back(end);
    if (last > first + 1) spans.back() += " to " + end;
  }
  return listed(spans);
}

}  // namespace cltune::reporting

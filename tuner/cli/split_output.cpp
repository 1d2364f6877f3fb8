#include "tuner/cli/split_output.hpp"

#include <algorithm>

#include "tuner/cli/console.hpp"
#include "tuner/support/json.hpp"
#include "tuner/support/text.hpp"

namespace cltune::cli {
namespace {

std::string share_text(std::size_t rows, std::size_t all_rows) {
  return fmt::format("{:.0f}%", 100 * static_cast<double>(rows) /
                                    static_cast<double>(std::max<std::size_t>(all_rows, 1)));
}

std::string split_verdict(const SplitResult& result) {
  const std::string& alone = result.members[result.best_alone].target.name;
  const std::string cost =
      result.objective == Objective::edp ? "energy-delay product" : name_of(result.objective);
  if (result.wins) {
    return fmt::format("the split is better: {:.0f}% less {} than {} alone",
                       100 * (1 - result.ratio), cost, alone);
  }
  return fmt::format("one device alone is better: {}; {}", alone,
                     result.ratio > 1
                         ? fmt::format("the best split has {:.2f} times its {}", result.ratio, cost)
                         : "the best split's gain is too small to tell from noise");
}

void print_split(const SplitResult& result) {
  const bool is_metered = result.together.energy_mj.has_value();
  fmt::print("\n{}\n\n",
             printable(fmt::format(
                 "{} {}, from host memory to host memory{}{}", result.problem,
                 describe_values(result.the_case), is_metered ? ", by " + join(result.meters) : "",
                 result.imported_from.empty() ? "" : ", imported from " + result.imported_from)));
  std::vector<std::string> headings{"devices", ">time ms", "rows"};
  if (is_metered) headings.insert(headings.end() - 1, ">energy mJ");
  Table table(headings);
  const auto add_row = [&](const std::string& name, const JobCost& cost, const std::string& rows) {
    std::vector<std::string> cells{name, format_figure(cost.time_ms), rows};
    if (is_metered) cells.insert(cells.end() - 1, format_figure(cost.energy_mj));
    table.add_row(cells);
  };
  std::vector<std::string> shares;
  shares.reserve(result.members.size());
  for (const SplitMember& member : result.members) {
    add_row(member.target.name + " alone", member.alone, std::to_string(result.rows()));
    shares.push_back(fmt::format("{} ({})", member.rows, share_text(member.rows, result.rows())));
  }
  add_row(result.members.size() == 2 ? "both" : "together", result.together, join(shares, " + "));
  table.print("  ");
  fmt::print("\n  {}\n", printable(split_verdict(result)));
}

void note_split_source(const SplitRequest& request, const SplitChoice& choice,
                       const SplitFlags& flags, std::vector<std::string> sweep_words) {
  if (flags.share_list) return;
  if (!choice.stored) {
    sweep_words.insert(sweep_words.end(), {"--split", flags.words.value_or("")});
    print_note("this case has no tuned split, so the shares are a guess; to tune it:\n" +
               shell_words(sweep_words));
  } else if (!flags.words) {
    print_note("using the stored split, which beat each device alone; --device picks one device");
  } else {
    if (choice.stored->the_case != request.application.the_case) {
      print_note("using the split tuned for " + describe_values(choice.stored->the_case));
    }
    if (!choice.stored->wins) print_note(split_verdict(*choice.stored));
  }
}

}  // namespace

void print_splits(const std::vector<SplitResult>& splits) {
  std::ranges::for_each(splits, print_split);
}

void print_split_run(const SplitRequest& request, const SplitChoice& choice,
                     const SplitFlags& flags, std::vector<std::string> sweep_words,
                     double kernel_ms, const Json& outputs, bool as_json) {
  note_split_source(request, choice, flags, std::move(sweep_words));
  const Division& division = choice.division;
  bool is_emulated = false;
  Json parts = Json::array();
  std::vector<std::string> workers;
  for (std::size_t i = 0; i < division.size(); ++i) {
    const Target& target = choice.devices[i].target;
    parts.push_back({{"device", target.name},
                     {"device_type", target.type},
                     {"rows", division[i].rows},
                     {"config", json_of(division[i].config)}});
    if (division[i].rows == 0) continue;
    is_emulated = is_emulated || target.emulated;
    workers.push_back(fmt::format("{} ({})", target.name, count_of(division[i].rows, "row")));
  }
  std::vector<std::string> paths;
  paths.reserve(outputs.size());
  for (const Json& path : outputs) paths.push_back(path.get<std::string>());
  const Case& the_case = request.application.the_case;
  const bool is_tuned = choice.stored && !flags.share_list;
  if (!as_json) {
    const std::string untuned = flags.share_list ? "chosen" : "guessed";
    fmt::print("{}\n",
               printable(fmt::format("wrote {}: {} {}, {} shares, {} on {}", join(paths),
                                     request.problem.name, describe_values(the_case),
                                     is_tuned ? "tuned" : untuned,
                                     is_emulated ? "emulated" : format_figure(kernel_ms, " ms"),
                                     workers.empty() ? "no device" : join(workers, " and "))));
    return;
  }
  const Json& largest =
      parts[std::ranges::max_element(division, {}, &Portion::rows) - division.begin()];
  print_json({{"problem", request.problem.name},
              {"device", largest.at("device")},
              {"device_type", largest.at("device_type")},
              {"case", json_of(the_case)},
              {"config", largest.at("config")},
              {"tuned", is_tuned},
              {"objective", is_tuned ? Json(name_of(request.objective)) : Json()},
              {"shipped", false},
              {"time_ms", is_emulated ? Json() : Json(kernel_ms)},
              {"output", paths.front()},
              {"outputs", outputs},
              {"split", parts}});
}

}  // namespace cltune::cli

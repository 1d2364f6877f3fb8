#include "reports/report_items.hpp"

#include <algorithm>
#include <cmath>

#include "reports/report_energy.hpp"
#include "reports/report_summary.hpp"
#include "reports/report_verdict.hpp"
#include "results/result_json.hpp"
#include "tuner/support/json.hpp"
#include "tuner/support/text.hpp"

namespace cltune::reporting {
namespace {

Json ratio_json(std::optional<double> above, std::optional<double> below) {
  return above && below > 0 ? Json(*above / *below) : Json();
}

const char* origin_of(const Study& study) {
  return study.is_shipped() ? "shipped" : study.imported_from.empty() ? "own" : "imported";
}

std::string shell_word(const std::string& word) {
  const auto is_plain = [](unsigned char c) {
    return std::isalnum(c) != 0 ||
           std::string_view("_-+=.,/:").find(static_cast<char>(c)) != std::string_view::npos;
  };
  if (!word.empty() && std::ranges::all_of(word, is_plain)) return word;
  std::string quoted = "'";
  for (const char c : word) quoted += c == '\'' ? std::string("'\\''") : std::string(1, c);
  return quoted + "'";
}

/// For a result whose own command is not stored: one that sweeps the same case.
std::string like_command(const ReportEntry& entry) {
  const Study& study = entry.result.study;
  const Counts& counts = entry.result.counts;
  std::string command = "cltune sweep " +
                        shell_word(study.origin.empty() ? study.problem : study.origin) +
                        " --device " + shell_word(study.target.type);
  if (entry.board_gb_per_s) command += " --board " + shell_word(study.target.name);
  for (const NamedValue& value : study.the_case)
    command += " --set " + shell_word(describe({value}));
  if (!entry.result.fpga && counts.tried + counts.reused > 0) {
    command += " --budget " + std::to_string(counts.tried + counts.reused);
  }
  return command;
}

Json fpga_json(const std::optional<FpgaSummary>& fpga) {
  if (!fpga) return nullptr;
  return {{"level", fpga->level},
          {"shares", fpga->shares},
          {"figures", fpga->figures},
          {"source", fpga->resource_source},
          {"fmax_source", fpga->fmax_source},
          {"limited_by", fpga->limited_by}};
}

Json change_json(const ReportEntry* old, const Contender* now, const Labels& labels) {
  const ReportEntry& entry = now != nullptr ? *now->entry : *old;
  const Result& was = (old != nullptr ? *old : entry).result;
  const Result& is = entry.result;
  const bool is_one_model = was.source != Source::measured && was.source == is.source;
  const auto score_of = [&](const Result& result) {
    Score score = time_score(result);
    // A model errs alike on both sides, and a result with no interval still has noise.
    if (is_one_model || !result.time_low_ms) {
      const double doubt = is_one_model ? 1.01 : 1.05;
      score.low = score.value / doubt;
      score.high = score.value * doubt;
    }
    return score;
  };
  const Score before = score_of(was);
  const Score after = score_of(is);
  const char* change = old == nullptr            ? "new"
                       : now == nullptr          ? "gone"
                       : after.high < before.low ? "faster"
                       : after.low > before.high ? "slower"
                                                 : "same";
  const auto if_old = [&](const Json& value) { return old != nullptr ? value : Json(); };
  const auto if_now = [&](const Json& value) { return now != nullptr ? value : Json(); };
  return {{"problem", is.study.problem},
          {"device", labels.at(entry.device)},
          {"case", json_of(is.study.the_case)},
          {"result", now != nullptr ? Json(now->id) : Json()},
          {"old_ms", if_old(before.value)},
          {"new_ms", if_now(after.value)},
          {"ratio", if_old(if_now(before.value / after.value))},
          {"change", change},
          {"config_changed", was.winner.value().config != is.winner.value().config},
          {"old_driver", if_old(was.study.target.driver)},
          {"new_driver", if_now(is.study.target.driver)},
          {"source", name_of(std::min(was.source, is.source))}};
}

}  // namespace

Json device_json(std::size_t id, const ReportEntry& newest, const std::string& label) {
  constexpr std::string_view kRateSuffix = "_flops_per_ms";
  constexpr double kBillionsASecond = 1e6;
  const Target& target = newest.result.study.target;
  Json bandwidth = json_or_null(newest.board_gb_per_s);
  Json source = newest.board_gb_per_s ? Json("modelled") : Json();
  Json rates = Json::object();
  for (const auto& [name, value] : newest.store->facts(target)) {
    if (name == "bytes_per_ms") {
      bandwidth = value / kBillionsASecond;
      source = "measured";
    } else if (name.ends_with(kRateSuffix)) {
      rates[name.substr(0, name.size() - kRateSuffix.size())] = value / kBillionsASecond;
    }
  }
  return {{"id", id},
          {"name", target.name},
          {"label", label},
          {"type", target.type},
          {"platform", target.platform},
          {"driver", target.driver},
          {"origin", origin_of(newest.result.study)},
          {"gb_per_s", bandwidth},
          {"gflop_per_s", rates},
          {"limit_source", source}};
}

Json comparison_json(const Comparison& comparison) {
  Json rows = Json::array();
  bool has_flops = false;
  for (const Row& row : comparison.rows) {
    Json ids = Json::array();
    for (const Contender& contender : row.contenders) {
      ids.push_back(contender.id);
      const Study& study = contender.result().study;
      has_flops |= study.work.flops > 0 && !study.is_foreign();
    }
    const std::optional<Verdict> kernel = judge(row, Measure::kernel);
    const bool is_measured = kernel.value().source() == Source::measured;
    rows.push_back({{"x", row.x},
                    {"results", ids},
                    {"kernel", verdict_json(kernel)},
                    {"with_transfers", verdict_json(judge(row, Measure::with_transfers))},
                    {"frugal", verdict_json(judge(row, Measure::energy))},
                    {"measured_only",
                     is_measured ? Json() : verdict_json(judge(row, Measure::measured_only))}});
  }
  const std::vector<std::string> answers = answers_of(comparison);
  return {{"problem", comparison.first().result.study.problem},
          {"description", comparison.first().problem.description},
          {"axis", comparison.axis.empty() ? Json() : Json(comparison.axis)},
          {"fixed", json_of(comparison.fixed)},
          {"label", comparison.label},
          {"metric", has_flops ? "gflop_per_s" : "gb_per_s"},
          {"headline", answers.front()},
          {"answers", std::vector(answers.begin() + 1, answers.end())},
          {"handovers", handovers_of(comparison)},
          {"caveats", caveats_of(comparison)},
          {"rows", std::move(rows)}};
}

Json contender_json(std::size_t comparison, const Row& row, const Contender& contender) {
  const Result& result = contender.result();
  const Study& study = result.study;
  Json shown = json_of(result);
  Json json{
      {"id", contender.id}, {"device", contender.device}, {"comparison", comparison}, {"x", row.x}};
  for (const char* name :
       {"problem", "case", "config", "baseline_config", "time_ms", "time_ci_ms", "source",
        "baseline_ms", "baseline_source", "transfer_ms", "gb_per_s", "gflop_per_s",
        "share_of_limit", "arithmetic", "error", "driver", "counts", "pruned_by"}) {
    json[name] = std::move(shown[name]);
  }
  Json& counts = json["counts"];
  counts["tried"] = result.counts.tried + result.counts.reused;
  counts.erase("reused");
  if (result.counts.space == 0) counts["space"] = nullptr;
  const bool is_known = !study.is_foreign();
  json["speed_up"] = ratio_json(result.baseline_ms, result.time_ms);
  add_energy_fields(*contender.entry, json);
  json["flops_per_byte"] = is_known ? ratio_json(study.work.flops, study.work.bytes) : Json();
  json["storage"] = is_known ? Json(name_of(study.work.storage)) : Json();
  json["verified"] =
      study.verified_by != Verification::none && !(result.fpga && result.fpga->verified_on.empty());
  json["origin"] = origin_of(study);
  json["date"] = result.created_at;
  json["command"] = !result.command.empty() ? Json(result.command)
                    : is_known              ? Json(like_command(*contender.entry))
                                            : Json();
  json["command_stored"] = !result.command.empty();
  json["fpga"] = fpga_json(result.fpga);
  json["failures"] = Json::array();
  json["detail"] = nullptr;
  return json;
}

Json changes_json(const Layout& layout, const std::vector<const ReportEntry*>& old,
                  const Labels& labels) {
  std::map<std::string, const ReportEntry*> unmatched;
  for (const ReportEntry* entry : old) unmatched[entry->device + "\n" + entry->question()] = entry;
  std::vector<Json> changes;
  for (const Comparison& comparison : layout.comparisons) {
    for (const Row& row : comparison.rows) {
      for (const Contender& now : row.contenders) {
        const auto match = unmatched.extract(now.entry->device + "\n" + now.entry->question());
        changes.push_back(change_json(match ? match.mapped() : nullptr, &now, labels));
      }
    }
  }
  for (const auto& [place, entry] : unmatched)
    changes.push_back(change_json(entry, nullptr, labels));
  std::ranges::stable_sort(changes, {}, [](const Json& one) {
    constexpr auto kOrder =
        std::to_array<std::string_view>({"slower", "faster", "gone", "new", "same"});
    const Json& ratio = one.at("ratio");
    return std::pair(
        std::ranges::find(kOrder, one.at("change").get<std::string>()) - kOrder.begin(),
        ratio.is_null() ? 0 : -std::abs(std::log(ratio.get<double>())));
  });
  return changes;
}

}  // namespace cltune::reporting

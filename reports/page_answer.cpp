#include <algorithm>
#include <map>
#include <utility>

#include "reports/page_view.hpp"
#include "tuner/support/json.hpp"

namespace cltune {
namespace {

/// More than these are folded away, so that the charts stay within reach.
constexpr std::size_t kOpenAnswers = 4;
constexpr std::size_t kNamedLeaders = 3;

/// Who leads; null if nobody does.
Json page_lead(const Json& document, const Json& verdict) {
  if (verdict.is_null() || verdict.at("leaders").empty()) return {};
  Json ids = verdict.at("leaders");
  std::sort(ids.begin(), ids.end());
  Json leaders = Json::array();
  for (const Json& id : ids) {
    if (leaders.size() < kNamedLeaders) leaders.push_back(page_device(document, id));
  }
  const bool is_tie = ids.size() > 1;
  const bool is_contested = !is_tie && !verdict.at("runner_up").is_null();
  return {{"ids", ids},
          {"leaders", leaders},
          {"unnamed", ids.size() > leaders.size() ? Json(ids.size() - leaders.size()) : Json()},
          {"is_tie", is_tie},
          {"colour", is_tie ? Json("tie") : leaders[0].at("colour")},
          {"is_contested", is_contested},
          {"is_alone", !is_tie && !is_contested && document.at("devices").size() > 1}};
}

/// What the verdict of this `kind` compares, and its source.
std::pair<Json, Json> page_amount(const Json& result, const std::string& kind) {
  if (kind == "frugal") return {result.at("least_energy_mj"), result.at("energy_source")};
  return {kind == "kernel" ? result.at("time_ms") : page_total_ms(result), result.at("source")};
}

Json page_cell(const Json& document, const Json& row, const std::string& kind) {
  const Json& verdict = row.at(kind);
  Json cell{{"x", row.at("x")}, {"estimate", nullptr}, {"runner_up", nullptr}};
  if (verdict.is_null() || verdict.at("leaders").empty()) return cell;
  const Json& leaders = verdict.at("leaders");
  cell["text"] = verdict.at("text");
  cell["estimate"] = page_estimate(verdict.at("source"));
  if (leaders.size() == 1 && !verdict.at("runner_up").is_null()) {
    cell["factor"] = page_number(verdict.at("factor"));
    cell["runner_up"] = page_device(document, verdict.at("runner_up")).at("label");
  }
  for (const Json& id : row.at("results")) {
    const Json& result = document.at("results").at(id.get<std::size_t>());
    if (result.at("device") != leaders[0]) continue;
    const auto [amount, source] = page_amount(result, kind);
    cell["amount"] = page_number(amount);
    cell["amount_estimate"] = page_estimate(source);
    if (kind == "kernel" && row.at("results").size() == 1) {
      cell["speed_up"] = page_number(result.at("speed_up"));
      cell["speed_up_estimate"] =
          page_estimate(source == "measured" ? result.at("baseline_source") : source);
    }
    break;
  }
  return cell;
}

/// The field's value if all the cells agree on it, so that it can be said once.
Json agreed_value(const Json& cells, const char* field) {
  const Json& first = cells.front().at(field);
  const bool agree =
      std::ranges::all_of(cells, [&](const Json& cell) { return cell.at(field) == first; });
  return agree ? first : Json();
}

/// Neighbouring cases with the same lead make one stretch, so a new one shows where it changes.
Json page_stretches(const Json& document, const Json& comparison, const std::string& kind) {
  Json stretches = Json::array();
  for (const Json& row : comparison.at("rows")) {
    const Json lead = page_lead(document, row.at(kind));
    if (stretches.empty() || stretches.back().at("lead") != lead) {
      stretches.push_back({{"lead", lead}, {"cells", Json::array()}});
    }
    stretches.back()["cells"].push_back(page_cell(document, row, kind));
  }
  for (Json& stretch : stretches) {
    const Json& cells = stretch.at("cells");
    stretch.update({{"length", cells.size()},
                    {"always_second", agreed_value(cells, "runner_up")},
                    {"always_estimate", agreed_value(cells, "estimate")}});
    if (stretches.size() == 1 && stretch.at("lead").is_null()) stretch["cells"] = Json::array();
  }
  return stretches;
}

}  // namespace

Json page_answer(const Json& document) {
  const Json& comparisons = document.at("comparisons");
  std::map<Json, std::size_t> mentions;
  for (const Json& comparison : comparisons) {
    for (const Json& caveat : comparison.at("caveats")) ++mentions[caveat];
  }
  Json open = Json::array();
  Json folded = Json::array();
  Json common = Json::array();
  for (const Json& comparison : comparisons) {
    Json own = Json::array();
    for (const Json& caveat : comparison.at("caveats")) {
      Json& list = mentions[caveat] >= comparisons.size() ? common : own;
      if (std::find(list.begin(), list.end(), caveat) == list.end()) list.push_back(caveat);
    }
    Json views = Json::array();
    for (const std::string kind : {"kernel", "with_transfers", "frugal"}) {
      views.push_back({{"kind", kind},
                       {"unit", kind == "frugal" ? "mJ" : "ms"},
                       {"stretches", page_stretches(document, comparison, kind)}});
    }
    Json& answers = open.size() < kOpenAnswers ? open : folded;
    answers.push_back({{"problem", comparison.at("problem")},
                       {"label", comparison.at("label")},
                       {"headline", comparison.at("headline")},
                       {"further", comparison.at("answers")},
                       {"handovers", comparison.at("handovers")},
                       {"caveats", own},
                       {"views", views}});
  }
  return {{"answers", open},
          {"folded_answers", folded},
          {"folded_count", folded.empty() ? Json() : Json(folded.size())},
          {"common_caveats", common}};
}

}  // namespace cltune

#include <algorithm>
#include <map>

#include "reports/page_view.hpp"
#include "tuner/support/json.hpp"

namespace cltune {
namespace {

/// More than these are folded away, so that the charts stay within reach.
constexpr std::size_t kOpenAnswers = 4;
constexpr std::size_t kNamesInTile = 3;

Json tile_time(const Json& result, bool with_transfers) {
  const Json& time = result.at("time_ms");
  if (!with_transfers || time.is_null()) return time;
  const Json& transfer = result.at("transfer_ms");
  return transfer.is_null() ? Json() : Json(time.get<double>() + transfer.get<double>());
}

Json tile_verdict(const Json& document, const Json& verdict) {
  if (verdict.is_null() || verdict.at("leaders").empty()) return {};
  const Json& ids = verdict.at("leaders");
  Json leaders = Json::array();
  for (const Json& id : ids) {
    if (leaders.size() < kNamesInTile) leaders.push_back(page_device(document, id));
  }
  const Json& runner_up = verdict.at("runner_up");
  return {{"leaders", leaders},
          {"unnamed", ids.size() > leaders.size() ? Json(ids.size() - leaders.size()) : Json()},
          {"is_tie", ids.size() > 1},
          {"colour", ids.size() > 1 ? Json("tie") : leaders[0].at("colour")},
          {"factor", page_number(verdict.at("factor"))},
          {"runner_up", runner_up.is_null() ? Json() : page_device(document, runner_up)},
          {"estimate", page_estimate(verdict.at("source"))},
          {"text", verdict.at("text")}};
}

Json answer_tile(const Json& document, const Json& row, bool with_transfers) {
  const Json& verdict = row.at(with_transfers ? "with_transfers" : "kernel");
  Json tile{
      {"x", row.at("x")},
      {"verdict", tile_verdict(document, verdict)},
      {"frugal", tile_verdict(document, row.at("frugal"))},
      {"measured", with_transfers ? Json() : tile_verdict(document, row.at("measured_only"))}};
  // Leaving out what was not measured is worth a line only where it changes who leads.
  if (!tile["measured"].is_null() &&
      row.at("measured_only").at("leaders") == verdict.at("leaders")) {
    tile["measured"] = nullptr;
  }
  if (tile["verdict"].is_null()) return tile;
  for (const Json& id : row.at("results")) {
    const Json& result = document.at("results").at(id.get<std::size_t>());
    if (result.at("device") != verdict.at("leaders")[0]) continue;
    tile["time"] = page_number(tile_time(result, with_transfers));
    tile["time_estimate"] = page_estimate(result.at("source"));
    if (!with_transfers) tile["speed_up"] = page_number(result.at("speed_up"));
    break;
  }
  return tile;
}

Json answer_views(const Json& document, const Json& comparison) {
  Json views = Json::array();
  for (const bool with_transfers : {false, true}) {
    Json tiles = Json::array();
    for (const Json& row : comparison.at("rows")) {
      tiles.push_back(answer_tile(document, row, with_transfers));
    }
    views.push_back({{"with_transfers", with_transfers}, {"tiles", tiles}});
  }
  return views;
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
    Json& answers = open.size() < kOpenAnswers ? open : folded;
    answers.push_back({{"problem", comparison.at("problem")},
                       {"label", comparison.at("label")},
                       {"headline", comparison.at("headline")},
                       {"handovers", comparison.at("handovers")},
                       {"caveats", own},
                       {"views", answer_views(document, comparison)}});
  }
  return {{"answers", open},
          {"folded_answers", folded},
          {"folded_count", folded.empty() ? Json() : Json(folded.size())},
          {"common_caveats", common}};
}

}  // namespace cltune

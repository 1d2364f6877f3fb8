#include "reports/report_html.hpp"

#include <fmt/format.h>

#include <filesystem>
#include <kainjow/mustache.hpp>
#include <stdexcept>

#include "reports/mustache_data.hpp"
#include "reports/page_files.hpp"
#include "reports/page_view.hpp"
#include "tuner/support/json.hpp"
#include "tuner/support/text.hpp"

namespace cltune {
namespace {

namespace mustache = kainjow::mustache;

/// Null and empty text become false, so that a section on them is left out.
void keep_drawn_digits(Json& json) {
  if (json.is_number_float()) {
    json = parse_real(fmt::format("{:.7g}", json.get<double>())).value_or(json.get<double>());
  } else if (json.is_structured()) {
    for (Json& item : json) keep_drawn_digits(item);
  }
}

/// The document for the scripts, less the bulk that only the templates show.
Json document_for_scripts(Json document) {
  for (Json& comparison : document.at("comparisons")) {
    for (Json& row : comparison.at("rows"))
      row = {{"x", row.at("x")}, {"results", row.at("results")}};
  }
  for (Json& result : document.at("results")) {
    for (const char* field : {"problem", "case", "failures", "verified", "error"})
      result.erase(field);
    for (const auto& [name, value] : result.items()) {
      if (!name.ends_with("config")) keep_drawn_digits(value);
    }
  }
  return document;
}

/// Without "<", no name can end the script element or open a comment in it.
std::string script_safe_json(const Json& json) {
  std::string safe;
  for (const char c : to_text(json)) {
    if (c == '<') {
      safe += "\\u003c";
    } else {
      safe += c;
    }
  }
  return safe;
}

/// Adds each template as a partial, and the lists "styles" and "scripts".
void add_page_files(mustache::data& data) {
  mustache::list styles;
  mustache::list scripts;
  for (const auto& [name, content] : page_files()) {
    const std::filesystem::path path(name);
    const std::string text(content);
    if (path.extension() == ".css") {
      styles.emplace_back(text);
    } else if (path.extension() == ".js") {
      scripts.emplace_back(text);
    } else {
      data.set(path.extension() == ".mustache" ? "page-" + path.stem().string() : path.string(),
               text);
    }
  }
  data.set("styles", styles);
  data.set("scripts", scripts);
}

}  // namespace

std::string report_html(const Json& document) {
  mustache::data data = mustache_data(page_view(document), page_text);
  data.set("document", script_safe_json(document_for_scripts(document)));
  add_page_files(data);
  mustache::mustache page("{{>page-whole}}");
  std::string html = page.render(data);
  if (!page.is_valid()) throw std::logic_error("the report's template: " + page.error_message());
  return html;
}

}  // namespace cltune

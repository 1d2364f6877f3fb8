#include "reports/report_template.hpp"

#include <fmt/core.h>

#include <kainjow/mustache.hpp>

#include "reports/mustache_data.hpp"
#include "reports/report_words.hpp"
#include "tuner/support/embedded.hpp"
#include "tuner/support/json.hpp"
#include "tuner/support/text.hpp"

namespace cltune::reporting {
namespace {

/// On one line, and valid UTF-8 even if a driver's name is not.
std::string one_clean_line(const std::string& text) {
  return shortened(Json::parse(to_text(text)).get<std::string>(), SIZE_MAX);
}

std::string escape_for_xml(const std::string& text) {
  return kainjow::mustache::html_escape(one_clean_line(text));
}

std::string escape_for_markdown(const std::string& raw) {
  const std::string text = one_clean_line(raw);
  const auto is_word = [&](std::size_t at) {
    return at < text.size() && std::isalnum(static_cast<unsigned char>(text[at])) != 0;
  };
  // "- " or "1. " would start a list.
  const std::size_t marker = text.find_first_not_of("0123456789");
  std::string escaped;
  for (std::size_t at = 0; at < text.size(); ++at) {
    const char c = text[at];
    if (c == '<' || c == '>' || c == '&') {
      escaped += c == '<' ? "&lt;" : c == '>' ? "&gt;" : "&amp;";
      continue;
    }
    const bool is_markup = std::string_view("\\`*[]|#~$").find(c) != std::string_view::npos ||
                           (c == '_' && !(is_word(at - 1) && is_word(at + 1))) ||
                           (at == marker && text[at + 1] == ' ' &&
                            std::string_view("-+.)").find(c) != std::string_view::npos);
    if (is_markup) escaped += '\\';
    escaped += c;
  }
  return escaped;
}

/// Reals are coordinates in a chart.
std::string template_text(const Json& json) {
  if (json.is_number_float()) return fmt::format("{:.1f}", json.get<double>());
  return json.is_string() ? json.get<std::string>() : to_text(json);
}

}  // namespace

std::string fill_template(const std::string& name, const Json& values) {
  const auto text_of = [](const std::string& file) {
    return std::string(embedded_files().at("reports/templates/markdown/" + file + ".mustache"));
  };
  kainjow::mustache::mustache engine(text_of(name));
  engine.set_custom_escape(name.ends_with(".svg") ? escape_for_xml : escape_for_markdown);
  kainjow::mustache::data data = mustache_data(values, template_text);
  for (const char* part : {"frame.svg", "verdict.md"}) {
    // Without the file's last line end, since a part may be a table's cell.
    const kainjow::mustache::partial text = [=] { return std::string(trim(text_of(part))); };
    data.set(split(part, '.').front(), text);
  }
  // The engine leaves a blank line for some sections that it skips.
  std::string text;
  for (const char c : engine.render(data)) {
    if (c != '\n' || !text.ends_with("\n\n")) text += c;
  }
  return text;
}

std::string values_in_words(const Json& values, bool with_names) {
  std::vector<std::string> words;
  words.reserve(values.size());
  for (const auto& [name, value] : values.items()) {
    words.push_back((with_names || !value.is_string() ? name + "=" : "") +
                    (value.is_string() ? value.get<std::string>() : to_text(value)));
  }
  return join(words, " ");
}

}  // namespace cltune::reporting

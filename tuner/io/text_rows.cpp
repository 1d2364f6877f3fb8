#include "tuner/io/text_rows.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

#include "tuner/support/error.hpp"
#include "tuner/support/text.hpp"

namespace cltune::detail {
namespace {

// What word processors and web pages put in place of minus signs, spaces and quotes.
std::string without_typography(std::string_view text) {
  constexpr std::array<std::pair<std::string_view, std::string_view>, 11> kPlain{{{"\u2212", "-"},
                                                                                  {"\u2013", "-"},
                                                                                  {"\u00A0", " "},
                                                                                  {"\u2009", " "},
                                                                                  {"\u202F", " "},
                                                                                  {"\u200B", ""},
                                                                                  {"\uFEFF", ""},
                                                                                  {"\u201C", "\""},
                                                                                  {"\u201D", "\""},
                                                                                  {"\u2018", "'"},
                                                                                  {"\u2019", "'"}}};
  std::string result;
  while (!text.empty()) {
    const auto* const found = std::ranges::find_if(
        kPlain, [&](const auto& entry) { return text.starts_with(entry.first); });
    result += found != kPlain.end() ? found->second : text.substr(0, 1);
    text.remove_prefix(found != kPlain.end() ? found->first.size() : 1);
  }
  return result;
}

// A spreadsheet's #DIV/0! or #N/A must be reported: as a comment it would silently hide its row.
bool starts_spreadsheet_error(std::string_view text) {
  const std::string_view word = text.substr(0, text.find_first_of(" \t,;\""));
  return word == "#N/A" || word == "#NV" ||
         (word.size() > 3 && word == to_upper(word) &&
          (word.ends_with('!') || word.ends_with('?')));
}

// Outside a literal, "%" starts a comment only at a line's start: "50 %" must not read as 50.
std::string_view without_comment(std::string_view line, bool in_literal) {
  const std::size_t hash = line.find('#');
  if (hash != std::string_view::npos && starts_spreadsheet_error(line.substr(hash))) return line;
  for (const std::string_view start : {"%", "\"#", "```"}) {
    if (trim(line).starts_with(start)) return {};
  }
  const std::size_t percent = in_literal ? line.find(" %") : std::string_view::npos;
  return line.substr(0, std::min({hash, line.find("//"), percent}));
}

// Where the matrix starts in `k = np.array([`, `float k[3][3] = {`, `((1, 2),` or `[1 2`.
std::size_t literal_start(std::string_view line) {
  const std::size_t equals = line.find('=');
  const bool assigned = equals < line.find(',');
  const std::size_t from = assigned ? equals + 1 : 0;
  const std::size_t bracket = line.find_first_of("[{", from);
  if (bracket != std::string_view::npos) return bracket;
  const std::string_view value = trim(line.substr(from));
  // A spreadsheet's "(1)" is a negative number, not a tuple.
  const bool tuple = value == "(" || (value.starts_with('(') && value.find(',') < value.find(')'));
  return tuple ? line.find('(', from) : std::string_view::npos;
}

/// Cuts a Python, NumPy, MATLAB, JSON or C literal into rows.
class LiteralReader {
 public:
  LiteralReader(TextRows& result, const std::string& file) : result_(result), file_(file) {}

  void read_prefix(std::string_view prefix, std::size_t line) const {
    const std::string_view call = trim(prefix.substr(prefix.find('=') + 1));
    if (call.empty()) return;
    if (call.ends_with("array(") || call.ends_with("tensor(") || call.ends_with("matrix(") ||
        call.ends_with("float32(") || call.ends_with("float64(")) {
      if (is_identifier(call.substr(0, call.find_first_of(".(")))) return;
    }
    fail_at_value(file_, line, call, "cannot come before the matrix; write its numbers alone");
  }

  void read_line(std::string_view text, std::size_t line) {
    line_ = line;
    text = trim(text);
    const bool continued = text.ends_with("...");
    if (continued) text.remove_suffix(3);
    for (; !text.empty(); text.remove_prefix(1)) {
      if (closers_.empty() && !starts_bracket(text)) {
        read_suffix(text);
        return;
      }
      read_letter(text[0]);
    }
    // NumPy wraps a long row inside its own brackets.
    if (closers_.size() == 1 && !continued) end_row();
    if (!row_.text.empty()) row_.text += ' ';
  }

  void finish() const {
    if (!closers_.empty()) fail_at_value(file_, line_, closers_.substr(0, 1), "is missing");
  }

 private:
  static constexpr std::string_view kOpeners = "[{(";
  static constexpr std::string_view kClosers = "]})";

  // Rows may also stand side by side, with no brackets around them all.
  [[nodiscard]] bool starts_bracket(std::string_view text) const {
    const std::size_t next = text.find_first_not_of(" \t,");
    return !ended_ && next != std::string_view::npos &&
           kOpeners.find(text[next]) != std::string_view::npos;
  }

  void read_letter(char letter) {
    if (const std::size_t kind = kOpeners.find(letter); kind != std::string_view::npos) {
      if (closers_.size() == 2) fail_at_letter(letter, "opens a third dimension; weights have two");
      if (!is_blank_row()) fail_at_value(file_, line_, row_.text + letter, "is not a number");
      end_row();
      if (closers_.empty()) ++outer_brackets_;
      closers_ += kClosers[kind];
    } else if (kClosers.find(letter) != std::string_view::npos) {
      if (!closers_.ends_with(letter)) fail_at_letter(letter, "closes the wrong bracket");
      closers_.pop_back();
      end_row();
    } else if (letter == ';') {
      end_row();
    } else {
      if (is_blank_row()) row_.line = line_;
      row_.text += letter;
    }
  }

  // Takes `, dtype=np.float32) / 16;`. Other code could change the values, so it is refused.
  void read_suffix(std::string_view suffix) {
    const auto skip = [](std::string_view text) {
      return text.substr(std::min(text.find_first_not_of(" \t,;)"), text.size()));
    };
    std::string_view rest = skip(suffix);
    if (rest.starts_with("dtype") || rest.starts_with("np.float")) {
      rest = skip(rest.substr(std::min(rest.find(')'), rest.size())));
    }
    if (rest.empty()) return;
    if (rest.ends_with(';')) rest.remove_suffix(1);
    const double divisor = rest.starts_with('/') ? parse_real(trim(rest.substr(1))).value_or(0) : 0;
    if (ended_ || outer_brackets_ > 1 || !std::isnormal(divisor)) {
      fail_at_value(file_, line_, rest, "cannot follow the matrix; write its numbers alone");
    }
    result_.divisor = divisor;
    ended_ = true;
  }

  [[nodiscard]] bool is_blank_row() const {
    return row_.text.find_first_not_of(" \t,") == std::string::npos;
  }

  void end_row() {
    if (!is_blank_row()) result_.rows.push_back(row_);
    row_.text.clear();
  }

  [[noreturn]] void fail_at_letter(char letter, std::string_view cause) const {
    fail_at_value(file_, line_, {&letter, 1}, cause);
  }

  TextRows& result_;
  const std::string& file_;
  std::size_t line_ = 0;
  TextRow row_;
  std::string closers_;
  std::size_t outer_brackets_ = 0;
  bool ended_ = false;
};

char declared_separator(std::string_view line) {
  if (line.starts_with('"')) line.remove_prefix(1);
  return line.size() >= 5 && to_lower(line.substr(0, 4)) == "sep=" ? line[4] : '\0';
}

}  // namespace

TextRows find_text_rows(std::string_view text, const std::string& file) {
  const std::string plain = without_typography(text);
  TextRows result;
  LiteralReader literal(result, file);
  std::size_t number = 1;
  for (std::size_t at = 0; at < plain.size(); ++number) {
    const std::size_t end = std::min(plain.find('\n', at), plain.size());
    std::string_view line = std::string_view(plain).substr(at, end - at);
    at = end + 1;
    line = without_comment(line, result.is_literal);
    if (trim(line).empty()) continue;
    if (result.rows.empty() && !result.is_literal) {
      if (const char separator = declared_separator(line)) {
        result.separator = separator;
        continue;
      }
      if (const std::size_t start = literal_start(line); start != std::string_view::npos) {
        result.is_literal = true;
        literal.read_prefix(line.substr(0, start), number);
        line = without_comment(line.substr(start), true);
      }
    }
    if (result.is_literal) {
      literal.read_line(line, number);
    } else if (line.find_first_not_of(" \t,;\"'") != std::string_view::npos) {
      result.rows.push_back({number, std::string(line)});
    }
  }
  literal.finish();
  return result;
}

void fail_at_value(const std::string& file, std::size_t line, std::string_view value,
                   std::string_view cause) {
  constexpr std::size_t kLongest = 40;
  value = trim(value);
  throw InputError("{}:{}: \"{}{}\" {}", file, line, value.substr(0, kLongest),
                   value.size() > kLongest ? "..." : "", cause);
}

}  // namespace cltune::detail

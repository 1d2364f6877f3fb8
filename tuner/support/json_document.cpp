#include "tuner/support/json_document.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <iterator>
#include <nlohmann/json.hpp>
#include <set>
#include <utility>

#include "tuner/support/error.hpp"
#include "tuner/support/text.hpp"

namespace cltune {

struct JsonProgress {
  std::size_t line = 1;
  /// Where the last visible character was: the parser reads one past a number.
  std::size_t token_line = 1;
};

namespace {

constexpr std::size_t kMaxJsonDepth = 64;
// Every node holds its path, so one long key must not be copied whole into each descendant.
constexpr std::size_t kMaxJsonPathBytes = 240;

bool is_json_blank(char c) {
  return c == ' ' || c == '\t' || c == '\n' || c == '\r';
}

[[noreturn]] void fail_at_offset(std::string_view text, std::size_t offset,
                                 const std::string& file_name, std::string_view cause) {
  throw InputError("{}:{}: {}", file_name, 1 + std::ranges::count(text.substr(0, offset), '\n'),
                   cause);
}

/// The text with spaces for its comments and trailing commas, so that nothing moves.
std::string strict_json(std::string_view source, const std::string& file_name) {
  if (const std::size_t at = source.find('\0'); at != std::string_view::npos) {
    fail_at_offset(source, at, file_name, "found a zero byte; the file must be UTF-8 text");
  }
  std::string text(source);
  std::size_t comma = std::string::npos;  // The last token, if it is a comma after a value.
  char previous = '[';
  for (std::size_t at = 0; at < text.size(); ++at) {
    const char c = text[at];
    if (is_json_blank(c)) continue;
    if (c == '/' && (text[at + 1] == '/' || text[at + 1] == '*')) {
      const bool block = text[at + 1] == '*';
      std::size_t end = text.find(block ? "*/" : "\n", at + 2);
      if (block && end == std::string::npos) {
        fail_at_offset(source, at, file_name, "this comment is never closed with */");
      }
      end = block ? end + 2 : std::min(end, text.size());
      std::replace_if(
          &text[at], &text[end], [](char inside) { return inside != '\n'; }, ' ');
      at = end - 1;
      continue;
    }
    if ((c == ']' || c == '}') && comma != std::string::npos) text[comma] = ' ';
    const bool after_value = std::string_view("[{,:").find(previous) == std::string_view::npos;
    comma = c == ',' && after_value ? at : std::string::npos;
    previous = c;
    if (c == '"') {
      for (++at; at < text.size() && text[at] != '"'; ++at) at += text[at] == '\\' ? 1 : 0;
    }
  }
  return text;
}

/// Records how far the parser has read, which its SAX interface does not tell.
struct TrackingIterator {
  using iterator_category = std::input_iterator_tag;
  using value_type = char;
  using difference_type = std::ptrdiff_t;
  using pointer = const char*;
  using reference = const char&;

  const char* at;
  JsonProgress* progress;

  reference operator*() const { return *at; }
  TrackingIterator& operator++() {
    if (*at == '\n') ++progress->line;
    if (!is_json_blank(*at)) progress->token_line = progress->line;
    ++at;
    return *this;
  }
  bool operator==(const TrackingIterator&) const = default;
};

/// Rewords the library's message, looking at the offending line for a likely cause.
std::string plain_json_error(std::string_view message, std::string_view line) {
  const auto says = [&](std::string_view part) { return message.find(part) != message.npos; };
  const auto shows = [&](std::string_view part) { return line.find(part) != line.npos; };
  std::string cause;
  if (says("number overflow")) return "the number is too large";
  if (says("unexpected end of input")) {
    cause = "the file ends early; a value, a } or a ] is missing";
  } else if (says("character U+000A") || says("missing closing quote")) {
    cause = "the string is not closed on this line";
  } else if (says("after backslash")) {
    cause = R"(unknown escape in a string; write a backslash as \\)";
  } else if (says("- invalid string") || says("- invalid number")) {
    message.remove_prefix(message.find(" - ") + 3);
    cause = message.substr(0, message.find("; last read"));
  } else if (says("parsing object key")) {
    cause = "expected a key in double quotes";
  } else if (says("parsing object separator")) {
    cause = "expected a colon after the key";
  } else if (says("parsing object") || says("parsing array")) {
    cause = fmt::format("expected a comma or {} after the previous value",
                        says("parsing object") ? '}' : ']');
  } else if (says("expected end of input")) {
    cause = "there is text after the end of the document";
  } else {
    cause = "expected a value: a string in double quotes, a number, true, false, null, [ or {";
  }
  if (shows("\u201C") || shows("\u201D") || shows("\u2018") || shows("\u2019")) {
    cause += "; this line has typographic quotes, and JSON needs straight ones (\")";
  }
  return cause;
}

[[noreturn]] void fail_json_kind(const JsonNode& node, std::string_view expected) {
  constexpr std::array kNames{"null",     "a boolean", "an integer", "a real number",
                              "a string", "an array",  "an object"};
  node.fail(fmt::format("expected {}, but found {}", expected,
                        kNames.at(static_cast<std::size_t>(node.kind()))));
}

std::vector<std::string> keys_of_members(const JsonNode& node) {
  std::vector<std::string> keys;
  for (const JsonNode& member : node.members()) keys.push_back(member.key());
  return keys;
}

}  // namespace

/// Receives nlohmann's SAX events.
class JsonNodeBuilder {
 public:
  using Kind = JsonNode::Kind;

  JsonNodeBuilder(std::string_view text, std::string file_name)
      : file_name_(std::move(file_name)), text_(strict_json(text, file_name_)) {}

  JsonNode build() {
    if (trim(text_).empty()) throw InputError("{}:1: the file is empty", file_name_);
    nlohmann::json::sax_parse(TrackingIterator{text_.data(), &progress_},
                              TrackingIterator{text_.data() + text_.size(), &progress_}, this);
    return std::move(root_);
  }

  bool null() {
    add(Kind::null);
    return true;
  }
  bool boolean(bool value) {
    add(Kind::boolean).integer_ = value ? 1 : 0;
    return true;
  }
  bool number_integer(std::int64_t value) {
    add(Kind::integer).integer_ = value;
    return true;
  }
  bool number_unsigned(std::uint64_t value) {
    return std::in_range<std::int64_t>(value) ? number_integer(static_cast<std::int64_t>(value))
                                              : number_float(static_cast<double>(value), {});
  }
  bool number_float(double value, const std::string& /*spelling*/) {
    add(Kind::real).real_ = value;
    return true;
  }
  bool string(std::string& value) {
    add(Kind::string).string_ = value;
    return true;
  }
  static bool binary(nlohmann::json::binary_t& /*bytes*/) { return false; }

  bool start_object(std::size_t /*count*/) { return open(Kind::object); }
  bool start_array(std::size_t /*count*/) { return open(Kind::array); }
  bool end_object() { return close(); }
  bool end_array() { return close(); }

  bool key(std::string& name) {
    Container& parent = open_.back();
    JsonNode& member = add_child(parent.path + (parent.path.empty() ? "" : ".") + name);
    member.key_ = name;
    if (!parent.keys.insert(name).second) member.fail("this key is repeated; remove one");
    return true;
  }

  bool parse_error(std::size_t /*offset*/, const std::string& /*token*/,
                   const std::exception& error) {
    const std::string line = split(text_, '\n').at(progress_.token_line - 1);
    throw InputError("{}: {}", place(), plain_json_error(error.what(), line));
  }

 private:
  struct Container {
    JsonNode* node;  // Stays put: its parent grows only after it is closed.
    std::string path;
    std::set<std::string> keys;
  };

  [[nodiscard]] std::string place() const {
    return fmt::format("{}:{}", file_name_, progress_.token_line);
  }

  JsonNode& add_child(const std::string& path) {
    path_ = path.size() > kMaxJsonPathBytes ? path.substr(0, kMaxJsonPathBytes) + "..." : path;
    JsonNode& child = open_.back().node->children_.emplace_back();
    child.where_ = fmt::format("{}: {}", place(), path_);
    return child;
  }

  JsonNode& add(Kind kind) {
    JsonNode* node = &root_;
    if (open_.empty()) {
      root_.where_ = place();
    } else if (const Container& parent = open_.back(); parent.node->is(Kind::array)) {
      node = &add_child(fmt::format("{}[{}]", parent.path, parent.node->children_.size()));
    } else {
      node = &parent.node->children_.back();  // Made by key(), at the key's line.
    }
    node->kind_ = kind;
    return *node;
  }

  bool open(Kind kind) {
    if (open_.size() == kMaxJsonDepth) {
      throw InputError("{}: nested deeper than the limit of {} levels", place(), kMaxJsonDepth);
    }
    JsonNode& node = add(kind);
    open_.push_back({&node, path_, {}});
    return true;
  }

  bool close() {
    open_.pop_back();
    return true;
  }

  std::string file_name_;
  std::string text_;
  JsonProgress progress_;
  JsonNode root_;
  std::vector<Container> open_;
  std::string path_;  // Of the newest node.
};

JsonNode JsonNode::parse(std::string_view text, const std::string& file_name) {
  return JsonNodeBuilder(text, file_name).build();
}

JsonNode JsonNode::string_at(const JsonNode& place, std::string text) {
  JsonNode node = object_at(place);
  node.kind_ = Kind::string;
  node.string_ = std::move(text);
  return node;
}

JsonNode JsonNode::array_at(const JsonNode& place, std::vector<JsonNode> items) {
  JsonNode node = object_at(place);
  node.kind_ = Kind::array;
  node.children_ = std::move(items);
  return node;
}

JsonNode JsonNode::object_at(const JsonNode& place) {
  JsonNode node;
  node.kind_ = Kind::object;
  node.where_ = place.where_;
  return node;
}

JsonNode& JsonNode::add(std::string key, JsonNode value) {
  if (!is(Kind::object)) fail_json_kind(*this, "an object");
  value.key_ = std::move(key);
  children_.push_back(std::move(value));
  return *this;
}

bool JsonNode::as_bool() const {
  if (!is(Kind::boolean)) fail_json_kind(*this, "true or false");
  return integer_ != 0;
}

std::int64_t JsonNode::as_integer() const {
  if (is(Kind::integer)) return integer_;
  if (!is(Kind::real)) fail_json_kind(*this, "an integer");
  if (real_ != std::floor(real_)) fail(fmt::format("expected an integer, but found {}", real_));
  if (std::abs(real_) >= 0x1p63) fail(fmt::format("{} does not fit a 64-bit integer", real_));
  return static_cast<std::int64_t>(real_);
}

double JsonNode::as_real() const {
  if (is(Kind::integer)) return static_cast<double>(integer_);
  if (!is(Kind::real)) fail_json_kind(*this, "a number");
  return real_;
}

const std::string& JsonNode::as_string() const {
  if (!is(Kind::string)) fail_json_kind(*this, "a string");
  return string_;
}

const std::vector<JsonNode>& JsonNode::as_array() const {
  if (!is(Kind::array)) fail_json_kind(*this, "an array");
  return children_;
}

const std::vector<JsonNode>& JsonNode::members() const {
  if (!is(Kind::object)) fail_json_kind(*this, "an object");
  return children_;
}

const JsonNode& JsonNode::at(std::string_view key) const {
  if (const JsonNode* member = find(key)) return *member;
  fail(fmt::format("\"{}\" is missing{}{}", key, children_.empty() ? "" : "; the keys here are ",
                   join(keys_of_members(*this))));
}

const JsonNode* JsonNode::find(std::string_view key) const {
  const auto found = std::ranges::find(members(), key, &JsonNode::key);
  return found == children_.end() ? nullptr : &*found;
}

void JsonNode::allow_only(const std::vector<std::string>& keys) const {
  for (const JsonNode& member : members()) {
    if (std::ranges::find(keys, member.key()) == keys.end()) {
      member.fail(fmt::format("unknown key \"{}\"{}", member.key(), suggest(member.key(), keys)));
    }
  }
}

void JsonNode::fail(const std::string& cause) const {
  throw InputError("{}: {}", where_, cause);
}

}  // namespace cltune

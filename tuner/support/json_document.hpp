#pragma once

#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace cltune {

/// A JSON value that people wrote, which knows its place so that errors can name it.
///
/// Every accessor throws InputError ("conv2d.json:12: buffers.input.role: ...") on a mismatch.
class JsonNode {
 public:
  enum class Kind : std::uint8_t { null, boolean, integer, real, string, array, object };

  /// Takes comments and trailing commas; refuses repeated keys and nesting deeper than 64.
  [[nodiscard]] static JsonNode parse(std::string_view text, const std::string& file_name);

  // For translating one format into another: values whose errors name `place`.
  [[nodiscard]] static JsonNode string_at(const JsonNode& place, std::string text);
  [[nodiscard]] static JsonNode array_at(const JsonNode& place, std::vector<JsonNode> items = {});
  [[nodiscard]] static JsonNode object_at(const JsonNode& place);
  /// Adds a member to an object, and returns that object.
  JsonNode& add(std::string key, JsonNode value);

  [[nodiscard]] Kind kind() const { return kind_; }
  [[nodiscard]] bool is(Kind kind) const { return kind_ == kind; }

  /// The name under which an object holds this value.
  [[nodiscard]] const std::string& key() const { return key_; }
  /// "conv2d.json:12: buffers.input.role", or "conv2d.json:30: launches[0].global[1]".
  [[nodiscard]] const std::string& where() const { return where_; }

  [[nodiscard]] bool as_bool() const;
  [[nodiscard]] std::int64_t as_integer() const;
  [[nodiscard]] double as_real() const;
  [[nodiscard]] const std::string& as_string() const;
  [[nodiscard]] const std::vector<JsonNode>& as_array() const;
  /// An object's values, in the order written.
  [[nodiscard]] const std::vector<JsonNode>& members() const;

  /// A required member.
  [[nodiscard]] const JsonNode& at(std::string_view key) const;
  /// An optional member; null if it is absent.
  [[nodiscard]] const JsonNode* find(std::string_view key) const;
  /// Refuses any other member, at its line, with "did you mean".
  void allow_only(const std::vector<std::string>& keys) const;

  [[noreturn]] void fail(const std::string& cause) const;

 private:
  friend class JsonNodeBuilder;

  Kind kind_ = Kind::null;
  std::string key_;
  std::string where_;
  std::int64_t integer_ = 0;
  double real_ = 0;
  std::string string_;
  std::vector<JsonNode> children_;
};

}  // namespace cltune

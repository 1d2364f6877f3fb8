#include "tuner/support/json_document.hpp"

#include <doctest/doctest.h>

#include "tests/helpers/errors.hpp"

namespace cltune {
namespace {

JsonNode json_of(std::string_view text) {
  return JsonNode::parse(text, "my.json");
}

std::string json_error(std::string_view text) {
  return testing::error_of([&] { json_of(text); });
}

TEST_CASE("JSON values keep their order, line and path") {
  const JsonNode root = json_of(R"({ // A "comment
    "z": 1
    , /* two
    lines */ "launches": [{"global": [
      2.5,
      -7
    ,]},],
    "a":
      "x//y /* \" ,]", "yes": true, "none": null,
  })");
  CHECK(root.where() == "my.json:1");
  CHECK(root.members().at(0).where() == "my.json:2: z");
  const auto& global = root.at("launches").as_array().at(0).at("global").as_array();
  REQUIRE(global.size() == 2);
  CHECK(global[0].as_real() == 2.5);
  CHECK(global[1].as_integer() == -7);
  CHECK(global[1].where() == "my.json:6: launches[0].global[1]");
  CHECK(root.at("a").where() == "my.json:8: a");
  CHECK(root.at("a").as_string() == "x//y /* \" ,]");
  CHECK(root.at("yes").as_bool());
  CHECK(root.at("none").is(JsonNode::Kind::null));
  CHECK(root.find("absent") == nullptr);
}

TEST_CASE("JSON syntax errors give the line, in plain words") {
  const std::vector<std::pair<std::string, std::string>> examples{
      {" // nothing", "my.json:1: the file is empty"},
      {"{\"a\": 1\n\"b\": 2}", "my.json:2: expected a comma or } after"},
      {"[1\n2\n]", "my.json:2: expected a comma or ] after"},
      {"{\n'a': 1}", "my.json:2: expected a key in double quotes"},
      {"{\"a\" 1}", "my.json:1: expected a colon"},
      {"[,]", "my.json:1: expected a value"},
      {"[1,,]", "my.json:1: expected a value"},
      {"[\nTrue\n]", "my.json:2: expected a value"},
      {"[\n\"a\n]", "my.json:2: the string is not closed"},
      {R"(["C:\x"])", "my.json:1: unknown escape"},
      {"[1.]", "my.json:1: invalid number"},
      {"[\n1\n\n", "my.json:2: the file ends early"},
      {"{}\n{}", "my.json:2: there is text after the end"},
      {"[\n/* 1 ]", "my.json:2: this comment is never closed"},
      {"[1e999]", "my.json:1: the number is too large"},
      {std::string("[]\n\0x", 5), "my.json:2: found a zero byte"},
      {"{\n\u201Ca\u201D: 1}", "typographic quotes"},
      {"{\"a\": \"b\u201D\n}", "typographic quotes"},
      {"{\"a\": 1,\n\"a\": 2}", "my.json:2: a: this key is repeated"},
      {std::string(100'000, '['), "my.json:1: nested deeper than the limit of 64"}};
  for (const auto& [text, expected] : examples) {
    testing::check_contains(json_error(text), expected);
    CHECK(json_error(text).find("json.exception") == std::string::npos);
  }
  CHECK(json_error(std::string(64, '[') + std::string(64, ']')).empty());
}

TEST_CASE("JSON accessors name the place of a mismatch") {
  using testing::check_contains;
  using testing::error_of;
  const JsonNode root = json_of("{\"role\": 2.5,\n\"big\": 9223372036854775808, \"whole\": 1e3}");
  CHECK(root.at("whole").as_integer() == 1000);
  CHECK(error_of([&] { (void)root.at("role").as_string(); }) ==
        "my.json:1: role: expected a string, but found a real number");
  check_contains(error_of([&] { (void)root.at("role").as_integer(); }), "found 2.5");
  check_contains(error_of([&] { (void)root.at("big").as_integer(); }), "does not fit");
  check_contains(error_of([&] { (void)root.as_array(); }), "found an object");
  check_contains(error_of([&] { (void)root.at("name"); }), "my.json:1: \"name\" is missing");
  CHECK(error_of([&] {
          root.allow_only({"role", "bag", "whole"});
        }) == "my.json:2: big: unknown key \"big\"; did you mean \"bag\"?");
  CHECK_NOTHROW(root.allow_only({"role", "big", "whole", "other"}));
}

}  // namespace
}  // namespace cltune

#include "tuner/io/weights.hpp"

#include <cmath>
#include <numeric>

#include "tests/helpers/errors.hpp"
#include "tests/helpers/property.hpp"
#include "tests/io/samples.hpp"

namespace cltune::testing {
namespace {

Array weights_in(const std::string& file_or_name) {
  return read_weights(file_or_name).array;
}

std::string weights_refusal(const std::string& bytes) {
  return error_of([&] { (void)read_weights(saved(bytes)); });
}

}  // namespace

TEST_CASE("named filters have the usual weights") {
  CHECK(values_of(weights_in("gaussian3x1")) == Values{0.25, 0.5, 0.25});
  CHECK(weights_in("gaussian9").get(40) == 60.0 * 60 / 65536);
  CHECK(weights_in("gaussian11x1").get(5) == doctest::Approx(0.200565414));
  CHECK(weights_in("gaussian4x1").get(1) == doctest::Approx(0.388349946));
  CHECK(weights_in("BOX3x7").shape == Shape{7, 3});
  CHECK(values_of(weights_in("identity2")) == Values{0, 0, 0, 1});
  CHECK(values_of(weights_in("sobel-x")) == Values{-1, 0, 1, -2, 0, 2, -1, 0, 1});
  for (int side = 1; side <= 31; ++side) {
    const Values values = values_of(weights_in(fmt::format("gaussian{}", side)));
    CHECK(std::accumulate(values.begin(), values.end(), 0.0) == doctest::Approx(1));
  }
}

TEST_CASE("only whole names of a sensible size are filters") {
  for (const std::string& name : filter_name_examples()) CHECK(is_filter_name(name));
  for (const char* name : {"", "box", "box0", "box-3", "box3x", "box3x3x3", "box99999", "sobel"}) {
    CHECK_FALSE(is_filter_name(name));
    check_contains(error_of([&] { (void)read_weights(name); }), "gaussian5");
  }
  check_contains(error_of([] { (void)read_weights("box3.txt"); }), "No such file");
}

TEST_CASE("NPY weights keep their type and shape, and must be finite") {
  const Array cube = array_of({3, 1, 1}, {1, 2, 3}).converted_to(ElementType::i16);
  const Array weights = weights_in(saved(encoded(".npy", {cube})));
  CHECK(weights.shape == cube.shape);
  CHECK(weights.type == ElementType::i16);
  check_contains(weights_refusal(encoded(".npy", {array_of({2}, {1, std::nan("")})})), "column 2");
}

TEST_CASE("one matrix, as people and programs save it") {
  for (const std::string text : {
           "1 -2 0.5\n4 5 6",
           "# title\n\n  1.0e+00\t-2   1/2 # note\n+4 5. 6\n\n",
           "\xEF\xBB\xBF\"1\",\"-2\",\"0.5\",\r\n,,,\r\n4,5,6,\r\n",
           "1, \u22122, .5\n4,\t5,\t6",
           "sep=;\n1;-2;0,5\n4;5;6",
           ";;;\n;1;-2;0,5\n;4;5;6",
           "1\t-2\t0,5\n4\t5\t6",
           "1 -2 0,5\n4 5 6",
           "1,-2,\"0,5\"\n4,5,6",
           "1 -2 0.5;\n4 5 6;",
           "[1 -2 0.5; 4 5 6]",
           "```csv\n1,-2,0.5\n4,5,6\n```",
           "% title\nk = [1, -2, ...\n 0.5 % note\n 4, 5, 6];",
           "[[ 1.  -2.\n   0.5]\n [ 4.   5.   6. ]]",
           "k = np.array([[2, -4, 1],\n  [8, 10, 12]], dtype=np.float32) / 2",
           "[\n [\n  1,\n  -2,\n  0.5\n ],\n [4, 5, 6]\n]",
           "[1, -2, 0.5],\n[4, 5, 6]",
           "((1, -2, 1 / 2), (4, 5, 6))",
           "float k[2][3] = {{1.0f, -2.f, 0.5f}, {4, 5, 6}};  // note",
       }) {
    CAPTURE(text);
    Array weights;
    CHECK(error_of([&] { weights = weights_in(saved(text)); }) == "");
    CHECK(weights.shape == Shape{2, 3});
    CHECK(values_of(weights) == Values{1, -2, 0.5, 4, 5, 6});
  }
}

TEST_CASE("printed matrices read back exactly") {
  check_property(100, [] {
    const Shape shape{*rc::gen::inRange<std::size_t>(1, 6), *rc::gen::inRange<std::size_t>(1, 6)};
    const auto separator = *rc::gen::element<std::string>(" ", "\t", ",", ", ", ";");
    const auto values =
        *rc::gen::container<Values>(shape[0] * shape[1], rc::gen::arbitrary<double>());
    std::string text;
    for (std::size_t i = 0; i < values.size(); ++i) {
      text += fmt::format("{:.17e}{}", values[i], (i + 1) % shape[1] == 0 ? "\n" : separator);
    }
    const Array weights = weights_in(saved(text));
    RC_ASSERT(weights.shape == shape);
    RC_ASSERT(values_of(weights) == values);
  });
}

TEST_CASE("bad text weights are refused with the line and the value") {
  check_contains(weights_refusal("1 2 3\n\n4 5"), "sample:3: \"4 5\" has 2 numbers");
  check_contains(weights_refusal("a,b\n1,2"), ":1: \"a\" is not a number");
  check_contains(weights_refusal("1 2\n3 nan"), ":2: \"nan\" is not a finite");
  check_contains(weights_refusal("1,2\n#DIV/0!,4"), ":2: \"#DIV/0!\" is not a number");
  check_contains(weights_refusal("1/0"), "\"1/0\" is not a finite");
  check_contains(weights_refusal("25% 50%"), "\"25%\"");
  check_contains(weights_refusal("(1),2,3"), "\"(1)\"");
  check_contains(weights_refusal("1,,3"), "column 2 is empty");
  check_contains(weights_refusal("1\t\n\t1"), ":2: column 1 is empty");
  check_contains(weights_refusal("[[1, 2], [3, 4]"), "\"]\" is missing");
  check_contains(weights_refusal("[[[1]]]"), "third dimension");
  check_contains(weights_refusal("[1 2 1]'"), "cannot follow");
  check_contains(weights_refusal("2 * [1 2 1]"), "cannot come before");
  check_contains(weights_refusal("# nothing\n"), "holds no numbers");
  check_contains(weights_refusal(""), "holds no numbers");
  check_contains(weights_refusal("PK\3\4"), "neither an NPY file nor text");
}

TEST_CASE("commas that could be read two ways are refused") {
  for (const char* text : {"0,25\n0,5\n0,25", "1,000,2", "1,250\t2", "1.250;0,5", "\"1,250\",2"}) {
    check_contains(weights_refusal(text), "is ambiguous");
  }
  CHECK(values_of(weights_in(saved("1,2\n3,4"))) == Values{1, 2, 3, 4});
  CHECK(values_of(weights_in(saved("1,250;2"))) == Values{1.25, 2});
}

}  // namespace cltune::testing

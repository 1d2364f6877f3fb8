#include "tests/helpers/errors.hpp"
#include "tests/helpers/property.hpp"
#include "tests/io/samples.hpp"

namespace cltune::testing {
namespace {

std::string npy_header(const std::string& type, const std::string& shape,
                       const std::string& fortran = "False") {
  return fmt::format("{{'descr': {}, 'fortran_order': {}, 'shape': {}, }}\n", type, fortran, shape);
}

}  // namespace

TEST_CASE("NPY keeps every type, shape and bit") {
  check_property(100, [] {
    const auto type = static_cast<ElementType>(*rc::gen::resize(100, rc::gen::inRange(0, 11)));
    const auto shape = *rc::gen::container<Shape>(*rc::gen::element<std::size_t>(0, 1, 2, 3, 4),
                                                  rc::gen::inRange<std::size_t>(0, 5));
    Array array = Array::zeros(type, shape);
    for (std::byte& byte : array.bytes) byte = std::byte{*rc::gen::arbitrary<unsigned char>()};
    const std::string bytes = encoded(".npy", {array});
    const ArrayFile back = decoded(bytes);
    const bool same = back.array.type == type && back.array.bytes == array.bytes;
    RC_ASSERT(same && !back.is_image);
    RC_ASSERT(back.array.shape == shape);
    RC_ASSERT((bytes.size() - array.bytes.size()) % 64 == 0U);
  });
}

TEST_CASE("NPY versions, byte orders, booleans and Fortran order") {
  const auto values = [](const std::string& bytes) { return values_of(decoded(bytes).array); };
  CHECK(values(npy_file(npy_header("'>u2'", "(1,)"), {1, 2}, 2)) == Values{258});
  CHECK(values(npy_file(npy_header("'<u2'", "(1L,)"), {1, 2}, 3)) == Values{513});
  CHECK(values(npy_file(npy_header("'|b1'", "(3,)"), {0, 1, 7})) == Values{0, 1, 1});
  CHECK(values(npy_file(npy_header("'|u1'", "(2, 3)", "True"), {1, 4, 2, 5, 3, 6})) ==
        Values{1, 2, 3, 4, 5, 6});
}

TEST_CASE("NPY files that hold no plain array are refused") {
  const auto refusal = [](const std::string& header) {
    return error_of([&] { decoded(npy_file(header, "12345678")); });
  };
  check_contains(refusal(npy_header("'<U2'", "(1,)")), "\"<U2\"");
  check_contains(refusal(npy_header("[('a', '<f8')]", "(1,)")), "records");
  check_contains(refusal(npy_header("'<f8'", "(4294967296, 4294967296)")), "damaged");
  check_contains(refusal(npy_header("'<f8'", "(-1,)")), "\"shape\"");
  check_contains(refusal(npy_header("'<f8'", "(0, 3)")), "followed by 8 bytes");
  check_contains(refusal(npy_header("'<f4'", "(1,)")), "followed by 4 bytes");
  check_contains(refusal("{}"), "\"descr\"");
}

}  // namespace cltune::testing

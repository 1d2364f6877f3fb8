#include "tuner/io/array_file.hpp"

#include <cmath>

#include "tests/helpers/errors.hpp"
#include "tests/helpers/property.hpp"
#include "tests/io/samples.hpp"
#include "tuner/io/sample_image.hpp"

namespace cltune::testing {

TEST_CASE("lossless images survive a round trip") {
  check_property(80, [] {
    const auto extension = *rc::gen::element<std::string>(".png", ".PNG", ".pgm", ".ppm");
    const std::size_t any_channels = *rc::gen::element(1, 2, 3, 4);
    const std::size_t channels = extension == ".pgm" ? 1 : extension == ".ppm" ? 3 : any_channels;
    const int white = *rc::gen::element(255, 65535);
    Shape shape{*rc::gen::inRange<std::size_t>(1, 12), *rc::gen::inRange<std::size_t>(1, 12)};
    if (channels > 1) shape.push_back(channels);
    Array array = Array::zeros(white == 255 ? ElementType::u8 : ElementType::u16, shape);
    for (std::byte& byte : array.bytes) byte = std::byte{*rc::gen::arbitrary<unsigned char>()};

    const ArrayFile back = decoded(encoded(extension, {array, true, false, 1.0 * white}));
    RC_ASSERT(back.array.shape == shape);
    RC_ASSERT(values_of(back.array) == values_of(array));
    RC_ASSERT(back.is_image && back.full_scale == white);
    RC_ASSERT(back.has_alpha == (channels % 2 == 0));
  });
}

TEST_CASE("every truncation is an error that names the file") {
  const ArrayFile image = make_sample_image(5, 4);
  for (const char* extension : {".png", ".jpg", ".ppm", ".npy"}) {
    const std::string bytes = encoded(extension, image);
    for (std::size_t length = 0; length < bytes.size(); ++length) {
      CAPTURE(length);
      const std::string error = error_of([&] { decoded(bytes.substr(0, length)); });
      check_contains(error, scratch("sample").string());
      check_contains(error, length == 0 ? "empty" : "truncated");
    }
  }
}

TEST_CASE("a changed byte gives an error or a consistent array") {
  const ArrayFile image = make_sample_image(9, 7);
  check_property(200, [&] {
    std::string bytes = encoded(*rc::gen::element(".png", ".jpg", ".ppm", ".npy"), image);
    const std::size_t at = *rc::gen::resize(100, rc::gen::inRange<std::size_t>(0, bytes.size()));
    bytes[at] = *rc::gen::arbitrary<char>();
    Array array;
    if (!error_of([&] { array = decoded(bytes).array; }).empty()) return;
    RC_ASSERT(array.bytes.size() == Array::zeros(array.type, array.shape).bytes.size());
  });
}

TEST_CASE("images round and saturate, and rescale only where they must") {
  const Array array = array_of({1, 6}, {-3, 0.4, 1.6, 100, 1e9, std::nan("")});
  const auto through = [&](const char* extension, double white) {
    return values_of(decoded(encoded(extension, {.array = array, .full_scale = white})).array);
  };
  CHECK(through(".png", 0) == Values{0, 0, 2, 100, 255, 0});
  CHECK(through(".png", 65535) == Values{0, 0, 2, 100, 65535, 0});
  CHECK(through(".pgm", 1023) == Values{0, 0, 2, 100, 1023, 0});
  CHECK(through(".png", 1023) == Values{0, 26, 102, 6406, 65535, 0});
  CHECK(through(".png", 100) == Values{0, 1, 4, 255, 255, 0});
}

TEST_CASE("a shape that the format cannot hold is refused, and the old file stays") {
  const auto refusal = [](const std::string& name, const Shape& shape) {
    write_file(scratch(name), "old");
    std::string error = error_of([&] { write_array_file(scratch(name), {array_of(shape, {})}); });
    CHECK(read_file(scratch(name)) == "old");
    return error;
  };
  check_contains(refusal("a.png", {7}), "a.png: PNG cannot hold an array of shape (7)");
  check_contains(refusal("a.png", {2, 2, 5}), "(2, 2, 5)");
  check_contains(refusal("a.png", {0, 2}), "(0, 2)");
  check_contains(refusal("a.jpg", {2, 2, 4}), "no alpha");
  check_contains(refusal("a.jpg", {1, 70000}), "longest side");
  check_contains(refusal("a.pgm", {2, 2, 3}), "grey");
  check_contains(refusal("a.ppm", {2, 2, 2}), "no alpha");
}

TEST_CASE("bad paths and foreign files are explained") {
  CHECK_NOTHROW(check_output_path("here.JPEG"));
  check_contains(error_of([] { check_output_path("a.tiff"); }), ".png, .jpg");
  check_contains(error_of([] { check_output_path(scratch("gone/a.png")); }), "no folder");
  check_contains(error_of([] { (void)read_array_file(scratch("gone.png")); }), "No such file");
  check_contains(error_of([] { decoded("GIF89a"); }), "not a PNG, JPEG, PGM, PPM or NPY");
}

}  // namespace cltune::testing

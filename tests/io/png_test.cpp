#include <cstdint>

#include "tests/helpers/errors.hpp"
#include "tests/io/samples.hpp"

namespace cltune::testing {
namespace {

std::string big_endian(std::size_t number) {
  return {static_cast<char>(number >> 24), static_cast<char>(number >> 16),
          static_cast<char>(number >> 8), static_cast<char>(number)};
}

std::string png_chunk(const std::string& name, const std::string& data) {
  std::uint32_t crc = ~0U;
  for (const unsigned char byte : name + data) {
    crc ^= byte;
    for (int bit = 0; bit < 8; ++bit) crc = crc >> 1 ^ (crc & 1) * 0xEDB88320;
  }
  return big_endian(data.size()) + name + data + big_endian(~crc);
}

struct PngLayout {
  std::size_t width;
  std::size_t height;
  char depth;
  char colour_type;
  char interlace = 0;
};

// Built without libpng, around one uncompressed deflate block. Each row starts with a 0.
std::string png_file(const PngLayout& layout, const std::string& rows,
                     const std::string& chunks = "") {
  std::size_t low = 1;
  std::size_t high = 0;
  for (const unsigned char byte : rows) {
    low += byte;
    high += low;
  }
  const auto length = static_cast<char>(rows.size());
  const std::string block{0x78, 1, 1, length, 0, static_cast<char>(~length), '\xFF'};
  const std::string format{layout.depth, layout.colour_type, 0, 0, layout.interlace};
  return "\x89PNG\r\n\x1A\n" +
         png_chunk("IHDR", big_endian(layout.width) + big_endian(layout.height) + format) + chunks +
         png_chunk("IDAT", block + rows + big_endian(high << 16 | low)) + png_chunk("IEND", "");
}

}  // namespace

TEST_CASE("PNG palettes and low depths expand to 8 bits") {
  CHECK(values_of(decoded(png_file({4, 1, 2, 0}, {0, 0b00011011})).array) ==
        Values{0, 85, 170, 255});
  const std::string palette = png_chunk("PLTE", {1, 2, 3, 4, 5, 6});
  CHECK(values_of(decoded(png_file({2, 1, 8, 3}, {0, 1, 0}, palette)).array) ==
        Values{4, 5, 6, 1, 2, 3});
  const ArrayFile clear =
      decoded(png_file({2, 1, 8, 3}, {0, 1, 0}, palette + png_chunk("tRNS", {9})));
  CHECK(clear.has_alpha);
  CHECK(values_of(clear.array) == Values{4, 5, 6, 255, 1, 2, 3, 9});
}

TEST_CASE("PNG samples stay raw, whatever the gamma or the interlacing") {
  const std::string gamma = png_chunk("gAMA", big_endian(100000));
  CHECK(values_of(decoded(png_file({1, 1, 16, 0}, {0, 1, 2}, gamma)).array) == Values{258});
  CHECK(values_of(decoded(png_file({2, 2, 8, 0, 1}, {0, 1, 0, 2, 0, 3, 4})).array) ==
        Values{1, 2, 3, 4});
}

TEST_CASE("damaged PNGs are refused") {
  const auto refusal = [](const std::string& bytes) { return error_of([&] { decoded(bytes); }); };
  check_contains(refusal(png_file({30000, 30000, 16, 6}, {0})), "cannot hold 30000x30000");
  check_contains(refusal(png_file({2000000000, 2000000000, 8, 0}, {0})), "over the limit");
  check_contains(refusal(png_file({1, 2, 8, 0}, {0, 1})), "damaged PNG");
  std::string flipped = png_file({1, 1, 8, 0}, {0, 'x'});
  flipped[flipped.rfind('x')] = 'y';
  check_contains(refusal(flipped), "damaged PNG");
}

}  // namespace cltune::testing

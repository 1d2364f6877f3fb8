#include "tuner/io/array_file.hpp"

#include <array>
#include <utility>

#include "tuner/io/formats.hpp"
#include "tuner/support/error.hpp"
#include "tuner/support/files.hpp"
#include "tuner/support/text.hpp"

namespace cltune {
namespace {

using Decoder = ArrayFile (*)(std::string_view);
using Encoder = std::string (*)(const ArrayFile&);

constexpr std::array<std::pair<std::string_view, Decoder>, 7> kDecoderBySignature{
    {{detail::kPngSignature, detail::decode_png},
     {detail::kJpegSignature, detail::decode_jpeg},
     {detail::kNpySignature, detail::decode_npy},
     {"P2", detail::decode_pnm},
     {"P3", detail::decode_pnm},
     {"P5", detail::decode_pnm},
     {"P6", detail::decode_pnm}}};

constexpr std::array<std::pair<std::string_view, Encoder>, 6> kEncoderByExtension{
    {{".png", detail::encode_png},
     {".jpg", detail::encode_jpeg},
     {".jpeg", detail::encode_jpeg},
     {".pgm", detail::encode_pgm},
     {".ppm", detail::encode_ppm},
     {".npy", detail::encode_npy}}};

ArrayFile decode_by_content(std::string_view bytes) {
  if (bytes.empty()) throw InputError("the file is empty");
  for (const auto& [signature, decode] : kDecoderBySignature) {
    if (bytes.starts_with(signature)) return decode(bytes);
    if (signature.starts_with(bytes)) throw InputError("the file is truncated");
  }
  if (bytes.starts_with("PK\3\4")) {
    throw InputError("it is a ZIP or NPZ archive; save one array with numpy.save");
  }
  throw InputError("it is not a PNG, JPEG, PGM, PPM or NPY file");
}

Encoder encoder_for(const std::filesystem::path& path) {
  const std::string wanted = to_lower(path.extension().string());
  std::vector<std::string> known;
  for (const auto& [extension, encode] : kEncoderByExtension) {
    if (extension == wanted) return encode;
    known.emplace_back(extension);
  }
  throw InputError("cannot write {}: the name must end in one of {}", path.string(), join(known));
}

}  // namespace

ArrayFile read_array_file(const std::filesystem::path& path) {
  // A device such as /dev/zero never ends.
  std::error_code ignored;
  if (std::filesystem::is_character_file(path, ignored)) {
    throw InputError("cannot read {}: it is a device, not a file", path.string());
  }
  const std::string bytes = read_file(path);
  try {
    return decode_by_content(bytes);
  } catch (const InputError& error) {
    throw InputError("cannot read {}: {}", path.string(), error.what());
  }
}

void check_output_path(const std::filesystem::path& path) {
  encoder_for(path);
  std::error_code ignored;
  if (path.has_parent_path() && !std::filesystem::is_directory(path.parent_path(), ignored)) {
    throw InputError("cannot write {}: there is no folder {}", path.string(),
                     path.parent_path().string());
  }
  if (std::filesystem::is_directory(path, ignored)) {
    throw InputError("cannot write {}: it is a folder", path.string());
  }
}

void write_array_file(const std::filesystem::path& path, const ArrayFile& file) {
  check_output_path(path);
  std::string bytes;
  try {
    if (file.is_complex && encoder_for(path) != detail::encode_npy) {
      throw InputError("an image cannot be complex; write an .npy file");
    }
    bytes = encoder_for(path)(file);
  } catch (const InputError& error) {
    throw InputError("cannot write {}: {}", path.string(), error.what());
  }
  write_file(path, bytes);
}

}  // namespace cltune

#include "tuner/onnx/external_data.hpp"

#include <algorithm>
#include <fstream>

#include "tuner/support/error.hpp"
#include "tuner/support/text.hpp"

namespace cltune::importer {
namespace {

/// A model from elsewhere must not make us read the user's other files, even through a link.
std::filesystem::path path_inside(const std::filesystem::path& folder,
                                  const std::string& location) {
  std::error_code failure;
  const auto home = std::filesystem::weakly_canonical(folder, failure);
  auto path = std::filesystem::weakly_canonical(home / location, failure);
  if (!failure && std::ranges::mismatch(home, path).in1 != home.end()) {
    throw InputError("its data are in \"{}\", which is outside the model's folder", location);
  }
  if (failure || !std::filesystem::is_regular_file(path, failure)) {
    throw InputError("its data are in \"{}\", which is missing; keep that file beside the model",
                     location);
  }
  return path;
}

}  // namespace

std::vector<std::byte> read_external_data(const std::filesystem::path& folder,
                                          const std::map<std::string, std::string>& entries,
                                          std::size_t size) {
  const auto number = [&](const std::string& key, std::size_t fallback) -> std::size_t {
    if (!entries.contains(key)) return fallback;
    const auto value = parse_integer(entries.at(key));
    if (!value || *value < 0) throw InputError("its data's {} is \"{}\"", key, entries.at(key));
    return *value;
  };
  if (!entries.contains("location")) throw InputError("its data are in a file that is not named");
  const std::string& location = entries.at("location");
  const std::filesystem::path path = path_inside(folder, location);
  const std::size_t offset = number("offset", 0);
  if (number("length", size) != size) {
    throw InputError("it has {} bytes, but its shape needs {}", number("length", size), size);
  }
  std::error_code failure;
  const std::size_t file_size = std::filesystem::file_size(path, failure);
  if (failure || offset + size > file_size) {
    throw InputError("its data end at byte {} of \"{}\", which has only {}; is that truncated?",
                     offset + size, location, file_size);
  }
  std::vector<std::byte> bytes(size);
  std::ifstream file(path, std::ios::binary);
  file.seekg(static_cast<std::streamoff>(offset));
  file.read(reinterpret_cast<char*>(bytes.data()), static_cast<std::streamsize>(size));
  if (!file) throw InputError("its data are in \"{}\", which cannot be read", location);
  return bytes;
}

}  // namespace cltune::importer

#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "tuner/io/array_file.hpp"
#include "tuner/support/files.hpp"

namespace cltune::testing {

using Values = std::vector<double>;
using Shape = std::vector<std::size_t>;

inline Values values_of(const Array& array) {
  Values values(array.count());
  for (std::size_t i = 0; i < values.size(); ++i) values[i] = array.get(i);
  return values;
}

inline Array array_of(const Shape& shape, const Values& values) {
  Array array = Array::zeros(ElementType::fp64, shape);
  for (std::size_t i = 0; i < values.size(); ++i) array.set(i, values[i]);
  return array;
}

/// A path in a folder that lasts as long as the test program.
inline std::filesystem::path scratch(const std::string& name) {
  static const TemporaryFolder folder;
  return folder / name;
}

inline std::string saved(std::string_view bytes) {
  const std::filesystem::path path = scratch("sample");
  write_file(path, bytes);
  return path.string();
}

inline ArrayFile decoded(std::string_view bytes) {
  return read_array_file(saved(bytes));
}

inline std::string encoded(const std::string& extension, const ArrayFile& file) {
  write_array_file(scratch("out" + extension), file);
  return read_file(scratch("out" + extension));
}

inline std::string npy_file(const std::string& header, const std::string& elements,
                            char version = 1) {
  std::string bytes = "\x93NUMPY";
  bytes += {version, 0, static_cast<char>(header.size()), 0};
  if (version > 1) bytes += {0, 0};
  return bytes + header + elements;
}

}  // namespace cltune::testing

#include "tuner/energy/sysfs.hpp"

#include <fcntl.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "tuner/energy/meter.hpp"
#include "tuner/support/descriptor.hpp"
#include "tuner/support/files.hpp"
#include "tuner/support/shell.hpp"
#include "tuner/support/text.hpp"

namespace cltune {
namespace {

struct Attribute {
  std::string text;
  int error = 0;
};

Attribute read_attribute(const std::filesystem::path& file) {
  const Descriptor descriptor(::open(file.c_str(), O_RDONLY | O_CLOEXEC));
  if (!descriptor) return {.error = errno};
  std::array<char, 128> bytes{};
  const ssize_t count = ::read(descriptor.get(), bytes.data(), bytes.size());
  if (count < 0) return {.error = errno};
  return {.text = std::string(trim(std::string_view(bytes.data(), count)))};
}

}  // namespace

std::filesystem::path sysfs_class(const std::string& name) {
  const std::string root = environment_variable("CLTUNE_SYSFS");
  return std::filesystem::path(root.empty() ? "/sys" : root) / "class" / name;
}

std::vector<std::filesystem::path> sysfs_entries(const std::filesystem::path& folder) {
  std::error_code ignored;
  std::vector<std::filesystem::path> entries(std::filesystem::directory_iterator(folder, ignored),
                                             std::filesystem::directory_iterator{});
  std::ranges::sort(entries);
  return entries;
}

bool sysfs_has(const std::filesystem::path& file) {
  std::error_code ignored;
  return std::filesystem::exists(file, ignored);
}

std::string sysfs_text(const std::filesystem::path& file) {
  return read_attribute(file).text;
}

double sysfs_number(const std::filesystem::path& file) {
  const auto [text, error] = read_attribute(file);
  if (error == EACCES) {
    throw MeterError("no permission to read {}; run as root, or allow it with: sudo chmod a+r {}",
                     file.string(), shell_word(file.string()));
  }
  if (error != 0) {
    throw MeterError("cannot read {}: {}", file.string(), std::generic_category().message(error));
  }
  const std::optional<double> number = parse_real(text);
  if (!number || !std::isfinite(*number)) {
    throw MeterError("{} holds \"{}\", which is not a number", file.string(), text);
  }
  return *number;
}

}  // namespace cltune

#include "tuner/io/weights.hpp"

#include <cmath>
#include <filesystem>
#include <utility>

#include "tuner/io/formats.hpp"
#include "tuner/io/named_filters.hpp"
#include "tuner/io/text_matrix.hpp"
#include "tuner/support/error.hpp"
#include "tuner/support/files.hpp"
#include "tuner/support/text.hpp"

namespace cltune {
namespace {

Weights weights_from_npy(std::string_view bytes) {
  ArrayFile file = detail::decode_npy(bytes);
  const Array& weights = file.array;
  const std::size_t parts = file.is_complex ? 2 : 1;
  const std::size_t rank = weights.shape.size() + 1 - parts;
  const std::size_t width = rank > 0 ? weights.shape[rank - 1] : 1;
  for (std::size_t i = 0; i < weights.count(); ++i) {
    if (std::isfinite(weights.get(i))) continue;
    throw InputError("the weight in row {}, column {} is {}, not a finite number",
                     i / parts / width + 1, i / parts % width + 1, weights.get(i));
  }
  return {std::move(file.array), true, file.is_complex};
}

Weights weights_from_file(const std::string& path) {
  constexpr std::size_t kMaxBytes = 256 << 20;
  constexpr std::size_t kMaxTextBytes = 16 << 20;
  // Read once, so that a pipe works too.
  const std::string bytes = read_file(path, kMaxBytes);
  if (!bytes.starts_with(detail::kNpySignature)) {
    if (bytes.size() > kMaxTextBytes) {
      throw InputError("{} is larger than the limit of {} for text", path,
                       format_bytes(kMaxTextBytes));
    }
    return {detail::parse_text_matrix(normalise_text(bytes), path)};
  }
  try {
    return weights_from_npy(bytes);
  } catch (const InputError& error) {
    throw InputError("cannot read {}: {}", path, error.what());
  }
}

}  // namespace

Weights read_weights(const std::string& file_or_name) {
  std::error_code ignored;
  const auto status = std::filesystem::status(file_or_name, ignored);
  const bool exists = std::filesystem::exists(status);
  if (!exists || std::filesystem::is_directory(status)) {
    if (auto filter = detail::named_filter(file_or_name)) return {std::move(*filter)};
  }
  if (exists || file_or_name.find_first_of("./") != std::string::npos) {
    return weights_from_file(file_or_name);
  }
  throw InputError(
      "\"{}\" is neither a file nor a filter's name\n"
      "  names are like {}; sizes go from 1 to {}",
      file_or_name, join(filter_name_examples()), detail::kMaxNamedFilterSide);
}

}  // namespace cltune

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

Array weights_from_npy(std::string_view bytes) {
  Array weights = detail::decode_npy(bytes).array.converted_to(ElementType::fp64);
  if (weights.shape.size() > 2) {
    throw InputError("weights have one or two dimensions, not {}", weights.shape.size());
  }
  while (weights.shape.size() < 2) weights.shape.insert(weights.shape.begin(), 1);
  for (std::size_t i = 0; i < weights.count(); ++i) {
    if (std::isfinite(weights.get(i))) continue;
    throw InputError("the weight in row {}, column {} is {}, not a finite number",
                     i / weights.shape[1] + 1, i % weights.shape[1] + 1, weights.get(i));
  }
  return weights;
}

Array weights_from_file(const std::string& path) {
  constexpr std::size_t kMaxBytes = 16 << 20;
  // Read once, so that a pipe works too.
  const std::string bytes = read_file(path, kMaxBytes);
  if (!bytes.starts_with(detail::kNpySignature)) {
    return detail::parse_text_matrix(normalise_text(bytes), path);
  }
  try {
    return weights_from_npy(bytes);
  } catch (const InputError& error) {
    throw InputError("cannot read {}: {}", path, error.what());
  }
}

}  // namespace

Array read_weights(const std::string& file_or_name) {
  std::error_code ignored;
  const auto status = std::filesystem::status(file_or_name, ignored);
  const bool exists = std::filesystem::exists(status);
  if (!exists || std::filesystem::is_directory(status)) {
    if (auto filter = detail::named_filter(file_or_name)) return std::move(*filter);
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

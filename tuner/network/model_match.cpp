#include "tuner/network/model_match.hpp"

#include "tuner/support/error.hpp"
#include "tuner/support/text.hpp"

namespace cltune {
namespace {

/// Zeros of a stored shape, such as "1x3x224x224". Empty if no tensor can have it.
std::optional<Array> zeros_of_stored_shape(const std::string& text, const ModelInput& input) {
  constexpr std::int64_t kMostElements = std::int64_t{1} << 31;
  if (text == "1" && input.shape.empty()) return Array::zeros(input.type, {});
  std::vector<std::size_t> shape;
  std::int64_t count = 1;
  for (const std::string& word : split(text, 'x')) {
    const std::int64_t side = parse_integer(word).value_or(-1);
    if (side < 0 || side >= kMostElements || count * side >= kMostElements) return std::nullopt;
    count *= side;
    shape.push_back(side);
  }
  return Array::zeros(input.type, shape);
}

std::string key_or_nothing(const Model& model, const LoweringOptions& options) {
  try {
    return model.lower(options).key;
  } catch (const InputError&) {
    return "";
  }
}

std::string key_as_swept(const Model& model, const NetworkResult& network) {
  const std::vector<ModelInput> inputs = model.inputs();
  const std::vector<std::string> shapes = split(network.input, '+');
  LoweringOptions options{.precision = parse_element_type(network.precision)};
  for (std::size_t i = 0; i < inputs.size(); ++i) {
    auto zeros = i < shapes.size() ? zeros_of_stored_shape(shapes[i], inputs[i]) : std::nullopt;
    if (!zeros) return "";
    options.given[inputs[i].name] = {network.name, std::move(*zeros)};
  }
  return key_or_nothing(model, options);
}

}  // namespace

ModelMatch::ModelMatch(const std::filesystem::path& path) : name_(path.filename()) {
  std::error_code ignored;
  if (std::filesystem::exists(path, ignored)) model_.emplace(path);
}

bool ModelMatch::operator()(const NetworkResult& network) {
  if (!model_) return network.name == name_;
  // Inputs that were made constants are not stored, and without them the model has no layers.
  if (split(network.input, '+').size() < model_->inputs().size()) {
    return network.name == name_ && key_or_nothing(*model_, {}).empty();
  }
  const auto [key, is_new] = keys_.try_emplace({network.precision, network.input});
  if (is_new) key->second = key_as_swept(*model_, network);
  return key->second == network.key;
}

}  // namespace cltune

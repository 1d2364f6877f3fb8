#include <algorithm>

#include "tuner/api/boundary.hpp"
#include "tuner/api/state.hpp"
#include "tuner/network/classes.hpp"
#include "tuner/network/model_inputs.hpp"
#include "tuner/support/text.hpp"

namespace cltune::v1 {
namespace {

std::size_t checked_side(std::string_view option, std::size_t side) {
  constexpr std::size_t kLongestSide = std::numeric_limits<std::int32_t>::max();
  if (side > 0 && side <= kLongestSide) return side;
  throw InputError(fmt::format("{} takes 1 to {}; it was given {}", option, kLongestSide, side));
}

std::vector<NetworkPort> public_ports(const cltune::Network& network,
                                      const std::vector<Port>& ports) {
  std::vector<NetworkPort> all;
  all.reserve(ports.size());
  for (const Port& port : ports) {
    all.push_back({port.name, name_of(network.tensors[port.tensor].type), port.shape});
  }
  return all;
}

/// Zeros stand for the data, which come later.
GivenTensor tensor_of_shape(const std::vector<ModelInput>& declared, const std::string& name,
                            const std::vector<std::size_t>& shape) {
  const auto input = std::ranges::find(declared, name, &ModelInput::name);
  if (input == declared.end()) throw InputError("the model has no input \"" + name + "\"");
  return {"the given shape", Array::zeros(input->type, shape)};
}

}  // namespace

NetworkOptions::NetworkOptions() {
  detail::Access::edit(*this);
}

NetworkOptions& NetworkOptions::precision(const std::string& type) {
  const std::optional<ElementType> parsed = parse_element_type(type);
  if (parsed != ElementType::fp16 && parsed != ElementType::fp32) {
    throw InputError("precision takes fp16 or fp32; it was given \"" + type + "\"");
  }
  detail::Access::edit(*this).lowering.precision = parsed;
  return *this;
}

NetworkOptions& NetworkOptions::batch(std::size_t count) {
  detail::Access::edit(*this).lowering.batch = checked_side("batch", count);
  return *this;
}

NetworkOptions& NetworkOptions::size(std::size_t width, std::size_t height) {
  detail::Access::edit(*this).lowering.width_and_height =
      std::pair(checked_side("size", width), checked_side("size", height));
  return *this;
}

NetworkOptions& NetworkOptions::shape(const std::string& input,
                                      const std::vector<std::size_t>& sides) {
  std::size_t count = 1;
  for (const std::size_t side : sides) {
    count = checked_side("a shape's product", count * checked_side("shape", side));
  }
  detail::Access::edit(*this).shapes[input] = sides;
  return *this;
}

Network Network::load(const std::filesystem::path& onnx_file, const NetworkOptions& options) {
  return detail::with_public_errors([&] {
    const Model model(onnx_file);
    auto [lowering, shapes] = *detail::Access::state(options);
    detail::NetworkState state{.declared = model.inputs()};
    for (const auto& [name, shape] : shapes) {
      lowering.given[name] = tensor_of_shape(state.declared, name, shape);
    }
    state.network = model.lower(lowering);
    for (const auto& [name, shape] : shapes) {
      if (std::ranges::count(state.network.inputs, name, &Port::name) > 0) continue;
      throw InputError("the model needs the values of \"" + name + "\" before it runs");
    }
    state.labels = labels_in_metadata(state.network, state.network.notes);
    return detail::Access::make<Network>(std::move(state));
  });
}

std::string Network::name() const {
  return detail::Access::state(*this)->network.name;
}

std::vector<NetworkPort> Network::inputs() const {
  const cltune::Network& network = detail::Access::state(*this)->network;
  return public_ports(network, network.inputs);
}

std::vector<NetworkPort> Network::outputs() const {
  const cltune::Network& network = detail::Access::state(*this)->network;
  return public_ports(network, network.outputs);
}

std::vector<std::string> Network::notes() const {
  return detail::Access::state(*this)->network.notes;
}

Network& Network::labels(const std::filesystem::path& file) {
  std::vector<std::string> read = detail::with_public_errors(
      [&] { return read_labels(file, detail::Access::state(*this)->network); });
  detail::Access::edit(*this).labels = std::move(read);
  return *this;
}

Network& Network::photo_setting(const std::string& name, const std::string& value) {
  const std::vector<std::string> names{"mean", "std", "crop_pct", "interpolation"};
  if (std::ranges::count(names, name) == 0) {
    throw InputError(fmt::format("unknown photo setting \"{}\"{}", name, suggest(name, names)));
  }
  detail::with_public_errors([&] { Preprocessing().set(name, value, name); });
  detail::Access::edit(*this).photo_settings[name] = value;
  return *this;
}

}  // namespace cltune::v1

#include "tuner/network/session.hpp"

#include <algorithm>
#include <cmath>
#include <set>

#include "tuner/api/boundary.hpp"
#include "tuner/api/state.hpp"
#include "tuner/device/drivers.hpp"
#include "tuner/measure/statistics.hpp"
#include "tuner/network/classes.hpp"
#include "tuner/network/layer_configs.hpp"
#include "tuner/network/model_inputs.hpp"
#include "tuner/support/text.hpp"

namespace cltune::v1 {

struct detail::SessionState {
  /// Without its weights, which the device has.
  NetworkState model;
  cltune::Device device;
  std::shared_ptr<cltune::Session> session;
  /// The names of the inputs that have not been given.
  std::shared_ptr<std::set<std::string>> missing = std::make_shared<std::set<std::string>>();
};

namespace {

std::size_t place_of_port(const std::vector<Port>& ports, const std::string& name,
                          std::string_view kind) {
  std::vector<std::string> names(ports.size());
  std::ranges::transform(ports, names.begin(), &Port::name);
  const auto found = name.empty() ? names.begin() : std::ranges::find(names, name);
  if (found != names.end()) return found - names.begin();
  throw InputError(fmt::format("the network has no {} \"{}\"{}", kind, name, suggest(name, names)));
}

void send_input(const detail::SessionState& state, std::size_t place, const Array& array) {
  state.session->set_input(place, array);
  state.missing->erase(state.model.network.inputs[place].name);
}

Array fetch_output(const detail::SessionState& state, const std::string& name) {
  const std::size_t place = place_of_port(state.model.network.outputs, name, "output");
  if (!state.session->has_run()) throw InputError("the network has not run yet");
  return detail::with_public_errors([&] { return state.session->output(place); });
}

Repeats repeats_of(std::size_t runs) {
  if (runs == 0) throw InputError("a time needs at least one run");
  return {runs, HUGE_VAL};
}

}  // namespace

Session::Session(const Network& network, const std::vector<Device>& devices,
                 const Database& database) {
  detail::with_public_errors([&] {
    std::vector<cltune::Device> offered;
    offered.reserve(devices.size());
    for (const Device& each : devices) offered.push_back(detail::Access::state(each)->device);
    const Store store(database.path(), Store::Access::read);
    detail::SessionState& state = detail::Access::edit(*this);
    state.model = *detail::Access::state(network);
    cltune::Network& lowered = state.model.network;
    state.device = choose_network_device(lowered, offered, store);
    // The caller's own OpenCL code should still see every registered driver.
    if (std::ranges::count(registered_drivers(), state.device.library) == 0) {
      load_only_driver(state.device.library);
    }
    state.session = std::make_shared<cltune::Session>(lowered, state.device, store);
    for (Tensor& tensor : lowered.tensors) tensor.constant.reset();
    for (const Port& port : lowered.inputs) state.missing->insert(port.name);
  });
}

Device Session::device() const {
  return detail::Access::make<Device>(detail::DeviceState{detail::Access::state(*this)->device});
}

std::vector<std::string> Session::notes() const {
  return detail::Access::state(*this)->session->notes();
}

Session& Session::input_bytes(const std::string& name, const std::string& type,
                              std::span<const std::byte> bytes) {
  const detail::SessionState& state = *detail::Access::state(*this);
  const cltune::Network& network = state.model.network;
  const std::size_t place = place_of_port(network.inputs, name, "input");
  const Port& port = network.inputs[place];
  const Tensor& tensor = network.tensors[port.tensor];
  const std::optional<ElementType> element = parse_element_type(type);
  if (!element) {
    throw InputError(
        fmt::format("unknown type \"{}\"{}", type, suggest(type, element_type_names())));
  }
  if (bytes.size() != tensor.count * size_of(*element)) {
    throw InputError(fmt::format("the input \"{}\" is {}, which is {} bytes of {}; it was given {}",
                                 port.name, describe_sides(port.shape),
                                 tensor.count * size_of(*element), type, bytes.size()));
  }
  detail::with_public_errors([&] {
    send_input(state, place,
               in_type_of_input({*element, port.shape, {bytes.begin(), bytes.end()}}, "the array",
                                {port.name, tensor.type}));
  });
  return *this;
}

Session& Session::photos(const std::string& name, const std::vector<std::filesystem::path>& files) {
  const detail::SessionState& state = *detail::Access::state(*this);
  const cltune::Network& network = state.model.network;
  const std::size_t place = place_of_port(network.inputs, name, "input");
  detail::with_public_errors([&] {
    InputFiles read;
    for (const std::filesystem::path& file : files) read.add(file);
    if (!read.are_photos()) {
      throw InputError(files.empty() ? "no photo is given" : files[0].string() + " is no photo");
    }
    const Port& port = network.inputs[place];
    const ModelInput& input =
        *std::ranges::find(state.model.declared, port.name, &ModelInput::name);
    send_input(state, place,
               photos_for_port(read, input, network, port, state.model.photo_settings));
  });
  return *this;
}

Session& Session::run() {
  const detail::SessionState& state = *detail::Access::state(*this);
  if (!state.missing->empty()) {
    throw InputError("the input \"" + *state.missing->begin() + "\" has not been given");
  }
  detail::with_public_errors([&] { state.session->run(); });
  return *this;
}

std::vector<float> Session::output(const std::string& name) const {
  const Array array =
      fetch_output(*detail::Access::state(*this), name).converted_to(ElementType::fp32);
  std::vector<float> values(array.count());
  std::ranges::copy(array.bytes, std::as_writable_bytes(std::span(values)).begin());
  return values;
}

std::vector<std::byte> Session::output_bytes(const std::string& name) const {
  return fetch_output(*detail::Access::state(*this), name).bytes;
}

std::vector<Prediction> Session::top(std::size_t count, std::size_t item) const {
  const detail::SessionState& state = *detail::Access::state(*this);
  const cltune::Network& network = state.model.network;
  if (!class_count(network)) throw InputError(network.name + " scores no classes");
  if (count == 0) return {};
  const auto items = top_classes(network, fetch_output(state, ""), count);
  if (item >= items.size()) {
    throw InputError(fmt::format("a batch of {} has no item {}", items.size(), item));
  }
  const std::vector<std::string>& labels = state.model.labels;
  std::vector<Prediction> predictions;
  predictions.reserve(items[item].size());
  for (const RankedClass& each : items[item]) {
    predictions.push_back({each.index, labels.empty() ? "" : labels[each.index], each.probability});
  }
  return predictions;
}

double Session::latency_ms(std::size_t runs) {
  return detail::with_public_errors(
      [&] { return median(time_runs(*detail::Access::state(*this)->session, repeats_of(runs))); });
}

std::vector<LayerTime> Session::time_layers(std::size_t runs) {
  const detail::SessionState& state = *detail::Access::state(*this);
  const std::vector<double> times = detail::with_public_errors(
      [&] { return cltune::time_layers(*state.session, repeats_of(runs)); });
  std::vector<LayerTime> layers;
  layers.reserve(times.size());
  for (std::size_t place = 0; place < times.size(); ++place) {
    const Layer& layer = state.model.network.layers[place];
    const LayerChoice& choice = state.session->choices()[place];
    layers.push_back({layer.name, layer.problem, detail::spelled(layer.the_case),
                      detail::spelled(choice.config), name_of(choice.source), times[place],
                      choice.flops});
  }
  return layers;
}

}  // namespace cltune::v1

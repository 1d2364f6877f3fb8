#include "tuner/network/packed_network.hpp"

#include <sys/mman.h>
#include <unistd.h>

#include <fstream>

#include "tuner/support/error.hpp"
#include "tuner/support/files.hpp"
#include "tuner/support/json.hpp"

// The file is the network's outline as CBOR, and then the bytes of each constant in turn.
namespace cltune {
namespace {

Json packed_ports(const std::vector<Port>& ports) {
  Json list = Json::array();
  for (const auto& [name, tensor, shape] : ports)
    list.push_back(Json::array({name, tensor, shape}));
  return list;
}

std::vector<Port> unpacked_ports(const Json& list) {
  std::vector<Port> ports;
  ports.reserve(list.size());
  for (const Json& port : list) ports.push_back({port.at(0), port.at(1), port.at(2)});
  return ports;
}

Json outline_of(const Network& network) {
  Json tensors = Json::array();
  for (const auto& [name, type, count, constant] : network.tensors) {
    tensors.push_back(Json::array({name, type, count, constant ? Json(constant->shape) : Json()}));
  }
  Json layers = Json::array();
  for (const auto& [name, operators, problem, the_case, bound] : network.layers) {
    layers.push_back(Json::array({name, operators, problem, json_of(the_case), bound}));
  }
  return {{"name", network.name},
          {"key", network.key},
          {"precision", network.precision},
          {"batch", network.batch},
          {"tensors", tensors},
          {"layers", layers},
          {"inputs", packed_ports(network.inputs)},
          {"outputs", packed_ports(network.outputs)}};
}

}  // namespace

PackedNetwork::PackedNetwork(const Network& network, const std::filesystem::path& database)
    : file_(::memfd_create("cltune-network", MFD_CLOEXEC)) {
  Json outline = outline_of(network);
  outline["database"] = database.string();
  std::string bytes;
  Json::to_cbor(outline, bytes);
  std::ofstream file(path(), std::ios::binary);
  file << bytes;
  for (const Tensor& tensor : network.tensors) {
    if (!tensor.constant) continue;
    const std::vector<std::byte>& data = tensor.constant->bytes;
    file.write(reinterpret_cast<const char*>(data.data()), std::ssize(data));
  }
  if (!file.flush()) throw Error("cannot hold a copy of {}: {}", network.name, last_system_error());
}

std::string PackedNetwork::path() const {
  return fmt::format("/proc/{}/fd/{}", ::getpid(), file_.get());
}

UnpackedNetwork unpack_network(const std::string& path) {
  std::ifstream file(path, std::ios::binary);
  const Json outline = Json::from_cbor(file, false, false);
  if (outline.is_discarded()) throw Error("cannot read the tuner's network from {}", path);
  Network network{.name = outline.at("name"),
                  .key = outline.at("key"),
                  .precision = outline.at("precision"),
                  .batch = outline.at("batch"),
                  .inputs = unpacked_ports(outline.at("inputs")),
                  .outputs = unpacked_ports(outline.at("outputs"))};
  for (const Json& layer : outline.at("layers")) {
    network.layers.push_back(
        {layer.at(0), layer.at(1), layer.at(2), named_values_from(layer.at(3)), layer.at(4)});
  }
  for (const Json& packed : outline.at("tensors")) {
    network.tensors.push_back({packed.at(0), packed.at(1), packed.at(2)});
    if (packed.at(3).is_null()) continue;
    Array array = Array::zeros(packed.at(1), packed.at(3));
    if (!file.read(reinterpret_cast<char*>(array.bytes.data()), std::ssize(array.bytes))) {
      throw Error("cannot read the tuner's weights from {}", path);
    }
    network.tensors.back().constant = std::make_shared<const Array>(std::move(array));
  }
  return {std::move(network), outline.at("database").get<std::string>()};
}

}  // namespace cltune

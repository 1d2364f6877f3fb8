// The only file that sees protobuf. ONNX's checker is not used: it refuses files newer than itself.

#include "tuner/onnx/reader.hpp"

#include "tuner/support/error.hpp"

#if CLTUNE_ONNX

#include <onnx/onnx_pb.h>

#include <algorithm>
#include <bit>
#include <cerrno>
#include <cstring>
#include <fstream>
#include <span>

#include "tuner/onnx/external_data.hpp"

namespace cltune::importer {
namespace {

static_assert(std::endian::native == std::endian::little, "ONNX's raw data are little-endian");

/// The length of the printable UTF-8 character with which the text starts; 0 if there is none.
std::size_t character_length(std::string_view text) {
  const auto lead = static_cast<unsigned char>(text[0]);
  if (lead < 0x80) return lead >= 0x20 && lead != 0x7F ? 1 : 0;
  const auto length = static_cast<std::size_t>(std::countl_one(lead));
  if (length < 2 || length > 4 || length > text.size()) return 0;
  std::uint32_t code = lead & (0x7FU >> length);
  for (const char next : text.substr(1, length - 1)) {
    if ((next & 0xC0) != 0x80) return 0;
    code = code << 6 | (next & 0x3F);
  }
  const std::uint32_t least = length == 2 ? 0xA0 : 1U << (5 * length - 4);
  return code >= least && code <= 0x10FFFF && (code < 0xD800 || code > 0xDFFF) ? length : 0;
}

/// Names reach terminals and JSON, so bytes that are not text are spelled out.
std::string printable(std::string_view text, std::string_view allowed = "") {
  std::string result;
  while (!text.empty()) {
    const std::size_t length =
        allowed.find(text[0]) != std::string_view::npos ? 1 : character_length(text);
    result += length > 0 ? std::string(text.substr(0, length))
                         : fmt::format("\\x{:02x}", static_cast<unsigned char>(text[0]));
    text.remove_prefix(std::max<std::size_t>(length, 1));
  }
  return result;
}

void parse(const std::filesystem::path& path, google::protobuf::MessageLite& message,
           const char* what) {
  std::error_code failure;
  if (std::filesystem::is_directory(path, failure)) throw InputError("it is a folder");
  std::ifstream file(path, std::ios::binary);
  if (!file) throw InputError("it cannot be read: {}", std::generic_category().message(errno));
  if (file.peek() == std::ifstream::traits_type::eof()) throw InputError("the file is empty");
  if (!message.ParseFromIstream(&file)) {
    throw InputError("it is not an ONNX {}, or is truncated or damaged", what);
  }
}

/// Narrow types lie in the low bytes of a wider field.
template <typename Field>
std::vector<std::byte> bytes_of_field(const Field& field, std::size_t count, std::size_t size) {
  if (static_cast<std::size_t>(field.size()) != count) {
    throw InputError("it has {} values, but its shape needs {}", field.size(), count);
  }
  std::vector<std::byte> bytes(count * size);
  for (std::size_t i = 0; i < count; ++i) std::memcpy(&bytes[i * size], field.data() + i, size);
  return bytes;
}

std::vector<std::byte> bytes_of(onnx::TensorProto& tensor, ElementType type, std::size_t count,
                                const std::filesystem::path& folder) {
  const std::size_t size = size_of(type);
  if (tensor.data_location() == onnx::TensorProto::EXTERNAL) {
    std::map<std::string, std::string> entries;
    for (const auto& entry : tensor.external_data()) {
      entries[entry.key()] = printable(entry.value());
    }
    return read_external_data(folder, entries, count * size);
  }
  if (tensor.has_raw_data()) {
    // Taken out of the message, so that the weights are never all held twice.
    const std::string raw = std::move(*tensor.mutable_raw_data());
    if (raw.size() != count * size) {
      throw InputError("it has {} bytes, but its shape needs {}", raw.size(), count * size);
    }
    const auto bytes = std::as_bytes(std::span(raw));
    return {bytes.data(), bytes.data() + bytes.size()};
  }
  switch (type) {
    case ElementType::fp32:
      return bytes_of_field(tensor.float_data(), count, size);
    case ElementType::fp64:
      return bytes_of_field(tensor.double_data(), count, size);
    case ElementType::i64:
      return bytes_of_field(tensor.int64_data(), count, size);
    case ElementType::u32:
    case ElementType::u64:
      return bytes_of_field(tensor.uint64_data(), count, size);
    default:
      return bytes_of_field(tensor.int32_data(), count, size);
  }
}

std::string tensor_of_type(std::int64_t data_type) {
  return "a tensor of " + data_type_name(data_type);
}

/// Empty if the type is not supported.
std::optional<Array> array_of(onnx::TensorProto& tensor, const std::filesystem::path& path) {
  const auto type = element_type_of(tensor.data_type());
  if (!type) return std::nullopt;
  try {
    const Shape shape(tensor.dims().begin(), tensor.dims().end());
    const std::filesystem::path folder = std::filesystem::absolute(path).parent_path();
    return Array{
        *type, {shape.begin(), shape.end()}, bytes_of(tensor, *type, element_count(shape), folder)};
  } catch (const InputError& error) {
    throw InputError("the tensor \"{}\": {}", printable(tensor.name()), error.what());
  }
}

Attribute attribute_of(onnx::AttributeProto& attribute, const std::filesystem::path& path) {
  using Proto = onnx::AttributeProto;
  switch (attribute.type()) {
    case Proto::INT:
      return attribute.i();
    case Proto::FLOAT:
      return attribute.f();
    case Proto::STRING:
      return printable(attribute.s());
    case Proto::INTS:
      return Integers(attribute.ints().begin(), attribute.ints().end());
    case Proto::FLOATS:
      return std::vector(attribute.floats().begin(), attribute.floats().end());
    case Proto::TENSOR:
      if (auto array = array_of(*attribute.mutable_t(), path)) {
        return std::make_shared<const Array>(std::move(*array));
      }
      return Unsupported{tensor_of_type(attribute.t().data_type())};
    default:
      return Unsupported{"of the kind " + Proto::AttributeType_Name(attribute.type())};
  }
}

bool is_default_domain(const std::string& domain) {
  return domain.empty() || domain == "ai.onnx";
}

Node node_of(onnx::NodeProto& proto, std::size_t place, const std::filesystem::path& path) {
  Node node{printable(proto.name()), printable(proto.op_type())};
  if (node.name.empty()) node.name = fmt::format("{}_{}", node.op, place);
  if (!is_default_domain(proto.domain())) node.op = printable(proto.domain()) + "." + node.op;
  for (const std::string& name : proto.input()) node.inputs.push_back(printable(name));
  for (const std::string& name : proto.output()) node.outputs.push_back(printable(name));
  for (onnx::AttributeProto& attribute : *proto.mutable_attribute()) {
    node.attributes[printable(attribute.name())] = attribute_of(attribute, path);
  }
  return node;
}

Shape declared_shape(const onnx::ValueInfoProto& proto) {
  Shape shape;
  for (const auto& side : proto.type().tensor_type().shape().dim()) {
    shape.push_back(side.has_dim_value() ? side.dim_value() : -1);
  }
  return shape;
}

void add_input(const onnx::ValueInfoProto& proto, Graph& graph) {
  const std::string name = printable(proto.name());
  if (graph.initializers.contains(name) || graph.unsupported.contains(name)) return;
  const auto& tensor = proto.type().tensor_type();
  const auto type = element_type_of(tensor.elem_type());
  if (!type) {
    graph.unsupported[name] =
        proto.type().has_tensor_type() ? tensor_of_type(tensor.elem_type()) : "not a tensor";
    return;
  }
  graph.inputs.push_back({name, *type});
  if (tensor.has_shape()) graph.inputs.back().shape = declared_shape(proto);
}

}  // namespace

Graph read_graph(const std::filesystem::path& path) {
  onnx::ModelProto model;
  parse(path, model, "model");
  if (!model.has_graph()) throw InputError("it has no graph: it is truncated, or not a model");
  Graph graph;
  for (const auto& opset : model.opset_import()) {
    if (is_default_domain(opset.domain())) graph.opset = opset.version();
  }
  if (model.opset_import().empty()) throw InputError("it names no operator set; is it truncated?");
  for (const auto& entry : model.metadata_props()) {
    graph.metadata[printable(entry.key())] = printable(entry.value(), "\n\r\t");
  }
  onnx::GraphProto& proto = *model.mutable_graph();
  for (onnx::TensorProto& tensor : *proto.mutable_initializer()) {
    const std::string name = printable(tensor.name());
    if (auto array = array_of(tensor, path)) {
      graph.initializers[name] = std::make_shared<const Array>(std::move(*array));
    } else {
      graph.unsupported[name] = tensor_of_type(tensor.data_type());
    }
  }
  for (const auto& sparse : proto.sparse_initializer()) {
    graph.unsupported[printable(sparse.values().name())] = "a sparse tensor";
  }
  for (const auto& input : proto.input()) add_input(input, graph);
  for (const auto& output : proto.output()) {
    graph.outputs.push_back(printable(output.name()));
    graph.output_shapes[graph.outputs.back()] = declared_shape(output);
  }
  for (onnx::NodeProto& node : *proto.mutable_node()) {
    graph.nodes.push_back(node_of(node, graph.nodes.size(), path));
  }
  return graph;
}

Array read_tensor(const std::filesystem::path& path) {
  onnx::TensorProto tensor;
  parse(path, tensor, "tensor");
  if (auto array = array_of(tensor, path)) return std::move(*array);
  if (tensor.data_type() == 0) throw InputError("it is not an ONNX tensor");
  throw InputError("it is {}, which is not supported", tensor_of_type(tensor.data_type()));
}

}  // namespace cltune::importer

#else

namespace cltune::importer {

constexpr const char* kWithoutOnnx =
    "this cltune was built without ONNX; install libonnx-dev and libprotobuf-dev, and build it "
    "again with -DCLTUNE_ONNX=ON";

Graph read_graph(const std::filesystem::path& /*path*/) {
  throw InputError(kWithoutOnnx);
}

Array read_tensor(const std::filesystem::path& /*path*/) {
  throw InputError(kWithoutOnnx);
}

}  // namespace cltune::importer

#endif

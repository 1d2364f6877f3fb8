#include "tuner/onnx/model.hpp"

#include "tuner/onnx/lowering.hpp"
#include "tuner/onnx/operators.hpp"
#include "tuner/onnx/reader.hpp"
#include "tuner/support/error.hpp"

namespace cltune {
namespace {

template <typename Work>
auto naming_file(const std::filesystem::path& path, const Work& work) {
  try {
    return work();
  } catch (const InputError& error) {
    throw InputError("{}: {}", path.string(), error.what());
  }
}

}  // namespace

struct Model::State {
  std::filesystem::path path;
  importer::Graph graph;
};

Model::Model(const std::filesystem::path& path)
    : state_(naming_file(path, [&] {
        auto state = std::make_shared<State>(State{path, importer::read_graph(path)});
        importer::order_nodes(state->graph);
        importer::check_support(state->graph);
        return state;
      })) {}

std::vector<ModelInput> Model::inputs() const {
  std::vector<ModelInput> inputs;
  inputs.reserve(state_->graph.inputs.size());
  for (const importer::GraphInput& input : state_->graph.inputs) {
    inputs.push_back({input.name, input.type});
    for (const std::int64_t side : input.shape.value_or(importer::Shape())) {
      inputs.back().shape.push_back(side < 0 ? std::nullopt : std::optional<std::size_t>(side));
    }
  }
  return inputs;
}

std::map<std::string, std::string> Model::metadata() const {
  return state_->graph.metadata;
}

Network Model::lower(const LoweringOptions& options) const {
  Network network =
      naming_file(state_->path, [&] { return importer::lower_graph(state_->graph, options); });
  network.name = state_->path.filename();
  network.metadata = metadata();
  return network;
}

Array read_tensor_file(const std::filesystem::path& path) {
  return naming_file(path, [&] { return importer::read_tensor(path); });
}

}  // namespace cltune

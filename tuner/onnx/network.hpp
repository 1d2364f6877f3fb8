#pragma once

#include <cstddef>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "tuner/space/case.hpp"
#include "tuner/support/array.hpp"

namespace cltune {

/// The contents of one flat buffer.
struct Tensor {
  std::string name;
  ElementType type = ElementType::fp32;
  std::size_t count = 0;
  /// Weights, of this type and count. Null for what a layer or the user gives.
  std::shared_ptr<const Array> constant;
};

/// One case of a built-in problem, which stands for one or several of the model's nodes.
struct Layer {
  /// That of its main node. Unique in the network.
  std::string name;
  /// "Conv+BatchNormalization+Add+Relu".
  std::string operators;
  std::string problem;
  /// A value for every one of the problem's case fields, in the problem's order.
  Case the_case;
  /// Places in Network::tensors, for every input and output buffer that the case has, by its name.
  /// No layer writes a tensor that it reads.
  std::map<std::string, std::size_t> tensors;
};

/// An input or output of the model, whose tensor has the model's own type and order of elements.
struct Port {
  std::string name;
  std::size_t tensor = 0;
  std::vector<std::size_t> shape;
};

/// A model, with all its shapes known, as layers to be run in order.
struct Network {
  /// The file's name, without its folder.
  std::string name;
  /// Changes with the layers and their cases, and not with the weights' values.
  std::string key;
  /// What the layers store: fp32 or fp16.
  ElementType precision = ElementType::fp32;
  std::size_t batch = 1;
  std::vector<Tensor> tensors;
  std::vector<Layer> layers;
  std::vector<Port> inputs;
  std::vector<Port> outputs;
  /// The model's metadata_props.
  std::map<std::string, std::string> metadata;
  /// What the user should hear about the model.
  std::vector<std::string> notes;
};

}  // namespace cltune

#include "tuner/network/model_inputs.hpp"

#include <algorithm>

#include "tuner/support/error.hpp"
#include "tuner/support/text.hpp"

namespace cltune {
namespace {

std::vector<std::string> names_of_inputs(const std::vector<ModelInput>& declared) {
  std::vector<std::string> names(declared.size());
  std::ranges::transform(declared, names.begin(), &ModelInput::name);
  return names;
}

ImageLayout layout_for_photos(const InputFiles& photos, const ModelInput& input) {
  const std::optional<ImageLayout> layout = ImageLayout::of(input.shape);
  if (!layout) {
    throw InputError(
        "{} is a photo, and the model's input \"{}\" is {}, which is no image of 1 or 3 channels\n"
        "give it as an NPY file",
        photos.labels.front(), input.name, describe_sides(input.shape));
  }
  return *layout;
}

Preprocessing preprocessing_of(const Network& network,
                               const std::map<std::string, std::string>& given) {
  Preprocessing preprocessing;
  for (const auto& [name, text] : network.metadata) {
    if (given.contains(name)) continue;
    preprocessing.set(name, text, fmt::format("{}: the metadata \"{}\"", network.name, name));
  }
  for (const auto& [name, text] : given) preprocessing.set(name, text, name);
  return preprocessing;
}

}  // namespace

void InputFiles::add(const std::string& path) {
  ArrayFile file =
      to_lower(path).ends_with(".pb") ? ArrayFile{read_tensor_file(path)} : read_array_file(path);
  if (file.is_complex) throw InputError("{} holds complex numbers, which no model takes", path);
  if (!files.empty() && !(are_photos() && file.is_image)) {
    throw InputError("{} and {} are given for one input, and only photos make a batch",
                     labels.front(), path);
  }
  labels.push_back(path);
  files.push_back(std::move(file));
}

std::vector<InputFiles> read_model_inputs(const std::vector<ModelInput>& declared,
                                          const std::vector<std::string>& words) {
  const std::vector<std::string> names = names_of_inputs(declared);
  std::vector<InputFiles> inputs(declared.size());
  std::vector<std::string> unnamed;
  for (const std::string& word : words) {
    const auto name = std::ranges::find_if(
        names, [&](const std::string& each) { return word.starts_with(each + "="); });
    const std::size_t equals = word.find('=');
    std::error_code ignored;
    if (name != names.end()) {
      inputs[name - names.begin()].add(word.substr(name->size() + 1));
    } else if (equals != std::string::npos && !std::filesystem::exists(word, ignored) &&
               std::filesystem::exists(word.substr(equals + 1), ignored)) {
      const std::string unknown = word.substr(0, equals);
      throw InputError("the model has no input \"{}\"{}", unknown, suggest(unknown, names));
    } else {
      unnamed.push_back(word);
    }
  }
  const auto is_free = [](const InputFiles& input) { return input.files.empty(); };
  auto last = inputs.end();
  for (const std::string& path : unnamed) {
    if (const auto free = std::ranges::find_if(inputs, is_free); free != inputs.end()) last = free;
    if (last == inputs.end()) {
      throw InputError("no input of the model is left for {}; it has {}", path,
                       count_of(inputs.size(), "input"));
    }
    last->add(path);
  }
  if (const auto free = std::ranges::find_if(inputs, is_free); free != inputs.end()) {
    const ModelInput& input = declared[free - inputs.begin()];
    throw InputError("the model's input \"{0}\" ({1} {2}) has no data; add --input {0}=FILE",
                     input.name, name_of(input.type), describe_sides(input.shape));
  }
  return inputs;
}

Array in_type_of_input(Array array, const std::string& label, const ModelInput& input) {
  if (array.type == input.type) return array;
  Array converted = array.converted_to(input.type);
  for (std::size_t i = 0; i < array.count() && !is_floating(input.type); ++i) {
    if (converted.get(i) == array.get(i)) continue;
    throw InputError("{} holds {}, and the model's input \"{}\" is {}", label, array.get(i),
                     input.name, name_of(input.type));
  }
  return converted;
}

Array photos_for_port(const InputFiles& photos, const ModelInput& input, const Network& network,
                      const Port& port, const std::map<std::string, std::string>& photo_settings) {
  const ImageLayout layout = layout_for_photos(photos, input);
  const std::size_t batch = layout.has_batch ? port.shape.front() : 1;
  if (photos.files.size() != batch) {
    throw InputError("the model's input \"{}\" is {}, so it takes {} and not {}", port.name,
                     describe_sides(port.shape), count_of(batch, "photo"), photos.files.size());
  }
  return input_of_photos(photos.files, layout, network.tensors[port.tensor].type, port.shape,
                         preprocessing_of(network, photo_settings));
}

FedNetwork lower_for_inputs(const Model& model, std::vector<InputFiles> inputs,
                            LoweringOptions options,
                            const std::map<std::string, std::string>& photo_settings) {
  const std::vector<ModelInput> declared = model.inputs();
  for (std::size_t i = 0; i < declared.size(); ++i) {
    InputFiles& input = inputs.at(i);
    if (!input.are_photos()) {
      const std::string& label = input.labels.front();
      options.given[declared[i].name] = {
          label, in_type_of_input(std::move(input.files.front().array), label, declared[i])};
    } else if (layout_for_photos(input, declared[i]).has_batch && !options.batch &&
               declared[i].shape.front() != input.files.size()) {
      options.batch = input.files.size();
    }
  }
  FedNetwork fed{model.lower(options)};
  const std::vector<std::string> names = names_of_inputs(declared);
  fed.inputs.reserve(fed.network.inputs.size());
  for (const Port& port : fed.network.inputs) {
    const std::size_t i = std::ranges::find(names, port.name) - names.begin();
    fed.inputs.push_back(
        inputs.at(i).are_photos()
            ? photos_for_port(inputs[i], declared[i], fed.network, port, photo_settings)
            : std::move(options.given.at(port.name).array));
  }
  return fed;
}

std::string describe_sides(const std::vector<std::optional<std::size_t>>& shape) {
  std::vector<std::string> sides;
  sides.reserve(shape.size());
  for (const std::optional<std::size_t>& side : shape) {
    sides.push_back(side ? std::to_string(*side) : "?");
  }
  return sides.empty() ? "a scalar" : join(sides, "x");
}

std::string describe_sides(const std::vector<std::size_t>& shape) {
  return describe_sides(std::vector<std::optional<std::size_t>>(shape.begin(), shape.end()));
}

}  // namespace cltune

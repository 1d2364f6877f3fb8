#pragma once

#include "tuner/network/photo.hpp"
#include "tuner/onnx/model.hpp"

namespace cltune {

/// What the user gives for one of a model's inputs: one array, or photos.
struct InputFiles {
  /// For messages, one for each file.
  std::vector<std::string> labels;
  std::vector<ArrayFile> files;

  /// Reads an image, NPY or, by its extension, a .pb. Throws InputError.
  void add(const std::string& path);
  [[nodiscard]] bool are_photos() const { return !files.empty() && files.front().is_image; }
};

/// Reads each FILE or NAME=FILE, and gives one entry for each of the model's inputs. Files without
/// a name take the free inputs in order, and further photos join the last of those. Throws
/// InputError if an input is left without.
[[nodiscard]] std::vector<InputFiles> read_model_inputs(const std::vector<ModelInput>& declared,
                                                        const std::vector<std::string>& words);

/// Throws InputError if that is an integer type, and a value would change.
[[nodiscard]] Array in_type_of_input(Array array, const std::string& label,
                                     const ModelInput& input);

/// A network that is lowered for the user's data, and that data.
struct FedNetwork {
  Network network;
  /// One for each of the network's inputs.
  std::vector<Array> inputs;
};

/// The arrays' shapes and the number of photos are added to the options. Throws InputError.
[[nodiscard]] FedNetwork lower_for_inputs(const Model& model, std::vector<InputFiles> inputs,
                                          LoweringOptions options,
                                          const std::map<std::string, std::string>& photo_settings);

/// The photos as the port takes them. The settings have the names of the metadata that they
/// replace. Throws InputError.
[[nodiscard]] Array photos_for_port(const InputFiles& photos, const ModelInput& input,
                                    const Network& network, const Port& port,
                                    const std::map<std::string, std::string>& photo_settings);

/// "1x3x224x224", with "?" for an open side; "a scalar" for no sides.
[[nodiscard]] std::string describe_sides(const std::vector<std::optional<std::size_t>>& shape);
[[nodiscard]] std::string describe_sides(const std::vector<std::size_t>& shape);

}  // namespace cltune

#pragma once

#include <string>
#include <vector>

#include "results/network_result.hpp"
#include "results/store.hpp"
#include "tuner/cli/flags.hpp"
#include "tuner/onnx/network.hpp"

namespace cltune::cli {

/// Whether a command's PROBLEM is an ONNX file.
[[nodiscard]] bool names_a_model(const std::string& problem);

/// Throws InputError for a flag that was given and is not among `allowed`.
void refuse_flags_for_model(const CLI::App& parser, const std::vector<std::string>& allowed);

/// The model with the precision, batch and size that the flags give, and the shapes of the files
/// that `inputs` name. Prints its notes. Throws InputError.
[[nodiscard]] Network selected_network(const std::string& path, const CommonFlags& flags,
                                       const std::vector<std::string>& inputs = {});

/// Throws InputError for "fpga".
[[nodiscard]] std::vector<Device> devices_for_model(const CommonFlags& flags);

/// What is stored for the model's layers, or under its name if the file is gone, as the flags
/// narrow it.
[[nodiscard]] std::vector<NetworkResult> stored_networks(const Store& store,
                                                         const std::string& path,
                                                         const CommonFlags& flags);

/// Throws InputError if `problem` is a model, saying how to do the same for its layers.
void refuse_model(const std::string& problem, const std::string& command);

}  // namespace cltune::cli

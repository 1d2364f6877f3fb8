#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "tuner/onnx/network.hpp"

namespace cltune {

/// Classes' names by number, from lines of text, a JSON list, or a JSON map from numbers to names
/// or from names to numbers. Throws InputError, which starts with `place`.
[[nodiscard]] std::vector<std::string> parse_labels(const std::string& text,
                                                    const std::string& place);
/// The same from a file, which must name just as many classes as the network scores.
[[nodiscard]] std::vector<std::string> read_labels(const std::filesystem::path& path,
                                                   const Network& network);

/// How many classes the network's first output scores; empty if it is not one row of real numbers
/// for each item of a batch.
[[nodiscard]] std::optional<std::size_t> class_count(const Network& network);

/// The network's own labels. Where they do not suit it, there are none, and a note says why.
[[nodiscard]] std::vector<std::string> labels_in_metadata(const Network& network,
                                                          std::vector<std::string>& notes);

struct RankedClass {
  std::size_t index = 0;
  /// What the model gave.
  double score = 0;
  double probability = 0;
};

/// For each item of the batch, the likeliest classes in `output`, which is the network's first.
/// Softmax gives the probabilities, unless the network has done that. Empty if it has no classes.
[[nodiscard]] std::vector<std::vector<RankedClass>> top_classes(const Network& network,
                                                                const Array& output,
                                                                std::size_t count);

}  // namespace cltune

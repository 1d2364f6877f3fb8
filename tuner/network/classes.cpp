#include "tuner/network/classes.hpp"

#include <algorithm>
#include <cmath>

#include "tuner/support/error.hpp"
#include "tuner/support/files.hpp"
#include "tuner/support/json_document.hpp"
#include "tuner/support/text.hpp"

namespace cltune {
namespace {

/// Keras and torchvision give each class as [identifier, name].
std::string label_in(const JsonNode& node) {
  const bool is_list = node.is(JsonNode::Kind::array) && !node.as_array().empty();
  return (is_list ? node.as_array().back() : node).as_string();
}

std::vector<std::string> labels_in_map(const JsonNode& map) {
  // As in a Hugging Face config.json.
  if (const JsonNode* inner = map.find("id2label")) return labels_in_map(*inner);
  std::vector<std::string> labels(map.members().size());
  std::vector<bool> is_named(labels.size());
  for (const JsonNode& member : map.members()) {
    const bool is_by_name = member.is(JsonNode::Kind::integer);
    const std::int64_t index =
        is_by_name ? member.as_integer() : parse_integer(member.key()).value_or(-1);
    if (index < 0 || index >= std::ssize(labels) || is_named[index]) {
      member.fail(
          fmt::format("the classes must have the numbers 0 to {}, each once", labels.size() - 1));
    }
    is_named[index] = true;
    labels[index] = is_by_name ? member.key() : label_in(member);
  }
  return labels;
}

/// A line of text may start with a bracket too, as in "[background]".
bool starts_as_json(std::string_view text) {
  if (text.starts_with('{')) return true;
  if (!text.starts_with('[')) return false;
  const std::string_view rest = trim(text.substr(1));
  return rest.empty() || std::string_view("\"'[]{").find(rest.front()) != std::string_view::npos;
}

bool has_softmax_node(const Network& network) {
  return std::ranges::any_of(network.layers, [](const Layer& layer) {
    return std::ranges::count(split(layer.operators, '+'), "Softmax") > 0;
  });
}

std::vector<RankedClass> classes_of_row(const Array& output, std::size_t first, std::size_t count,
                                        bool may_be_probabilities) {
  std::vector<RankedClass> classes(count);
  double least = HUGE_VAL;
  double most = -HUGE_VAL;
  double sum = 0;
  for (std::size_t i = 0; i < count; ++i) {
    const double score = output.get(first + i);
    classes[i] = {i, score, score};
    least = std::min(least, score);
    most = std::max(most, score);
    sum += score;
  }
  // Reshapes and casts may follow a final softmax, and others may lie deep inside.
  if (may_be_probabilities && least >= 0 && std::abs(sum - 1) < 0.01) return classes;
  sum = 0;
  for (RankedClass& each : classes) sum += each.probability = std::exp(each.score - most);
  for (RankedClass& each : classes) each.probability /= sum;
  return classes;
}

}  // namespace

std::vector<std::string> parse_labels(const std::string& text, const std::string& place) {
  if (text.find('\0') != std::string::npos) throw InputError("{} is not text", place);
  std::vector<std::string> labels;
  if (!place.ends_with(".json") && !starts_as_json(trim(text))) {
    labels = split(text, '\n');
    while (!labels.empty() && labels.back().empty()) labels.pop_back();
  } else if (const JsonNode root = JsonNode::parse(text, place); root.is(JsonNode::Kind::array)) {
    labels.resize(root.as_array().size());
    std::ranges::transform(root.as_array(), labels.begin(), label_in);
  } else {
    labels = labels_in_map(root);
  }
  if (labels.empty()) throw InputError("{} has no labels", place);
  return labels;
}

std::vector<std::string> read_labels(const std::filesystem::path& path, const Network& network) {
  std::vector<std::string> labels = parse_labels(read_text_file(path, 64 << 20), path.string());
  if (const std::optional<std::size_t> classes = class_count(network); classes != labels.size()) {
    throw InputError("{} has {}, and {} scores {} classes", path.string(),
                     count_of(labels.size(), "label"), network.name,
                     classes ? std::to_string(*classes) : "no");
  }
  return labels;
}

std::optional<std::size_t> class_count(const Network& network) {
  if (network.outputs.empty()) return std::nullopt;
  const Port& port = network.outputs.front();
  if (!is_floating(network.tensors[port.tensor].type)) return std::nullopt;
  std::vector<std::size_t> sides(port.shape.begin() + (port.shape.size() > 1 ? 1 : 0),
                                 port.shape.end());
  std::erase(sides, 1);
  return sides.size() == 1 && sides[0] > 1 ? std::optional(sides[0]) : std::nullopt;
}

std::vector<std::string> labels_in_metadata(const Network& network,
                                            std::vector<std::string>& notes) {
  const auto found = network.metadata.find("labels");
  const std::optional<std::size_t> count = class_count(network);
  if (found == network.metadata.end() || !count) return {};
  try {
    std::vector<std::string> labels = parse_labels(normalise_text(found->second), "its metadata");
    if (labels.size() == 1) labels = split(labels.front(), ',');
    if (labels.size() == count) return labels;
    throw InputError("they are {}, and it scores {} classes", labels.size(), *count);
  } catch (const InputError& error) {
    notes.push_back(fmt::format("the labels in {} are not used: {}", network.name, error.what()));
    return {};
  }
}

std::vector<std::vector<RankedClass>> top_classes(const Network& network, const Array& output,
                                                  std::size_t count) {
  const std::optional<std::size_t> classes = class_count(network);
  if (!classes || count == 0) return {};
  const bool has_softmax = has_softmax_node(network);
  std::vector<std::vector<RankedClass>> rows(output.count() / *classes);
  for (std::size_t row = 0; row < rows.size(); ++row) {
    rows[row] = classes_of_row(output, row * *classes, *classes, has_softmax);
    std::ranges::stable_sort(rows[row], std::greater(), [](const RankedClass& each) {
      return std::isnan(each.score) ? -HUGE_VAL : each.score;
    });
    rows[row].resize(std::min(count, *classes));
    rows[row].shrink_to_fit();
  }
  return rows;
}

}  // namespace cltune

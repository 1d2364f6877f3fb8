#pragma once

#include <map>
#include <set>
#include <string>

#include "tuner/onnx/graph.hpp"

namespace cltune::importer {

/// Why nodes cannot be run, by their places in the graph.
using Faults = std::map<std::size_t, std::string>;

/// Throws one InputError that lists the faults, of which there must be one. It adds the nodes that
/// need a constant or a float and will get none, which lowering may not have reached.
/// `unknown_inputs` are those whose values are known not to be given.
[[noreturn]] void refuse_nodes(const Graph& graph, Faults faults,
                               const std::set<std::string>& unknown_inputs = {});

/// What is said of an input that must be a constant.
[[nodiscard]] std::string not_constant_text(const std::string& input);

}  // namespace cltune::importer

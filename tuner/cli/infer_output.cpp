#include "tuner/cli/infer_output.hpp"

#include <algorithm>
#include <numeric>
#include <set>

#include "tuner/cli/console.hpp"
#include "tuner/measure/statistics.hpp"
#include "tuner/network/distinct_layers.hpp"
#include "tuner/network/model_inputs.hpp"
#include "tuner/support/json.hpp"
#include "tuner/support/text.hpp"

namespace cltune::cli {
namespace {

struct LayerFigures {
  std::optional<double> time_ms;
  std::optional<double> share;
  std::optional<double> gflops;
};

LayerFigures figures_of_layer(const InferReport& report, std::size_t place) {
  if (report.layers_ms.empty()) return {};
  const double time_ms = report.layers_ms[place];
  if (time_ms <= 0) return {0, 0};
  const std::optional<double> flops = report.choices[place].flops;
  return {time_ms, time_ms / std::reduce(report.layers_ms.begin(), report.layers_ms.end()),
          flops ? std::optional(*flops / time_ms / 1e6) : std::nullopt};
}

std::optional<std::string> label_of_class(const InferReport& report, std::size_t index) {
  return index < report.labels.size() ? std::optional(report.labels[index]) : std::nullopt;
}

void print_top_classes(const InferReport& report) {
  constexpr std::size_t kMostUnnamedItems = 8;
  const std::size_t shown = report.item_names.empty()
                                ? std::min(report.top.size(), kMostUnnamedItems)
                                : report.top.size();
  for (std::size_t item = 0; item < shown; ++item) {
    if (report.top.size() > 1) {
      fmt::print("{}\n", report.item_names.empty() ? fmt::format("item {}", item)
                                                   : printable(report.item_names[item]));
    }
    std::vector<std::string> headings{">class", ">probability"};
    if (!report.labels.empty()) headings.emplace_back("label");
    Table table(headings);
    for (const RankedClass& each : report.top[item]) {
      std::vector cells{std::to_string(each.index), fmt::format("{:.2f}%", 100 * each.probability)};
      if (const auto label = label_of_class(report, each.index)) cells.push_back(*label);
      table.add_row(cells);
    }
    table.print();
    fmt::print("\n");
  }
  if (shown < report.top.size()) {
    fmt::print("and {}, which --json gives\n\n", count_of(report.top.size() - shown, "more item"));
  }
}

/// Without what the operators and the last line say, and what has no effect.
std::string brief_case(const Layer& layer) {
  Case shown = layer.the_case;
  std::erase_if(shown, [](const NamedValue& field) {
    const std::set<std::string> implied{"batch", "precision", "activation", "residual"};
    const std::set<std::string> neutral{"groups=1", "stride=1x1", "dilation=1x1",
                                        "padding=0x0x0x0"};
    return implied.contains(field.name) || neutral.contains(describe({field}));
  });
  return layer.problem + " " + describe_values(shown);
}

void print_layer_times(const InferReport& report) {
  Table table({"layer", "operators", ">ms", ">share", ">GFLOP/s", "source", "case"});
  for (std::size_t place = 0; place < report.choices.size(); ++place) {
    const Layer& layer = report.network.layers[place];
    const LayerChoice& choice = report.choices[place];
    const auto [time_ms, share, gflops] = figures_of_layer(report, place);
    table.add_row({layer.name, layer.operators, format_figure(time_ms),
                   share ? fmt::format("{:.1f}%", 100 * *share) : "-", format_figure(gflops),
                   name_of(choice.source), brief_case(layer)});
  }
  table.print();
  fmt::print("\n");
  Table configs({"layer", ">count", "config"});
  for (const auto& [places] : distinct_layers(report.network)) {
    const NamedValues& config = report.choices[places.front()].config;
    if (config.empty()) continue;
    configs.add_row({report.network.layers[places.front()].name, std::to_string(places.size()),
                     describe(config)});
  }
  configs.print();
  fmt::print("\n");
}

Json json_of_top_classes(const InferReport& report) {
  Json items = Json::array();
  for (const std::vector<RankedClass>& classes : report.top) {
    Json& item = items.emplace_back(Json::array());
    for (const RankedClass& each : classes) {
      item.push_back({{"index", each.index},
                      {"label", json_or_null(label_of_class(report, each.index))},
                      {"probability", each.probability},
                      {"score", each.score}});
    }
  }
  return items;
}

Json json_of_layer_times(const InferReport& report) {
  Json layers = Json::array();
  for (std::size_t place = 0; place < report.choices.size(); ++place) {
    const Layer& layer = report.network.layers[place];
    const LayerChoice& choice = report.choices[place];
    const auto [time_ms, share, gflops] = figures_of_layer(report, place);
    layers.push_back({{"name", layer.name},
                      {"operators", layer.operators},
                      {"problem", layer.problem},
                      {"case", json_of(layer.the_case)},
                      {"config", json_of(choice.config)},
                      {"source", name_of(choice.source)},
                      {"tuned_for", choice.tuned_for ? json_of(*choice.tuned_for) : Json()},
                      {"time_ms", json_or_null(time_ms)},
                      {"share", json_or_null(share)},
                      {"gflop_per_s", json_or_null(gflops)}});
  }
  return layers;
}

Json json_of_ports(const Network& network, const std::vector<Port>& ports) {
  Json all = Json::array();
  for (const Port& port : ports) {
    all.push_back({{"name", port.name},
                   {"type", name_of(network.tensors[port.tensor].type)},
                   {"shape", port.shape}});
  }
  return all;
}

}  // namespace

void print_inference(const InferReport& report) {
  const Network& network = report.network;
  print_top_classes(report);
  if (report.shows_layers) print_layer_times(report);
  for (std::size_t place = 0; place < network.outputs.size(); ++place) {
    const Port& port = network.outputs[place];
    const std::string& path = report.output_paths[place];
    if (path.empty() && place == 0 && !report.top.empty()) continue;
    const std::string what =
        fmt::format("\"{}\", {} {}", port.name, name_of(network.tensors[port.tensor].type),
                    describe_sides(port.shape));
    fmt::print("{}\n", printable(path.empty() ? fmt::format("output {}; --output keeps it", what)
                                              : fmt::format("wrote {}: {}", path, what)));
  }
  std::string line = fmt::format("{} {}, batch {}, on {}", network.name, name_of(network.precision),
                                 network.batch, report.target.name);
  if (!report.runs_ms.empty()) {
    line += fmt::format(": latency {} (median of {}), and {} for transfers",
                        format_figure(median(report.runs_ms), " ms"),
                        count_of(report.runs_ms.size(), "run"),
                        format_figure(report.transfer_ms, " ms"));
  }
  fmt::print("{}\n", printable(line));
}

Json json_of_inference(const InferReport& report) {
  const Network& network = report.network;
  const std::vector<double>& runs = report.runs_ms;
  Json outputs = json_of_ports(network, network.outputs);
  for (std::size_t place = 0; place < outputs.size(); ++place) {
    const std::string& path = report.output_paths[place];
    outputs[place]["file"] = path.empty() ? Json() : Json(path);
  }
  const Interval interval = runs.empty() ? Interval() : median_interval(runs);
  return {{"model", network.name},
          {"device", report.target.name},
          {"device_type", report.target.type},
          {"precision", name_of(network.precision)},
          {"batch", network.batch},
          {"inputs", json_of_ports(network, network.inputs)},
          {"outputs", outputs},
          {"top", json_of_top_classes(report)},
          {"latency_ms", runs.empty() ? Json() : Json(median(runs))},
          {"latency_ci_ms", runs.empty() ? Json() : Json::array({interval.low, interval.high})},
          {"runs", runs.size()},
          {"transfer_ms", json_or_null(report.transfer_ms)},
          {"device_bytes", report.device_bytes},
          {"tuned", untuned_layer_count(report.choices) == 0},
          {"layers", json_of_layer_times(report)}};
}

}  // namespace cltune::cli

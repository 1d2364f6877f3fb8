#include "tuner/network/session.hpp"

#include <algorithm>

#include "tuner/measure/statistics.hpp"
#include "tuner/network/distinct_layers.hpp"
#include "tuner/network/layer_configs.hpp"
#include "tuner/network/layer_programs.hpp"
#include "tuner/network/memory_layout.hpp"
#include "tuner/support/clock.hpp"

namespace cltune {

struct Session::State {
  State(Network the_network, const Device& device, const Store& store,
        const SessionOptions& options)
      : network(std::move(the_network)),
        finder(device.target, store),
        runtime(device),
        programs(runtime, options.on_compile),
        configs_of_layers(network.layers.size()) {
    for (const auto& [places] : distinct_layers(network)) {
      configs.push_back(finder.configs_of(network.layers[places.front()], options.use_baselines));
      for (const std::size_t place : places) configs_of_layers[place] = &configs.back();
    }
    prepare();
  }

  /// Does something for each layer. If that fails, the layer gets another program or config, and
  /// the answer is false.
  bool try_each_layer(const std::function<void(std::size_t)>& action) {
    for (std::size_t place = 0; place < network.layers.size(); ++place) {
      try {
        action(place);
      } catch (const Error& error) {
        fall_back(place, error);
        return false;
      }
    }
    return true;
  }

  void fall_back(std::size_t place, const Error& error) {
    LayerConfigs& layer = *configs_of_layers[place];
    if (programs.recompile_if_cached(layer.plan().program)) return;
    const std::string what =
        fmt::format("layer \"{}\" ({} {}) failed with {}", network.layers[place].name,
                    network.layers[place].problem, describe_values(layer.space().the_case()),
                    describe(layer.choice().config));
    if (!layer.advance()) throw Error("{}: {}", what, error.what());
    notes.push_back(fmt::format("{}, so a default is used: {}", what, error.what()));
  }

  void prepare() {
    while (!try_to_prepare()) {
    }
    for (std::size_t i = 0; i < blocks.size(); ++i) {
      if (layout.blocks[i].is_staging) blocks[i] = {};
    }
  }

  bool try_to_prepare() {
    std::vector<const Plan*> plans;
    plans.reserve(configs_of_layers.size());
    choices.clear();
    for (const LayerConfigs* layer : configs_of_layers) {
      plans.push_back(&layer->plan());
      choices.push_back(layer->choice());
    }
    layout = lay_out_memory(network, plans);
    check_memory(network, layout, runtime.target());
    std::vector<const Program*> needed;
    for (const LayerConfigs& layer : configs) {
      if (!layer.plan().launches.empty()) needed.push_back(&layer.plan().program);
    }
    programs.build(needed);
    allocate();
    first_launches.assign(1, 0);
    if (!try_each_layer([&](std::size_t place) { set_up(place); })) return false;
    runtime.finish();
    return true;
  }

  void allocate() {
    launches.clear();
    blocks.assign(layout.blocks.size(), {});
    for (const Port& port : network.inputs) {
      // What the user has set survives a change of config.
      const auto [input, is_new] = inputs.try_emplace(port.tensor);
      if (is_new) {
        const Array zeros = Array::zeros(network.tensors[port.tensor].type, port.shape);
        input->second = runtime.allocate(zeros.bytes.size());
        runtime.write(input->second, zeros.bytes);
      }
      block_of(port) = input->second;
    }
    for (std::size_t i = 0; i < blocks.size(); ++i) {
      if (!blocks[i].memory) blocks[i] = runtime.allocate(layout.blocks[i].bytes);
    }
    for (std::size_t i = 0; i < network.tensors.size(); ++i) {
      const std::optional<std::size_t> block = layout.of_tensors[i];
      const auto& constant = network.tensors[i].constant;
      if (block && constant) runtime.write(blocks[*block], constant->bytes);
    }
  }

  void set_up(std::size_t place) {
    const Plan& plan = configs_of_layers[place]->plan();
    std::vector<DeviceBuffer> buffers;
    buffers.reserve(plan.buffers.size());
    for (const std::size_t block : layout.of_layers[place]) {
      if (layout.blocks[block].is_staging) {
        const std::size_t tensor =
            network.layers[place].tensors.at(plan.buffers[buffers.size()].name);
        runtime.write(blocks[block], network.tensors[tensor].constant->bytes);
      }
      buffers.push_back(blocks[block]);
    }
    std::vector<BoundLaunch> setup;
    const BuiltProgram program = plan.launches.empty() ? nullptr : programs.get(plan.program);
    for (const Launch& launch : plan.launches) {
      (launch.is_setup ? setup : launches).push_back(Runtime::bind(program, launch, buffers));
    }
    if (!setup.empty()) runtime.enqueue(setup).wait();
    first_launches.push_back(launches.size());
  }

  /// Waits for each layer, so that a failure can be laid at its door.
  void run_first_time() {
    while (!try_each_layer([&](std::size_t place) { runtime.run_untimed(launches_of(place)); })) {
      prepare();
    }
    has_run = true;
    for (Tensor& tensor : network.tensors) tensor.constant.reset();
    programs.save();
  }

  [[nodiscard]] std::span<const BoundLaunch> launches_of(std::size_t place) const {
    return std::span(launches).subspan(first_launches[place],
                                       first_launches[place + 1] - first_launches[place]);
  }

  DeviceBuffer& block_of(const Port& port) {
    return blocks[layout.of_tensors[port.tensor].value()];
  }

  Network network;
  LayerConfigFinder finder;
  Runtime runtime;
  LayerPrograms programs;
  /// One for each distinct layer.
  std::deque<LayerConfigs> configs;
  std::vector<LayerConfigs*> configs_of_layers;
  std::vector<LayerChoice> choices;
  std::vector<std::string> notes;
  MemoryLayout layout;
  std::vector<DeviceBuffer> blocks;
  /// By tensor.
  std::map<std::size_t, DeviceBuffer> inputs;
  std::vector<BoundLaunch> launches;
  /// Where each layer's launches start, and where the last one's end.
  std::vector<std::size_t> first_launches;
  bool has_run = false;
};

Session::Session(const Network& network, const Device& device, const Store& store,
                 const SessionOptions& options)
    : state_(std::make_unique<State>(network, device, store, options)) {}

Session::~Session() = default;

const std::vector<LayerChoice>& Session::choices() const {
  return state_->choices;
}

const std::vector<std::string>& Session::notes() const {
  return state_->notes;
}

std::size_t Session::device_bytes() const {
  return state_->layout.bytes(false);
}

bool Session::has_run() const {
  return state_->has_run;
}

void Session::set_input(std::size_t place, const Array& array) {
  const Port& port = state_->network.inputs.at(place);
  const Tensor& tensor = state_->network.tensors[port.tensor];
  if (array.count() != tensor.count) {
    throw InputError("the input \"{}\" has {} elements, and was given {}", port.name, tensor.count,
                     array.count());
  }
  if (array.type == tensor.type) {
    state_->runtime.write(state_->block_of(port), array.bytes);
  } else {
    state_->runtime.write(state_->block_of(port), array.converted_to(tensor.type).bytes);
  }
  // A write may return before the device has the data, and runs use another queue.
  state_->runtime.finish();
}

Array Session::output(std::size_t place) {
  const Port& port = state_->network.outputs.at(place);
  Array array = Array::zeros(state_->network.tensors[port.tensor].type, port.shape);
  state_->runtime.read(state_->block_of(port), 0, array.bytes);
  return array;
}

double Session::run() {
  return milliseconds_of([&] {
    state_->has_run ? state_->runtime.run_untimed(state_->launches) : state_->run_first_time();
  });
}

std::vector<double> Session::run_timing_layers() {
  if (!has_run()) run();
  std::vector<Execution> executions(state_->network.layers.size());
  for (std::size_t place = 0; place < executions.size(); ++place) {
    const std::span<const BoundLaunch> launches = state_->launches_of(place);
    if (!launches.empty()) executions[place] = state_->runtime.enqueue(launches);
  }
  state_->runtime.finish();
  std::vector<double> times(executions.size());
  std::ranges::transform(executions, times.begin(), [](const Execution& execution) {
    return execution.first ? execution.elapsed_ms() : 0;
  });
  return times;
}

namespace {

void repeat_after_warm_up(Session& session, const Repeats& repeats,
                          const std::function<void()>& action) {
  if (!session.has_run()) session.run();
  const auto start = std::chrono::steady_clock::now();
  action();
  for (std::size_t i = 1; i < repeats.most && seconds_since(start) < repeats.seconds; ++i) action();
}

}  // namespace

std::vector<double> time_runs(Session& session, const Repeats& repeats) {
  std::vector<double> times;
  repeat_after_warm_up(session, repeats, [&] { times.push_back(session.run()); });
  std::ranges::sort(times);
  return times;
}

std::vector<double> time_layers(Session& session, const Repeats& repeats) {
  std::vector<std::vector<double>> samples(session.choices().size());
  repeat_after_warm_up(session, repeats, [&] {
    const std::vector<double> times = session.run_timing_layers();
    for (std::size_t place = 0; place < times.size(); ++place) {
      samples[place].push_back(times[place]);
    }
  });
  std::vector<double> medians(samples.size());
  std::ranges::transform(samples, medians.begin(), median);
  return medians;
}

}  // namespace cltune

#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "results/store.hpp"
#include "tuner/device/device.hpp"
#include "tuner/network/layer_choice.hpp"
#include "tuner/onnx/network.hpp"

namespace cltune {

struct SessionOptions {
  /// Run every problem's baseline config, whatever is tuned.
  bool use_baselines = false;
  /// Called as programs are compiled, with the number of each and how many there are to compile.
  std::function<void(std::size_t number, std::size_t count)> on_compile;
};

/// A network that is ready to run on one device, in this process. Its inputs start as zeros.
///
/// Throws InputError if the device cannot take the network, and Error if the device fails.
class Session {
 public:
  /// Keeps no reference to its arguments, and shares the weights until the first run has ended.
  Session(const Network& network, const Device& device, const Store& store,
          const SessionOptions& options = {});
  ~Session();
  Session(const Session&) = delete;
  Session& operator=(const Session&) = delete;

  /// One for each of the network's layers. A config that fails in the first run is replaced.
  [[nodiscard]] const std::vector<LayerChoice>& choices() const;
  [[nodiscard]] const std::vector<std::string>& notes() const;
  [[nodiscard]] std::size_t device_bytes() const;
  [[nodiscard]] bool has_run() const;

  /// By its place in Network::inputs, whose shape it must have. It stays for every later run.
  void set_input(std::size_t place, const Array& array);
  /// By its place in Network::outputs.
  [[nodiscard]] Array output(std::size_t place);

  /// Runs every layer. Gives the milliseconds from the first enqueue to the finish, by the host's
  /// clock. The first run is slower, since some drivers finish compiling in it.
  double run();
  /// Runs every layer, and gives each one's milliseconds by the device's clock.
  [[nodiscard]] std::vector<double> run_timing_layers();

 private:
  struct State;
  std::unique_ptr<State> state_;
};

/// How often to run something for a median.
struct Repeats {
  std::size_t most = 100;
  /// No further run starts after this long.
  double seconds = 1;
};

// These two run at least once, and warm up first if the session has not run yet.
/// The times of Session::run(), rising.
[[nodiscard]] std::vector<double> time_runs(Session& session, const Repeats& repeats = {});
/// The median milliseconds of each layer.
[[nodiscard]] std::vector<double> time_layers(Session& session, const Repeats& repeats = {});

}  // namespace cltune

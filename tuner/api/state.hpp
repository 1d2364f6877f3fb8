#pragma once

#include <cltune/v1.hpp>

#include "tuner/onnx/model.hpp"
#include "tuner/sweep/data_case.hpp"
#include "tuner/sweep/export.hpp"
#include "tuner/sweep/fpga_setup.hpp"
#include "tuner/sweep/sweep.hpp"
#include "tuner/sweep/winner_query.hpp"

// What the public classes hold. The command line reaches in for the detail that they do not offer.
namespace cltune::v1::detail {

struct ProblemState {
  cltune::Problem problem;
};

struct DeviceState {
  cltune::Device device;
};

struct OptionsState {
  /// An empty strategy, and the lack of any budget, leave these to the problem's advice.
  cltune::SweepOptions sweep{.strategy = ""};
  std::vector<std::pair<std::string, std::shared_ptr<const InputData>>> inputs;
  std::optional<double> max_error;
  /// Without one, the problem's advice holds.
  std::optional<Objective> objective;
  std::function<void(const Progress&)> on_progress;
  std::function<void(const std::string&)> on_note;
  /// Takes the place of the callbacks.
  SweepObserver* observer = nullptr;
  /// A board to tune for after the devices.
  std::optional<FpgaSetup> fpga;
};

struct QueryState {
  WinnerQuery query{.devices = {}};
  /// Keeps `query.loaded` alive.
  std::shared_ptr<const cltune::Problem> problem;

  /// With its default filled in.
  [[nodiscard]] WinnerQuery filled() const;
};

struct HeaderState {
  ExportOptions options;
};

struct ReportState {
  SweepReport report;
  std::size_t stale = 0;
  /// If it is null, each result's problem is read from the database when it is needed.
  std::shared_ptr<const cltune::Problem> problem;
  std::filesystem::path database;
};

struct WinnerState {
  std::shared_ptr<const ReportState> owner;
  const Result* result = nullptr;
};

struct DatabaseState {
  std::filesystem::path path;
};

struct NetworkOptionsState {
  LoweringOptions lowering;
  std::map<std::string, std::vector<std::size_t>> shapes;
};

struct NetworkState {
  cltune::Network network;
  std::vector<ModelInput> declared;
  std::vector<std::string> labels;
  std::map<std::string, std::string> photo_settings;
};

[[nodiscard]] Values spelled(const NamedValues& values);

struct Access {
  template <typename State>
  [[nodiscard]] static const std::shared_ptr<const State>& state(const Handle<State>& handle) {
    return handle.state_;
  }

  /// Gives the object a state of its own, to change at once.
  template <typename State>
  static State& edit(Handle<State>& handle) {
    const auto own =
        handle.state_ ? std::make_shared<State>(*handle.state_) : std::make_shared<State>();
    handle.state_ = own;
    return *own;
  }

  template <typename Public, typename State>
  [[nodiscard]] static Public make(State state) {
    Public made;
    static_cast<Handle<State>&>(made).state_ = std::make_shared<const State>(std::move(state));
    return made;
  }
};

/// A problem with the caller's data in it, and the options that go with that.
struct PreparedSweep {
  cltune::Problem problem;
  cltune::SweepOptions options;
  std::vector<std::string> notes;
};

/// Throws cltune::InputError for options that are wrong on any device.
[[nodiscard]] PreparedSweep prepare_sweep(const Problem& problem, const SweepOptions& options);

}  // namespace cltune::v1::detail

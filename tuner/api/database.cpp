#include "tuner/api/boundary.hpp"
#include "tuner/api/state.hpp"
#include "tuner/network/network_sweep.hpp"
#include "tuner/sweep/fpga_sweep.hpp"

namespace cltune::v1 {
namespace {

class CallbackObserver : public SweepObserver {
 public:
  explicit CallbackObserver(const detail::OptionsState& options) : options_(options) {}

  void on_note(const std::string& text) override { call(options_.on_note, text); }

  void on_progress(const cltune::Progress& progress) override {
    call(options_.on_progress, Progress{progress.subject, progress.activity, progress.fraction_done,
                                        progress.trials_done, progress.best_ms});
  }

 private:
  template <typename Argument>
  static void call(const std::function<void(const Argument&)>& callback, const Argument& argument) {
    try {
      if (callback) callback(argument);
    } catch (...) {
      throw detail::CallbackFailure{std::current_exception()};
    }
  }

  const detail::OptionsState& options_;
};

SweepReport sweep_targets(const cltune::Problem& problem,
                          const std::vector<cltune::Device>& devices,
                          const std::optional<FpgaSetup>& fpga, cltune::SweepOptions options,
                          Store& store, SweepObserver& observer) {
  if (options.time_budget_s && fpga && !devices.empty()) *options.time_budget_s /= 2;
  SweepReport report = cltune::sweep(problem, devices, options, store, observer);
  if (!fpga || report.interrupted) return report;
  report.add(sweep_fpga(problem, *fpga, options, store, observer));
  return report;
}

std::vector<cltune::Device> unwrap_devices(const std::vector<Device>& devices) {
  std::vector<cltune::Device> unwrapped;
  unwrapped.reserve(devices.size());
  for (const Device& device : devices) {
    if (device.type() == "fpga") {
      throw InputError(device.name() + " is an FPGA; tune for it with the cltune command");
    }
    unwrapped.push_back(detail::Access::state(device)->device);
  }
  return unwrapped;
}

}  // namespace

Database::Database() : Database(detail::with_public_errors(default_store_path)) {}

Database::Database(const std::filesystem::path& path) {
  if (path.empty()) throw InputError("the database's path is empty");
  detail::Access::edit(*this).path = path;
}

std::filesystem::path Database::path() const {
  return detail::Access::state(*this)->path;
}

// NOLINTNEXTLINE(readability-make-member-function-const): it changes the file.
Report Database::sweep(const Problem& problem, const std::vector<Device>& devices,
                       const SweepOptions& options) {
  return detail::with_public_errors([&] {
    // A copy, since a callback may change the caller's.
    const detail::OptionsState given = *detail::Access::state(options);
    if (devices.empty() && !given.fpga) throw InputError("a sweep needs a device");
    const std::vector<cltune::Device> targets = unwrap_devices(devices);
    detail::PreparedSweep prepared = detail::prepare_sweep(problem, options);
    CallbackObserver callbacks(given);
    SweepObserver& observer = given.observer != nullptr ? *given.observer : callbacks;
    for (const std::string& note : prepared.notes) observer.on_note(note);
    if (prepared.options.command.empty()) prepared.options.command = "the C++ API";

    Store store(path(), Store::Access::write);
    detail::ReportState state;
    state.problem = std::make_shared<const cltune::Problem>(std::move(prepared.problem));
    state.report =
        sweep_targets(*state.problem, targets, given.fpga, prepared.options, store, observer);
    return detail::Access::make<Report>(std::move(state));
  });
}

// NOLINTNEXTLINE(readability-make-member-function-const): it changes the file.
Report Database::sweep(const Network& network, const std::vector<Device>& devices,
                       const SweepOptions& options) {
  return detail::with_public_errors([&] {
    detail::OptionsState given = *detail::Access::state(options);
    if (devices.empty()) throw InputError("a sweep needs a device");
    if (!given.inputs.empty() || given.max_error) {
      throw InputError("a sweep of a network takes no data and no largest error");
    }
    if (given.objective.value_or(Objective::time) != Objective::time) {
      throw InputError("a network is tuned for time only, though its energy is measured");
    }
    check_meter_choice(given.sweep.meter);
    if (given.sweep.strategy.empty()) given.sweep.strategy = "auto";
    if (given.sweep.command.empty()) given.sweep.command = "the C++ API";
    const std::vector<cltune::Device> targets = unwrap_devices(devices);
    const auto held = detail::Access::state(network);
    CallbackObserver observer(given);
    Store store(path(), Store::Access::write);
    return detail::Access::make<Report>(detail::ReportState{
        .report = sweep_network(held->network, targets, given.sweep, store, observer).layers,
        .database = std::filesystem::absolute(path())});
  });
}

Report Database::find(const Query& query) const {
  return detail::with_public_errors([&] {
    const detail::QueryState& given = *detail::Access::state(query);
    Winners winners = query_winners(Store(path(), Store::Access::read), given.filled());
    return detail::Access::make<Report>(
        detail::ReportState{.report = {.results = std::move(winners.current)},
                            .stale = winners.stale,
                            .problem = given.problem,
                            .database = std::filesystem::absolute(path())});
  });
}

}  // namespace cltune::v1

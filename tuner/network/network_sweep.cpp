#include "tuner/network/network_sweep.hpp"

#include <algorithm>
#include <list>

#include "tuner/measure/memory_budget.hpp"
#include "tuner/network/layer_tuner.hpp"
#include "tuner/network/network_timing.hpp"
#include "tuner/support/text.hpp"

namespace cltune {
namespace {

void check_network_options(const SweepOptions& options, const std::vector<Device>& devices) {
  if (!options.settings.empty()) {
    throw InputError("a network's layers have their own cases, so \"{}\" cannot be set",
                     options.settings.front().name);
  }
  if (options.share_budget) throw InputError("a network's budget is a time, or trials per layer");
  if (options.audit) throw InputError("an audit is of one problem, not of a network");
  if (!options.strategy.empty()) check_strategy_name(options.strategy);
  if (options.strategy == "exhaustive" || options.strategy == "two-stage") {
    throw InputError("the strategy {} is for one problem, not for a network", options.strategy);
  }
  for (const Device& device : devices) {
    if (device.target.type != "fpga") continue;
    throw InputError("{} is an FPGA or its emulator, and networks run on CPUs and GPUs",
                     device.target.name);
  }
}

struct AdmittedDevice {
  AdmittedDevice(const Network& network, const Device& given)
      : device(given), spaces(network, given.target) {}

  const Device& device;
  LayerSpaces spaces;
};

std::list<AdmittedDevice> admit_devices(const Network& network, const std::vector<Device>& devices,
                                        SweepObserver& observer) {
  std::list<AdmittedDevice> admitted;
  std::vector<std::string> refusals;
  for (const Device& device : devices) {
    if (auto reason = admitted.emplace_back(network, device).spaces.refusal(kWorkerCopies)) {
      refusals.push_back(fmt::format("{}, {}", network.name, *reason));
      admitted.pop_back();
    }
  }
  if (admitted.empty() && !refusals.empty()) throw InputError(refusals.front());
  for (const std::string& reason : refusals) observer.on_note("skipped: " + reason);
  return admitted;
}

/// Gives the milestones. The report gets the layers' results even if this throws.
std::vector<Milestone> tune_layers(LayerTuner tuner, SweepReport& report) {
  try {
    tuner.tune();
  } catch (const DeviceFailure&) {
    tuner.report_to(report);
    throw;
  } catch (const Interrupted&) {
    tuner.report_to(report);
    throw;
  }
  tuner.report_to(report);
  return tuner.milestones();
}

}  // namespace

NetworkSweepReport sweep_network(const Network& network, const std::vector<Device>& devices,
                                 const SweepOptions& options, Store& store,
                                 SweepObserver& observer) {
  check_network_options(options, devices);
  Pacer pacer(options, observer, 1);
  const std::list<AdmittedDevice> admitted = admit_devices(network, devices, observer);

  NetworkSweepReport report;
  std::size_t devices_left = admitted.size();
  for (const auto& [device, spaces] : admitted) {
    pacer.start_step(fmt::format("{} {}, {}, on {}", network.name, name_of(network.precision),
                                 count_of(spaces.entries().size(), "distinct layer"),
                                 device.target.name));
    std::optional<double> end_s;
    if (const double now_s = pacer.elapsed_s(); options.time_budget_s) {
      end_s = now_s +
              std::max(0.0, *options.time_budget_s - now_s) / static_cast<double>(devices_left--);
    }
    EnergyGauge gauge(device, options);
    if (const auto refusal = gauge.refusal()) observer.on_note(*refusal);
    try {
      const std::size_t failures = report.layers.failures.size();
      // Its workers are gone before the whole network needs the device's memory.
      std::vector<Milestone> milestones =
          tune_layers(LayerTuner(spaces, device, options, store, pacer, end_s), report.layers);
      if (report.layers.failures.size() > failures) continue;
      NetworkResult result = time_network(network, device, store, gauge, pacer);
      result.progress = std::move(milestones);
      result.command = options.command;
      report.networks.push_back(store.add_network(std::move(result)));
    } catch (const DeviceFailure& failure) {
      report.layers.failures.emplace_back(failure.what());
    } catch (const Interrupted&) {
      report.layers.interrupted = true;
      break;
    }
  }
  return report;
}

}  // namespace cltune

#include "tuner/network/network_sweep.hpp"

#include <algorithm>
#include <deque>
#include <utility>

#include "tuner/measure/memory_budget.hpp"
#include "tuner/network/layer_tuner.hpp"
#include "tuner/network/network_timing.hpp"
#include "tuner/support/clock.hpp"
#include "tuner/support/text.hpp"
#include "tuner/sweep/lanes.hpp"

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

/// Drops the kinds that cannot take the network, and gives the others' spaces.
std::deque<LayerSpaces> admit_kinds(const Network& network, std::vector<DeviceKind>& kinds,
                                    SweepObserver& observer) {
  std::deque<LayerSpaces> spaces;
  std::vector<std::string> refusals;
  for (DeviceKind& kind : std::exchange(kinds, {})) {
    if (auto reason = spaces.emplace_back(network, kind.target()).refusal(kWorkerCopies)) {
      refusals.push_back(fmt::format("{}, {}", network.name, *reason));
      spaces.pop_back();
    } else {
      kinds.push_back(std::move(kind));
    }
  }
  if (kinds.empty() && !refusals.empty()) throw InputError(refusals.front());
  for (const std::string& reason : refusals) observer.on_note("skipped: " + reason);
  return spaces;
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

struct KindSweep {
  const Network& network;
  const SweepOptions& options;
  Store& store;
  Pacer& pacer;

  void run(DeviceKind& kind, const LayerSpaces& spaces, std::size_t kinds_left,
           NetworkSweepReport& report) const {
    const Device& judge = kind.judge();
    pacer.start_step(fmt::format("{} {}, {}, on {}", network.name, name_of(network.precision),
                                 count_of(spaces.entries().size(), "distinct layer"),
                                 judge.target.name));
    std::optional<double> end_s;
    if (const double now_s = pacer.elapsed_s(); options.time_budget_s) {
      end_s =
          now_s + std::max(0.0, *options.time_budget_s - now_s) / static_cast<double>(kinds_left);
    }
    if (const auto refusal = kind.gauge.refusal()) pacer.note(*refusal);
    // Its workers are gone before the whole network needs the device's memory.
    std::vector<Milestone> milestones =
        tune_layers(LayerTuner(spaces, kind, options, store, pacer, end_s), report.layers);
    if (!report.layers.failures.empty()) return;
    if (judge.placement.host) {
      pacer.note(fmt::format(
          "the layers are tuned for {}, but only rank 0 runs a whole network, and it has no such "
          "device",
          judge.target.name));
      return;
    }
    NetworkResult result = time_network(network, judge, store, kind.gauge, pacer);
    result.progress = std::move(milestones);
    result.command = options.command;
    report.networks.push_back(store.add_network(std::move(result)));
  }
};

}  // namespace

NetworkSweepReport sweep_network(const Network& network, const std::vector<Device>& devices,
                                 const SweepOptions& options, Store& store,
                                 SweepObserver& observer) {
  check_network_options(options, devices);
  const auto start = std::chrono::steady_clock::now();
  std::vector<DeviceKind> kinds = kinds_of(devices, options, observer);
  const std::deque<LayerSpaces> spaces = admit_kinds(network, kinds, observer);
  SweepOptions own = options;
  if (auto& budget_s = own.time_budget_s) {
    *budget_s = std::max(*budget_s - seconds_since(start), *budget_s / 2);
  }

  std::vector<NetworkSweepReport> parts(kinds.size());
  NetworkSweepReport report;
  try {
    run_lanes(lanes_of(kinds), observer, [&](const Lane& lane, SweepObserver& lane_observer) {
      Pacer pacer(own, lane_observer, 1);
      std::size_t kinds_left = lane.size();
      for (const std::size_t i : lane) {
        try {
          KindSweep{network, own, store, pacer}.run(kinds[i], spaces[i], kinds_left--, parts[i]);
        } catch (const DeviceFailure& failure) {
          parts[i].layers.failures.emplace_back(failure.what());
        }
      }
    });
  } catch (const Interrupted&) {
    report.layers.interrupted = true;
  }
  for (NetworkSweepReport& part : parts) {
    report.layers.add(std::move(part.layers));
    std::ranges::move(part.networks, std::back_inserter(report.networks));
  }
  return report;
}

}  // namespace cltune

#include "tuner/sweep/device_probe.hpp"

#include <algorithm>
#include <cmath>

#include "tuner/measure/job_evaluator.hpp"
#include "tuner/measure/memory_budget.hpp"
#include "tuner/space/catalogue.hpp"
#include "tuner/space/enumerate.hpp"
#include "tuner/support/error.hpp"
#include "tuner/support/files.hpp"
#include "tuner/support/text.hpp"

namespace cltune {
namespace {

constexpr const char* kBandwidthFact = "bytes_per_ms";

std::string arithmetic_fact(const Work& work) {
  return name_of(work.arithmetic) + "_flops_per_ms";
}

/// What the user states in place of the probes. It is never stored as a fact of the device.
std::optional<Rates> stated_rates() {
  const std::string text = environment_variable("CLTUNE_RATES");
  if (text.empty()) return std::nullopt;
  const std::vector<std::string> parts = split(text, ',');
  const auto per_ms = [&](std::size_t index) {
    const double rate = parts.size() == 2 ? parse_real(parts[index]).value_or(0) * 1e6 : 0;
    if (!std::isfinite(rate) || rate < 1) {
      throw InputError("CLTUNE_RATES takes GB/s and GFLOP/s, as in 50,400; it is \"{}\"", text);
    }
    return rate;
  };
  return Rates{per_ms(0), per_ms(1)};
}

/// As with the probes, only floating-point work has an arithmetic rate.
Rates rates_for(const Work& work, Rates rates) {
  if (!work.flops || !is_floating(work.arithmetic)) rates.flops_per_ms.reset();
  return rates;
}

/// One of the problems in spaces/probes/, loaded into the runner.
class ProbeRun {
 public:
  ProbeRun(const std::string& name, const std::vector<Setting>& settings, const Target& target,
           JobRunner& runner, Pacer& pacer)
      : problem_(load_embedded_problem("spaces/probes/" + name + ".json")),
        space_(problem_, select_cases(problem_.case_fields, settings).front(), target),
        planner_(space_),
        evaluator_(runner, planner_, Timeouts()),
        pacer_(pacer) {}

  [[nodiscard]] const Space& space() const { return space_; }

  Outcome run(const Config& config) {
    evaluator_.submit(config);
    while (true) {
      pacer_.tick("probing");
      auto done = evaluator_.poll(std::chrono::milliseconds(200));
      if (done.empty()) continue;
      if (done[0].outcome.status == Status::machine_fault) throw Error(done[0].outcome.message);
      return done[0].outcome;
    }
  }

 private:
  Problem problem_;
  Space space_;
  TrialPlanner planner_;
  JobEvaluator evaluator_;
  Pacer& pacer_;
};

}  // namespace

Limits known_limits(const Target& target, const Store& store) {
  Limits limits = Limits::reported_by(target);
  if (const auto most = store.fact(target, "work_group")) limits.work_group = std::llround(*most);
  if (const auto most = store.fact(target, "local_bytes")) limits.local_bytes = std::llround(*most);
  return limits;
}

DeviceProbe::DeviceProbe(Target target, JobRunner& runner, Store& store, Pacer& pacer, bool fresh)
    : target_(std::move(target)), runner_(runner), store_(store), pacer_(pacer), fresh_(fresh) {}

std::optional<double> DeviceProbe::fact(const std::string& name, const Measurement& measure) {
  if (known_.contains(name)) return known_[name];
  std::optional<double> value = fresh_ ? std::nullopt : store_.fact(target_, name);
  if (value) return known_[name] = value;
  try {
    value = measure();
  } catch (const Error& error) {
    pacer_.note(fmt::format("could not measure {} of {}: {}", name, target_.name, error.what()));
  }
  if (value) store_.set_fact(target_, name, *value);
  return known_[name] = value;
}

std::int64_t DeviceProbe::largest_that_runs(const std::string& probe, std::int64_t reported) {
  const auto measure = [&]() -> std::optional<double> {
    ProbeRun runner(probe, {}, target_, runner_, pacer_);
    const std::vector<Value>& amounts = runner.space().axes().front().values;
    std::size_t passed = 0;
    // The smallest goes first, since most drivers tell the truth.
    for (std::size_t failed = amounts.size(), next = 0; passed < failed;
         next = (passed + failed) / 2) {
      if (runner.run({static_cast<std::uint16_t>(next)}).status == Status::ok) {
        passed = next + 1;
      } else {
        failed = next;
      }
    }
    return passed == 0 ? static_cast<double>(reported) : amounts[passed - 1].as_real();
  };
  return std::llround(fact(probe, measure).value_or(static_cast<double>(reported)));
}

Limits DeviceProbe::confirm_limits(const Needs& most) {
  Limits limits = Limits::reported_by(target_);
  // A CPU runtime's local memory is ordinary memory: a launch may overrun it and still pass.
  if (target_.type == "cpu" || target_.emulated) return limits;
  // An imposed profile's limits are hard, and a small board may not survive a launch beyond its
  // own.
  if (target_.embedded) return limits;
  if (most.work_group > limits.work_group) {
    limits.work_group = largest_that_runs("work_group", limits.work_group);
  }
  if (most.local_bytes > limits.local_bytes) {
    limits.local_bytes = largest_that_runs("local_bytes", limits.local_bytes);
  }
  return limits;
}

std::optional<double> DeviceProbe::fastest_rate(const std::string& probe, const Setting& setting) {
  ProbeRun runner(probe, {setting}, target_, runner_, pacer_);
  const Work work = work_of(runner.space());
  const ConfigList configs = list_configs(runner.space(), Narrowing(runner.space(), {}));
  std::optional<double> per_ms;
  for (std::size_t i = 0; i < configs.size(); ++i) {
    // A limit is what the device does at its best, so the fastest run counts.
    if (const auto time_ms = runner.run(configs.at(i)).find("run", "fastest_ms")) {
      per_ms = std::max(per_ms.value_or(0), work.flops.value_or(work.bytes) / *time_ms);
    }
  }
  return per_ms;
}

Rates DeviceProbe::rates(const Work& work) {
  if (target_.emulated) return {};
  if (const auto stated = stated_rates()) return rates_for(work, *stated);
  Rates measured{fact(kBandwidthFact, [&] {
    const std::int64_t bytes = std::min({static_cast<std::int64_t>(eviction_bytes(target_)),
                                         target_.max_buffer_bytes / 2, target_.global_bytes / 16});
    const std::int64_t mebibytes = std::clamp<std::int64_t>(bytes >> 20, 1, 256);
    return fastest_rate("bandwidth", {"mebibytes", {std::to_string(mebibytes)}});
  })};
  if (work.flops && is_floating(work.arithmetic)) {
    measured.flops_per_ms = fact(arithmetic_fact(work), [&] {
      return fastest_rate("arithmetic", {"precision", {name_of(work.arithmetic)}});
    });
  }
  return measured;
}

Rates known_rates(const Target& target, const Work& work, const Store& store) {
  if (const auto stated = stated_rates(); stated && !target.emulated) {
    return rates_for(work, *stated);
  }
  return {store.fact(target, kBandwidthFact), store.fact(target, arithmetic_fact(work))};
}

std::optional<double> limit_ms(const Work& work, const Rates& rates) {
  if (!rates.bytes_per_ms) return std::nullopt;
  const double arithmetic_ms =
      work.flops && rates.flops_per_ms ? *work.flops / *rates.flops_per_ms : 0;
  return std::max(work.bytes / *rates.bytes_per_ms, arithmetic_ms);
}

}  // namespace cltune

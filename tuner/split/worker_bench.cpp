#include "tuner/split/worker_bench.hpp"

#include <set>
#include <thread>

#include "tuner/measure/job.hpp"
#include "tuner/measure/packed_plans.hpp"
#include "tuner/support/clock.hpp"
#include "tuner/support/json.hpp"

namespace cltune {
namespace {

std::vector<std::string> environment_of_all(const std::vector<Device>& devices) {
  std::set<std::string> entries;
  for (const Device& device : devices) {
    entries.insert(device.environment.begin(), device.environment.end());
  }
  return {entries.begin(), entries.end()};
}

}  // namespace

WorkerBench::WorkerBench(const std::vector<Device>& devices,
                         const std::vector<std::size_t>& metered, const BandCutter& cutter,
                         const SweepOptions& options, Pacer& pacer)
    : cutter_(cutter),
      options_(options),
      pacer_(pacer),
      worker_(false, environment_of_all(devices)) {
  Plan whole{.buffers = cutter.buffers()};
  for (BufferPlan& buffer : whole.buffers) buffer.expected = {};
  const PackedPlans packed({whole});
  take_locks(devices);
  ask({{"split", devices},
       {"whole", packed.message()},
       {"banded", cutter.banded()},
       {"metered", metered},
       {"meter", options.meter}},
      "opening the devices");
}

void WorkerBench::take_locks(const std::vector<Device>& devices) {
  // Sorted, so that two sweeps cannot each hold what the other waits for.
  std::set<std::string> all_hardware;
  for (const Device& device : devices) all_hardware.insert(device.hardware);
  locks_.reserve(all_hardware.size());
  for (const std::string& hardware : all_hardware) {
    DeviceLock& lock = locks_.emplace_back(hardware);
    while (!lock.try_acquire()) {
      pacer_.tick("waiting for the devices");
      std::this_thread::sleep_for(std::chrono::milliseconds(5));
    }
  }
}

Json WorkerBench::jobs_of(const std::vector<Division>& divisions) const {
  Json jobs = Json::array();
  for (const Division& division : divisions) jobs.push_back(cutter_.cut(division));
  return jobs;
}

Json WorkerBench::ask(const Json& request, const std::string& activity) {
  const double build_s = options_.build_timeout_s.value_or(Timeouts().build_s);
  const double run_s = options_.run_timeout_s.value_or(Timeouts().run_s);
  worker_.channel().send(request);
  double limit_s = build_s;
  auto heard = std::chrono::steady_clock::now();
  while (true) {
    const bool is_alive = worker_.channel().read(false);
    while (const auto message = worker_.channel().take()) {
      if (message->contains("result")) {
        if (message->at("fit").get<bool>()) return message->at("result");
        throw DeviceFailure(message->at("result").get<std::string>());
      }
      limit_s = message->at("phase") == "building" ? build_s : run_s;
      heard = std::chrono::steady_clock::now();
    }
    if (!is_alive) {
      const std::string output = worker_.take_output();
      throw DeviceFailure("the worker {}{}", worker_.process().kill().describe(),
                          output.empty() ? "" : "\n" + output);
    }
    if (seconds_since(heard) > limit_s) {
      throw DeviceFailure("the devices gave no answer in {} s", limit_s);
    }
    pacer_.tick(activity);
    worker_.wait(200);
  }
}

std::vector<JobSamples> WorkerBench::compare(const std::vector<Division>& divisions, Stage stage,
                                             bool is_metered) {
  // Eight samples are the fewest whose range is a 99% interval of their median. A meter's samples
  // take seconds and vary little.
  const bool is_final = stage == Stage::confirming;
  const int timed_rounds = is_final ? 15 : 3;
  const int metered_rounds = is_final ? 5 : 1;
  const double seconds = pacer_.confirmation_allowance_s() * (is_final ? 2 : 0.25);
  const Json answer = ask({{"jobs", jobs_of(divisions)},
                           {"task", is_metered ? "meter" : "time"},
                           {"rounds", is_metered ? metered_rounds : timed_rounds},
                           {"seconds", is_metered ? 0 : seconds}},
                          is_final ? "confirming" : "sharing rows");
  std::vector<JobSamples> samples;
  samples.reserve(answer.size());
  for (const Json& job : answer) samples.push_back({job.at("time_ms"), job.at("energy_mj")});
  return samples;
}

void WorkerBench::verify(const std::vector<Division>& divisions) {
  ask({{"jobs", jobs_of(divisions)}, {"task", "verify"}}, "verifying");
}

}  // namespace cltune

#include "tuner/worker/split_job.hpp"

#include <algorithm>
#include <cstdlib>

#include "tuner/energy/power.hpp"
#include "tuner/measure/packed_plans.hpp"
#include "tuner/space/buffer_data.hpp"
#include "tuner/split/agreement.hpp"
#include "tuner/split/share_search.hpp"
#include "tuner/split/team.hpp"
#include "tuner/support/clock.hpp"
#include "tuner/support/json.hpp"

namespace cltune {
namespace {

class SplitRig {
 public:
  SplitRig(const Json& opening, TunerLink& link)
      : link_(link),
        devices_(opening.at("split").get<std::vector<Device>>()),
        buffers_(unpack_plans(opening.at("whole")).front().buffers),
        team_(devices_, buffers_, opening.at("banded")) {
    for (std::size_t place = 0; place < buffers_.size(); ++place) {
      if (!buffers_[place].is_input()) continue;
      std::ranges::copy(initial_data(buffers_[place], place).bytes, team_.memory(place).begin());
    }
    for (const std::size_t device : opening.at("metered").get<std::vector<std::size_t>>()) {
      FoundMeter found = find_meter(devices_.at(device), opening.at("meter"));
      if (!found.meter) throw MeterError(found.why_not);
      meters_.push_back(std::move(found.meter));
    }
  }

  Json answer(const Json& request) {
    const std::vector<std::vector<Band>> jobs = request.at("jobs");
    team_.forget_jobs();
    for (const std::vector<Band>& bands : jobs) {
      link_.report_building();
      // Some drivers compile or allocate at the first launch.
      team_.run(team_.prepare(bands));
    }
    if (request.at("task") == "verify") {
      verify(jobs);
      return {};
    }
    constexpr std::size_t kMostRounds = 101;
    const std::size_t fewest_rounds = request.at("rounds");
    const double seconds = request.at("seconds");
    const bool is_metered = request.at("task") == "meter";
    std::vector<JobSamples> samples(jobs.size());
    const auto start = std::chrono::steady_clock::now();
    for (std::size_t round = 0;
         round < fewest_rounds || (round < kMostRounds && seconds_since(start) < seconds);
         ++round) {
      for (std::size_t turn = 0; turn < jobs.size(); ++turn) {
        const std::size_t job = (round + turn) % jobs.size();
        is_metered ? meter(job, samples[job]) : time(job, samples[job]);
      }
    }
    Json list = Json::array();
    for (const JobSamples& job : samples) {
      list.push_back({{"time_ms", job.time_ms}, {"energy_mj", job.energy_mj}});
    }
    return list;
  }

 private:
  void time(std::size_t job, JobSamples& samples) {
    constexpr double kLongRunMs = 100;
    constexpr double kSampleMs = 2;
    link_.report_running();
    // The job before has taken the caches and let this one's threads fall asleep.
    if (samples.time_ms.empty() || samples.time_ms.back() < kLongRunMs) team_.run(job);
    link_.report_running();
    double sum_ms = 0;
    int runs = 0;
    for (; sum_ms < kSampleMs; ++runs) sum_ms += milliseconds_of([&] { team_.run(job); });
    samples.time_ms.push_back(sum_ms / runs);
  }

  void meter(std::size_t job, JobSamples& samples) {
    double time_ms = 0;
    double energy_mj = 0;
    for (const auto& one : meters_) {
      const Load load = measure_load(*one, Effort::glance, [&](std::size_t runs) {
        for (std::size_t i = 0; i < runs; ++i) {
          link_.report_running();
          team_.run(job);
        }
      });
      time_ms += load.run_ms / static_cast<double>(meters_.size());
      energy_mj += load.energy_mj();
    }
    samples.time_ms.push_back(time_ms);
    samples.energy_mj.push_back(energy_mj);
  }

  void verify(const std::vector<std::vector<Band>>& jobs) {
    const std::size_t input =
        std::ranges::find_if(buffers_, &BufferPlan::is_input) - buffers_.begin();
    const double magnitude =
        input < buffers_.size() ? typical_magnitude(buffers_[input], team_.memory(input)) : 0;
    std::vector<std::vector<std::byte>> expected(buffers_.size());
    for (std::size_t job = 0; job < jobs.size(); ++job) {
      link_.report_building();
      for (std::size_t place = 0; place < buffers_.size(); ++place) {
        // Rows that nobody writes would otherwise keep the last job's right answer.
        if (buffers_[place].is_output()) std::ranges::fill(team_.memory(place), std::byte{0x7B});
      }
      team_.run(job);
      for (std::size_t place = 0; place < buffers_.size(); ++place) {
        if (!buffers_[place].is_output()) continue;
        const std::span<const std::byte> got = team_.memory(place);
        if (job == 0) expected[place].assign(got.begin(), got.end());
        const auto fault = first_disagreement(buffers_[place], expected[place], got, magnitude);
        if (!fault) continue;
        const bool is_shared = jobs[job].size() > 1;
        throw Error("{} does not give what {} does alone: {}{}",
                    is_shared ? "the shared job" : name_in(jobs[job]), name_in(jobs[0]), *fault,
                    is_shared ? "\ncheck the halo in the problem's \"split\"" : "");
      }
    }
  }

  [[nodiscard]] std::string name_in(const std::vector<Band>& job) const {
    return devices_[job.front().device].target.name;
  }

  TunerLink& link_;
  std::vector<Device> devices_;
  std::vector<BufferPlan> buffers_;
  Team team_;
  std::vector<std::unique_ptr<Meter>> meters_;
};

}  // namespace

void serve_split(const Json& opening, TunerLink& link) {
  // It outlives a failure, since a device that has failed may never finish.
  std::optional<SplitRig> rig;
  try {
    link.report_building();
    load_only_drivers_of(opening.at("split"));
    rig.emplace(opening, link);
    link.send_result({}, true);
    while (true) link.send_result(rig->answer(link.receive()), true);
  } catch (const Error& error) {
    link.send_result(error.what(), false);
  } catch (const std::bad_alloc&) {
    link.send_result("the host is out of memory", false);
  }
  std::_Exit(1);
}

}  // namespace cltune

#pragma once

#include <memory>

#include "tuner/measure/device_lock.hpp"
#include "tuner/measure/worker_process.hpp"
#include "tuner/split/share_search.hpp"
#include "tuner/sweep/pacer.hpp"

namespace cltune {

/// Runs jobs in one worker that has all the devices, and holds their locks while it lives.
/// Throws DeviceFailure if the worker fails, dies or hangs, and Interrupted.
class WorkerBench : public SplitBench {
 public:
  /// `metered` has the places of the devices whose meters count.
  WorkerBench(const std::vector<Device>& devices, const std::vector<std::size_t>& metered,
              const BandCutter& cutter, const SweepOptions& options, Pacer& pacer);

  [[nodiscard]] std::vector<JobSamples> compare(const std::vector<Division>& divisions, Stage stage,
                                                bool is_metered) override;
  void verify(const std::vector<Division>& divisions) override;
  [[nodiscard]] bool is_search_time_up() const override { return pacer_.is_search_time_up(); }

 private:
  void take_locks(const std::vector<Device>& devices);
  [[nodiscard]] Json jobs_of(const std::vector<Division>& divisions) const;
  Json ask(const Json& request, const std::string& activity);

  const BandCutter& cutter_;
  const SweepOptions& options_;
  Pacer& pacer_;
  std::vector<DeviceLock> locks_;
  WorkerProcess worker_;
};

}  // namespace cltune

#pragma once

#include "tuner/cluster/launch.hpp"
#include "tuner/measure/discovery.hpp"

namespace cltune {

class Switchboard;

/// Rank 0 of a sweep. It searches and stores, and uses the other ranks' devices as its own.
class Coordinator {
 public:
  /// Throws InputError if MPI cannot be used.
  Coordinator(const RankLaunch& launch, Notifier note);
  ~Coordinator();
  Coordinator(const Coordinator&) = delete;
  Coordinator& operator=(const Coordinator&) = delete;

  /// Our own devices, and then those of each other rank, which work while this object lives.
  [[nodiscard]] Discovery gather(std::vector<Device> own);

  /// Advice, if a rank has too few cores to time one of these CPUs; else empty.
  [[nodiscard]] std::string binding_advice(const std::vector<Device>& chosen) const;

  /// Must come last. If a rank cannot be reached, it ends this process too, with the exit code.
  void dismiss(int exit_code);

 private:
  std::unique_ptr<Switchboard> switchboard_;
  /// How many cores each rank may run on.
  std::vector<std::size_t> cores_;
};

}  // namespace cltune

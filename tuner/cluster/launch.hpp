#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "tuner/cluster/mpi_port.hpp"

namespace cltune {

/// This process's place among those that mpirun or srun started.
struct RankLaunch {
  int rank = 0;
  int size = 1;
  /// Plain srun starts several tasks, and gives them no way to find each other.
  bool offers_mpi = true;
};

/// Read from the environment. Empty if it is the only one, or if $CLTUNE_NO_MPI is set.
[[nodiscard]] std::optional<RankLaunch> find_launch();

/// Unless told otherwise, mpirun holds each rank to one core or socket, which would hold a CPU's
/// kernels there too. This gives the calling thread, and all that it starts, mpirun's own cores.
void undo_default_binding();

/// The numbers of the cores that this process may run on.
[[nodiscard]] std::vector<int> allowed_cores();

/// Shows the user a text.
using Notifier = void (*)(std::string_view);

using MpiPortOpener = MpiPort* (*)();

/// Loads cltune-mpi.so. Throws InputError, with advice, if the launch or the build has no MPI.
[[nodiscard]] MpiPortOpener load_mpi(const RankLaunch& launch);

}  // namespace cltune

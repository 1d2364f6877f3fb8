#include "tuner/cluster/launch.hpp"

#include <dlfcn.h>
#include <sched.h>
#include <unistd.h>

#include "tuner/support/error.hpp"
#include "tuner/support/files.hpp"
#include "tuner/support/text.hpp"

namespace cltune {
namespace {

bool has_variable(const char* name) {
  return !environment_variable(name).empty();
}

std::optional<RankLaunch> launch_from(const char* rank_variable, const char* size_variable) {
  const auto rank = parse_integer(environment_variable(rank_variable));
  const auto size = parse_integer(environment_variable(size_variable));
  if (!rank || !size) return std::nullopt;
  return RankLaunch{static_cast<int>(*rank), static_cast<int>(*size)};
}

}  // namespace

std::optional<RankLaunch> find_launch() {
  if (has_variable("CLTUNE_NO_MPI")) return std::nullopt;
  // In this order, since mpirun starts its own daemons with srun.
  std::optional<RankLaunch> launch = launch_from("OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_SIZE");
  if (!launch) launch = launch_from("PMI_RANK", "PMI_SIZE");
  if (!launch && (launch = launch_from("SLURM_PROCID", "SLURM_STEP_NUM_TASKS"))) {
    launch->offers_mpi = has_variable("PMIX_RANK") || has_variable("PMI_CONTROL_PORT");
  }
  return launch && launch->size > 1 ? launch : std::nullopt;
}

void undo_default_binding() {
  const bool is_default =
      has_variable("OMPI_COMM_WORLD_SIZE") && !has_variable("OMPI_MCA_hwloc_base_binding_policy") &&
      !has_variable("OMPI_MCA_hwloc_base_cpu_set") &&
      !has_variable("OMPI_MCA_hwloc_base_cpu_list") &&
      !has_variable("OMPI_MCA_rmaps_base_mapping_policy") && !has_variable("CLTUNE_NO_MPI");
  cpu_set_t cores;
  if (is_default && ::sched_getaffinity(::getppid(), sizeof cores, &cores) == 0) {
    ::sched_setaffinity(0, sizeof cores, &cores);
  }
}

std::vector<int> allowed_cores() {
  cpu_set_t cores;
  std::vector<int> numbers;
  if (::sched_getaffinity(0, sizeof cores, &cores) != 0) return numbers;
  for (int core = 0; core < CPU_SETSIZE; ++core) {
    if (CPU_ISSET(core, &cores)) numbers.push_back(core);
  }
  return numbers;
}

MpiPortOpener load_mpi(const RankLaunch& launch) {
  constexpr std::string_view kApart =
      "for a separate sweep in each, with a database of its own, set CLTUNE_NO_MPI=1";
  if (!launch.offers_mpi) {
    throw InputError("srun started {} tasks without MPI; give it --mpi=pmix\n{}", launch.size,
                     kApart);
  }
  std::error_code ignored;
  const auto programs = std::filesystem::read_symlink("/proc/self/exe", ignored).parent_path();
  for (const auto& folder : {programs, programs / CLTUNE_PROGRAMS_TO_MODULE}) {
    const std::filesystem::path module = folder / "cltune-mpi.so";
    if (!std::filesystem::exists(module, ignored)) continue;
    // Global, since MPI's own plug-ins expect to find its symbols.
    void* library = ::dlopen(module.c_str(), RTLD_NOW | RTLD_GLOBAL);
    void* entry = library != nullptr ? ::dlsym(library, "cltune_open_mpi_port") : nullptr;
    if (entry != nullptr) return reinterpret_cast<MpiPortOpener>(entry);
    throw InputError("cannot load MPI: {}\nload the MPI that cltune was built with", ::dlerror());
  }
  throw InputError(
      "{} ranks were started, and this cltune was built without MPI\ninstall its headers "
      "(libopenmpi-dev on Debian) and build again; {}",
      launch.size, kApart);
}

}  // namespace cltune

// cltune-worker: the process in which drivers and candidates run, so that they can crash or hang
// without harm. The tuner starts it; channel.hpp has the protocol.

#include <dlfcn.h>
#include <fcntl.h>
#include <malloc.h>
#include <sys/prctl.h>
#include <sys/resource.h>

#include <csignal>
#include <cstdio>

#include "tuner/measure/job.hpp"
#include "tuner/runtime/prebuilt.hpp"
#include "tuner/support/files.hpp"
#include "tuner/support/json.hpp"
#include "tuner/support/text.hpp"
#include "tuner/worker/network_job.hpp"
#include "tuner/worker/split_job.hpp"
#include "tuner/worker/test_rig.hpp"

namespace cltune {
namespace {

Json list_devices(const std::string& library) {
  Json result{{"devices", Json::array()}, {"absent", false}, {"failure", ""}};
  // The loader would skip a library that cannot be loaded without saying why.
  if (!library.empty() && ::dlopen(library.c_str(), RTLD_LAZY) == nullptr) {
    result["absent"] = true;
    result["failure"] = ::dlerror();
    return result;
  }
  try {
    load_only_driver(library);
    for (Device& device : query_devices()) {
      device.library = library;
      result["devices"].push_back(device);
    }
  } catch (const Error& error) {
    result["failure"] = error.what();
  }
  return result;
}

/// Compilers write to a cache and to temporary files, and blame the source when they cannot.
bool compiler_disk_is_full() {
  constexpr std::uintmax_t kLeastBytes = 1 << 20;
  for (const char* variable : {"POCL_CACHE_DIR", "XDG_CACHE_HOME", "HOME", "TMPDIR"}) {
    std::error_code failed;
    const auto space = std::filesystem::space(environment_variable(variable), failed);
    if (!failed && space.capacity > 0 && space.available < kLeastBytes) return true;
  }
  return false;
}

class Worker {
 public:
  [[noreturn]] void serve() {
    while (true) {
      const Json message = link_.receive();
      if (message.contains("library")) {
        link_.send_result(list_devices(message.at("library")), true);
        continue;
      }
      if (message.contains("split")) serve_split(message, link_);
      const Job job = message.at("job");
      JobResult result;
      const Outcome outcome = attempt(message, job, result);
      result.outcome = outcome;
      // A wrong kernel may have written anywhere, the expected outputs included.
      const bool fit = outcome.status == Status::ok || outcome.status == Status::build_failed ||
                       (outcome.status == Status::launch_failed && rig_ && rig_->is_healthy());
      // FPGA runtimes program the chip at once only for a process's first binary; for a later one
      // they wait for its launch, which has a time-out.
      const bool is_spent = job.kind == Job::Kind::prebuilt;
      if (is_spent && fit) rig_.reset();
      link_.send_result(result, fit && !is_spent);
    }
  }

 private:
  Outcome run(const Json& message, const Job& job, JobResult& result) {
    link_.work_on(std::nullopt);
    if (message.contains("device")) {
      link_.report_building();
      device_ = message.at("device");
      load_only_driver(device_.library);
      rig_ = std::make_unique<TestRig>(device_, link_);
    }
    rig_->cache_programs(job.caches_programs);
    if (message.contains("references"))
      rig_->load(unpack_plans(message.at("references")), message.at("expected_folder"));
    switch (job.kind) {
      case Job::Kind::trial:
        return rig_->trial(job.candidates.front());
      case Job::Kind::confirm:
        return rig_->confirm(job.candidates, job.allowance, result.samples_ms);
      case Job::Kind::prebuilt:
        return rig_->prebuilt_trial(job.candidates.front(), job.path, job.metering,
                                    result.readings);
      case Job::Kind::energy:
        result.readings = rig_->meter(job.candidates, job.metering);
        break;
      case Job::Kind::network:
        result = time_packed_network(job.path, device_, job.allowance.usual_s, job.metering, link_);
        break;
      case Job::Kind::check:
        rig_->check(job.candidates.front());
        break;
      case Job::Kind::save_expected:
        rig_->save_expected(job.path);
        break;
    }
    return {};
  }

  Outcome attempt(const Json& message, const Job& job, JobResult& result) {
    constexpr std::size_t kMostLogBytes = 8000;
    try {
      return run(message, job, result);
    } catch (const WrongResult& error) {
      return {Status::wrong, error.what()};
    } catch (const BuildError& error) {
      if (compiler_disk_is_full()) return {Status::machine_fault, "the compiler's disk is full"};
      return {Status::build_failed, std::string(error.what()).substr(0, kMostLogBytes)};
    } catch (const MissingBinary& error) {
      return {Status::machine_fault, error.what()};
    } catch (const OpenClError& error) {
      return {error.is_lack_of_memory() ? Status::machine_fault : Status::launch_failed,
              error.what()};
    } catch (const Error& error) {
      return {Status::launch_failed, error.what()};
    } catch (const std::bad_alloc&) {
      return {Status::machine_fault, "the host is out of memory"};
    }
  }

  TunerLink link_;
  Device device_;
  std::unique_ptr<TestRig> rig_;
};

}  // namespace
}  // namespace cltune

int main(int argc, char** argv) try {
  ::prctl(PR_SET_PDEATHSIG, SIGKILL);
  // The tuner may have died before the line above took effect.
  if (argc != 2 || cltune::parse_integer(argv[1]) != ::getppid()) {
    std::fputs("cltune-worker is started by cltune, not by hand\n", stderr);
    return 2;
  }
  // Candidates crash as a matter of course.
  const rlimit no_core_files{0, 0};
  ::setrlimit(RLIMIT_CORE, &no_core_files);
  // A compiler frees all its memory after each build, and would fault it in again for the next.
  ::mallopt(M_TRIM_THRESHOLD, 256 << 20);
  ::mallopt(M_MMAP_THRESHOLD, 8 << 20);
  ::mallopt(M_TOP_PAD, 16 << 20);
  ::fcntl(cltune::kWorkerDescriptor, F_SETFD, FD_CLOEXEC);
  cltune::Worker().serve();
} catch (const std::exception& error) {
  std::fputs(error.what(), stderr);
  std::_Exit(1);
}

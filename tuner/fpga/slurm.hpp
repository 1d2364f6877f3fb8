#pragma once

#include <chrono>
#include <filesystem>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

namespace cltune {

/// The user's words for sbatch, with "-p fpga" taken apart. Throws InputError for one that is no
/// option, or that would keep cltune from finding its jobs.
[[nodiscard]] std::vector<std::string> checked_sbatch_options(
    const std::vector<std::string>& given);

/// Slurm, through its own commands. Jobs are known by their names, since a process can die between
/// submitting one and noting its number.
class Slurm {
 public:
  struct Request {
    std::string name;
    /// Where it runs, and where `script` is.
    std::filesystem::path folder;
    std::string script;
    double gibibytes = 0;
    double seconds = 0;
    double delay_s = 0;
  };
  struct Sighting {
    std::string id;
    /// As squeue says it: "PENDING", "RUNNING", "CANCELLED". Empty if Slurm knows no such job.
    std::string state;
    /// Why it is pending.
    std::string reason;

    [[nodiscard]] bool is_over() const;
  };

  explicit Slurm(std::vector<std::string> options) : options_(std::move(options)) {}

  /// Throws Error if there is no cluster to ask.
  void require_cluster();
  /// Gives the job's number, or nothing if Slurm is busy or the user's queue is full: the job may
  /// then be there or not. Throws InputError if sbatch refuses it for good.
  std::optional<std::string> submit(const Request& request);

  /// The latest news of the job; empty while there has been none since it was submitted. One call
  /// of squeue serves all jobs, and they get rarer as time passes.
  [[nodiscard]] std::optional<Sighting> look_for(const std::string& name);
  void forget(const std::string& name) { jobs_.erase(name); }
  /// Asks now.
  void refresh();

  /// Keeps what is worth telling the user, unless it has been told.
  void note(std::string text);
  [[nodiscard]] std::vector<std::string> take_notes();

 private:
  using Clock = std::chrono::steady_clock;

  std::vector<std::string> options_;
  /// Whether its nodes state their memory. Empty until it is asked.
  std::optional<bool> knows_memory_;
  std::map<std::string, std::optional<Sighting>> jobs_;
  Clock::time_point last_change_ = Clock::now();
  Clock::time_point last_look_;
  std::set<std::string> told_;
  std::vector<std::string> notes_;
};

}  // namespace cltune

#include "tuner/fpga/slurm_compile.hpp"

#include <algorithm>
#include <cmath>

#include "tuner/support/clock.hpp"
#include "tuner/support/error.hpp"
#include "tuner/support/files.hpp"
#include "tuner/support/hash.hpp"
#include "tuner/support/json.hpp"
#include "tuner/support/shell.hpp"
#include "tuner/support/text.hpp"

namespace cltune {
namespace fs = std::filesystem;
namespace {

// A later release must still pick these up.
constexpr const char* kJobRecord = "slurm.json";
constexpr const char* kJobScript = "job.sh";
constexpr const char* kJobBegan = "job.began";
constexpr const char* kJobStatus = "job.status";

constexpr int kMostAttempts = 3;
/// The script ends the compiler before Slurm ends the script, which would leave no status.
constexpr double kSecondsToWindUp = 60;
/// How long another node's new file may stay invisible on a network file system.
constexpr double kSecondsToSeeAFile = 90;

/// A long limit is not exceeded, since it may well be the partition's own.
double compiler_seconds(double timeout_s) {
  return timeout_s > 10 * kSecondsToWindUp ? timeout_s - kSecondsToWindUp : timeout_s;
}

std::string job_script(const CompileFolder& folder, double timeout_s) {
  std::vector<std::string> commands;
  for (std::size_t step = 0; step < folder.step_count(); ++step) {
    std::vector<std::string> words = folder.command(step);
    for (std::string& word : words) word = shell_word(word);
    commands.push_back(join(words, " "));
  }
  // Slurm runs it in /tmp on a node that lacks the folder.
  return fmt::format(R"(#!/bin/sh
cd {folder} || exit 1
if [ "$1" = compile ]; then
  {commands}
  exit
fi
uname -n >{began}
timeout -k 20 {seconds:.3f} /bin/sh {script} compile >{log} 2>&1 &
wait $!
status=$?
kill -s KILL -- -$! 2>/dev/null
# A cancelled job's compiler may fail before the signal gets here, and is not to blame.
[ $status = 0 ] || sleep 1
echo $status >{status}
)",
                     fmt::arg("folder", shell_word(folder.path())),
                     fmt::arg("commands", join(commands, " &&\n  ")), fmt::arg("began", kJobBegan),
                     fmt::arg("seconds", compiler_seconds(timeout_s)),
                     fmt::arg("script", kJobScript), fmt::arg("log", kCompileLog),
                     fmt::arg("status", kJobStatus));
}

std::string advice_on_ending(const std::string& state, const fs::path& folder) {
  if (state == "OUT_OF_MEMORY") return "; raise --compile-memory";
  if (state == "TIMEOUT") return "; sbatch's --time is shorter than --build-timeout";
  if (state == "FAILED" && !fs::exists(folder / kJobBegan)) {
    return "; the compile cache must be a folder that the nodes share";
  }
  return "";
}

}  // namespace

bool SlurmCompile::was_submitted(const fs::path& folder) {
  std::error_code ignored;
  return fs::exists(folder / kJobRecord, ignored);
}

SlurmCompile::SlurmCompile(const CompileFolder& folder, Slurm& slurm, Terms terms)
    : folder_(folder),
      slurm_(slurm),
      terms_(terms),
      name_("cltune-" + fingerprint(fs::weakly_canonical(folder.path()).string()).substr(0, 12)) {}

bool SlurmCompile::adopt() {
  if (!was_submitted(folder_.path())) return false;
  const fs::path path = folder_.path() / kJobRecord;
  try {
    const Json record = Json::parse(read_file(path));
    name_ = record.at("name");
    id_ = record.at("id");
    attempt_ = record.at("attempt");
    submitted_timeout_s_ = record.at("timeout_s");
  } catch (const Json::exception&) {
    throw InputError("{} is damaged; cancel the job {}, and delete that folder", path.string(),
                     name_);
  }
  if (status() != 0) slurm_.require_cluster();
  return true;
}

void SlurmCompile::write_record() const {
  const Json record{
      {"name", name_}, {"id", id_}, {"attempt", attempt_}, {"timeout_s", submitted_timeout_s_}};
  write_file(folder_.path() / kJobRecord, to_text(record) + "\n");
}

void SlurmCompile::start() {
  submit(0);
}

void SlurmCompile::submit(double delay_s) {
  id_.clear();
  completed_at_.reset();
  submitted_timeout_s_ = terms_.timeout_s;
  folder_.renew();
  write_file(folder_.path() / kJobScript, job_script(folder_, terms_.timeout_s));
  write_record();
  try {
    id_ = slurm_
              .submit({name_, folder_.path(), kJobScript, terms_.gibibytes,
                       compiler_seconds(terms_.timeout_s) + kSecondsToWindUp, delay_s})
              .value_or("");
  } catch (const Error&) {
    std::error_code ignored;
    fs::remove_all(folder_.path(), ignored);
    throw;
  }
  put_off_at_ = id_.empty() ? std::optional(std::chrono::steady_clock::now()) : std::nullopt;
  write_record();
}

void SlurmCompile::submit_if_due() {
  constexpr double kSecondsPutOff = 60;
  if (seconds_since(*put_off_at_) < kSecondsPutOff) return;
  slurm_.forget(name_);
  const std::optional<Slurm::Sighting> sighting = slurm_.look_for(name_);
  put_off_at_ = std::chrono::steady_clock::now();
  if (!sighting) return;
  // sbatch may have given up on an answer, and the job got in.
  if (status() || !sighting->is_over()) {
    put_off_at_.reset();
  } else {
    submit(0);
  }
}

std::optional<int> SlurmCompile::status() const {
  const auto status = parse_integer(whole_line_of(folder_.path() / kJobStatus));
  return status ? std::optional(static_cast<int>(*status)) : std::nullopt;
}

std::optional<Slurm::Sighting> SlurmCompile::in_queue() {
  if (status()) return std::nullopt;
  const std::optional<Slurm::Sighting> sighting = slurm_.look_for(name_);
  if (!sighting && !id_.empty()) return Slurm::Sighting{id_, "SUBMITTED"};
  return sighting && !sighting->is_over() ? sighting : std::nullopt;
}

CompileVerdict SlurmCompile::loss(const Slurm::Sighting& sighting) const {
  const std::string ending = sighting.state.empty() ? "vanished" : "ended as " + sighting.state;
  return {
      .result = {.failure = CompileFailure::machine_fault,
                 .message = fmt::format("Slurm's job {} {}{}", id_.empty() ? name_ : id_, ending,
                                        advice_on_ending(sighting.state, folder_.path()))},
      .worth_retrying = true};
}

bool SlurmCompile::is_lost() {
  if (status()) return false;
  const std::optional<Slurm::Sighting> sighting = slurm_.look_for(name_);
  if (!sighting || !sighting->is_over() || sighting->state == "COMPLETED" || status()) return false;
  slurm_.note(loss(*sighting).result.message);
  return true;
}

std::optional<CompileVerdict> SlurmCompile::find_verdict(const Board& board) {
  std::optional<int> code = status();
  // Only Slurm knows whether a compiler failed because one of its tools was killed.
  if (code != 0) {
    const std::optional<Slurm::Sighting> sighting = slurm_.look_for(name_);
    if (!sighting || !sighting->is_over()) return std::nullopt;
    // It may have ended while we asked.
    code = status();
    const bool is_complete = sighting->state == "COMPLETED";
    if (!is_complete && code != 0 && (!code || !sighting->state.empty())) return loss(*sighting);
    if (!code) {
      if (!completed_at_) completed_at_ = std::chrono::steady_clock::now();
      if (seconds_since(*completed_at_) < kSecondsToSeeAFile) return std::nullopt;
      return loss(*sighting);
    }
  }
  const double seconds =
      seconds_between_files(folder_.path() / kJobBegan, folder_.path() / kJobStatus);
  // What `timeout` gives if the compiler heeds its first signal, and if it does not.
  if (code == 124 || (code == 137 && seconds > compiler_seconds(submitted_timeout_s_))) {
    return folder_.out_of_time(submitted_timeout_s_);
  }
  CompileVerdict verdict = folder_.judge(code, board);
  verdict.result.seconds = seconds;
  return verdict;
}

std::optional<CompileVerdict> SlurmCompile::poll(const Board& board) {
  // The folder is on a file server.
  constexpr double kSecondsBetweenLooks = 0.2;
  if (seconds_since(last_poll_) < kSecondsBetweenLooks) return std::nullopt;
  last_poll_ = std::chrono::steady_clock::now();

  if (put_off_at_) {
    submit_if_due();
    return std::nullopt;
  }
  std::optional<CompileVerdict> verdict = find_verdict(board);
  if (!verdict) return std::nullopt;
  CompileResult& result = verdict->result;
  if (terms_.may_submit && result.timed_out && submitted_timeout_s_ < terms_.timeout_s) {
    submit(0);
    return std::nullopt;
  }
  // The pool would try again on this machine, which may be a login node.
  if (std::exchange(verdict->worth_retrying, false) && terms_.may_submit) {
    if (attempt_ < kMostAttempts) {
      slurm_.note(
          fmt::format("{}; attempt {} of {} follows", result.message, ++attempt_, kMostAttempts));
      // A licence may be free by then.
      submit(std::min(result.seconds, kSecondsToWindUp));
      return std::nullopt;
    }
    result.message = fmt::format("a compile failed {} times: {}", attempt_, result.message);
  }
  return folder_.conclude(std::move(*verdict));
}

}  // namespace cltune

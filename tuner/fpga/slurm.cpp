#include "tuner/fpga/slurm.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

#include "tuner/support/clock.hpp"
#include "tuner/support/error.hpp"
#include "tuner/support/text.hpp"
#include "tuner/support/tool_call.hpp"

namespace cltune {
namespace {

constexpr std::chrono::minutes kSlurmPatience{3};

struct OwnOption {
  std::string_view name;
  std::string_view letter;
  std::string_view advice;
};

constexpr std::string_view kOneJobEach = "each compile is one job, which cltune waits for";
constexpr std::string_view kOwnFiles = "a job's files stay in the compile cache";
constexpr auto kOwnOptions = std::to_array<OwnOption>(
    {{"--array", "-a", kOneJobEach},
     {"--wrap", "", kOneJobEach},
     {"--wait", "-W", kOneJobEach},
     {"--test-only", "", kOneJobEach},
     {"--chdir", "-D", kOwnFiles},
     {"--output", "-o", kOwnFiles},
     {"--error", "-e", kOwnFiles},
     {"--job-name", "-J", "cltune finds its jobs by their names; use --comment"},
     {"--clusters", "-M", "set SLURM_CLUSTERS, which squeue and scancel read too"}});

/// "sbatch: error: ..." without its prefixes, on one line.
std::string complaint_in(const ToolAnswer& answer) {
  std::vector<std::string> lines;
  for (const std::string& line : split(trim(answer.output), '\n')) {
    const std::size_t label = line.find("error: ");
    lines.push_back(label == std::string::npos ? line : line.substr(label + 7));
  }
  return answer.output.empty() ? answer.trouble : fmt::format("{:.600}", join(lines, "; "));
}

bool mentions_any(const std::string& text, const std::vector<std::string_view>& parts) {
  return std::ranges::any_of(parts, [&](auto part) { return contains_ignoring_case(text, part); });
}

/// Whether a job that is pending for this reason waits for a person, and not for its turn.
bool needs_a_person(const std::string& reason) {
  return mentions_any(reason,
                      {"Partition", "PerJob", "MaxWall", "Held", "BadConstraints", "Invalid"}) &&
         !mentions_any(reason, {"partitions"});
}

}  // namespace

std::vector<std::string> checked_sbatch_options(const std::vector<std::string>& given) {
  std::vector<std::string> words;
  for (const std::string& text : given) {
    const std::string option(trim(text));
    if (option.size() < 2 || !option.starts_with('-') || option == "--") {
      throw InputError(
          "--sbatch-option takes one option of sbatch, as in --sbatch-option=--partition=fpga; it "
          "was given \"{}\"",
          text);
    }
    const std::size_t end = option.find_first_of("= ");
    const std::string name = option.substr(0, end);
    for (const OwnOption& own : kOwnOptions) {
      if (name != own.name && (own.letter.empty() || !name.starts_with(own.letter))) continue;
      throw InputError("--sbatch-option cannot be {}: {}", own.name, own.advice);
    }
    if (end != std::string::npos && option[end] == ' ') {
      words.insert(words.end(), {name, std::string(trim(option.substr(end)))});
    } else {
      words.push_back(option);
    }
  }
  return words;
}

bool Slurm::Sighting::is_over() const {
  constexpr std::array kEndings{"",          "BOOT_FAIL", "CANCELLED", "COMPLETED",
                                "DEADLINE",  "FAILED",    "NODE_FAIL", "OUT_OF_MEMORY",
                                "PREEMPTED", "REVOKED",   "TIMEOUT"};
  return std::ranges::count(kEndings, state) > 0;
}

void Slurm::require_cluster() {
  if (knows_memory_) return;
  const ToolAnswer nodes =
      ask_tool({"sinfo", "--noheader", "--exact", "--format=%m"}, kSlurmPatience);
  if (!nodes.trouble.empty()) {
    throw Error(
        "cannot reach Slurm: {}\n--launcher slurm needs sbatch, squeue and sinfo, as on a "
        "login node",
        complaint_in(nodes));
  }
  // A node whose memory was never configured has one megabyte, and refuses any job that asks.
  const std::vector<std::string> sizes = split(trim(nodes.output), '\n');
  knows_memory_ = std::ranges::count(sizes, "1") < std::ssize(sizes);
  if (!*knows_memory_) note("Slurm's nodes state no memory, so jobs ask for none");
}

std::optional<std::string> Slurm::submit(const Request& request) {
  require_cluster();
  std::vector<std::string> limits{fmt::format("--time={:.0f}", std::ceil(request.seconds / 60))};
  // sbatch takes only one kind of limit on memory.
  const bool has_own_memory = std::ranges::any_of(options_, [](const std::string& word) {
    return word.starts_with("--mem") && !word.starts_with("--mem-bind");
  });
  if (*knows_memory_ && !has_own_memory && request.gibibytes > 0) {
    limits.push_back(fmt::format("--mem={:.0f}M", std::ceil(request.gibibytes * 1024)));
  }
  std::vector<std::string> words{"sbatch", "--nodes=1", "--ntasks=1"};
  words.insert(words.end(), limits.begin(), limits.end());
  if (request.delay_s >= 1) words.push_back(fmt::format("--begin=now+{:.0f}", request.delay_s));
  // Of two values for an option, the later counts. The script keeps its own log, since Slurm would
  // take a "%" in the folder's name for a pattern.
  words.insert(words.end(), options_.begin(), options_.end());
  words.insert(words.end(),
               {"--parsable", "--job-name=" + request.name, "--chdir=" + request.folder.string(),
                "--output=/dev/null", request.folder / request.script});
  const ToolAnswer answer = ask_tool(words, kSlurmPatience);
  if (answer.trouble.empty()) {
    for (const std::string& line : split(answer.output, '\n')) {
      std::string id = split(line, ';').front();
      if (!parse_integer(id)) continue;
      jobs_[request.name].reset();
      last_change_ = last_look_ = Clock::now();
      return id;
    }
  }
  if (answer.hung || mentions_any(answer.output, {"MaxSubmit", "GrpSubmit", "timed out",
                                                  "Unable to contact", "temporarily"})) {
    note("sbatch takes no job now, and is asked again each minute; a lower --jobs queues fewer: " +
         complaint_in(answer));
    return std::nullopt;
  }
  throw InputError(
      "sbatch refused a compile with {}: {}\n--build-timeout and --compile-memory set those limits",
      join(limits, " ") + (options_.empty() ? "" : " " + join(options_, " ")),
      complaint_in(answer));
}

void Slurm::refresh() {
  if (jobs_.empty()) return;
  std::vector<std::string> names;
  names.reserve(jobs_.size());
  for (const auto& [name, sighting] : jobs_) names.push_back(name);
  // The user's own filters would hide our jobs.
  const ToolAnswer answer =
      ask_tool({"env", "-u", "SQUEUE_ACCOUNT", "-u", "SQUEUE_LICENSES", "-u", "SQUEUE_PARTITION",
                "-u", "SQUEUE_QOS", "-u", "SQUEUE_USERS", "squeue", "--noheader", "--all",
                "--states=all", "--sort=i", "--format=%j %i %T %r", "--name=" + join(names, ",")},
               kSlurmPatience);
  last_look_ = Clock::now();
  if (!answer.trouble.empty()) {
    // Not knowing is no reason to take a job for lost.
    note("squeue gives no answer, so the sweep waits: " + complaint_in(answer));
    return;
  }
  for (auto& [name, sighting] : jobs_) sighting.emplace();
  for (const std::string& line : split(answer.output, '\n')) {
    const std::vector<std::string> fields = split(line, ' ');
    const auto job = jobs_.find(fields.front());
    // Earlier attempts have the same name.
    if (fields.size() < 4 || job == jobs_.end() || !job->second->is_over()) continue;
    const std::string reason =
        fields[2] == "PENDING" ? join({fields.begin() + 3, fields.end()}, " ") : "";
    job->second = {fields[1], fields[2], reason};
    if (!needs_a_person(reason)) continue;
    note(
        fmt::format("Slurm will not start a compile as things are: {}\nto change its time, memory "
                    "or partition, "
                    "cancel it and give --build-timeout, --compile-memory or --sbatch-option",
                    reason));
  }
}

std::optional<Slurm::Sighting> Slurm::look_for(const std::string& name) {
  const auto [job, is_new] = jobs_.try_emplace(name);
  const double interval_s = std::clamp(seconds_since(last_change_) / 10, 1.0, 60.0);
  if (is_new || seconds_since(last_look_) > interval_s) refresh();
  return job->second;
}

void Slurm::note(std::string text) {
  if (told_.insert(text).second) notes_.push_back(std::move(text));
}

std::vector<std::string> Slurm::take_notes() {
  return std::exchange(notes_, {});
}

}  // namespace cltune

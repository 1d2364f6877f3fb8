#include "tuner/fpga/compile_pool.hpp"

#include <algorithm>
#include <fstream>
#include <limits>
#include <list>
#include <thread>
#include <utility>

#include "tuner/fpga/local_compile.hpp"
#include "tuner/fpga/slurm_compile.hpp"

namespace cltune {
namespace {

/// Assumed: an estimate stops before place and route, which is what needs the memory.
constexpr double kEstimateMemoryShare = 0.125;
constexpr double kLongestRetryPauseS = 60;

/// What the machine has free, within a container's limit.
double free_compile_gibibytes() {
  double bytes = std::numeric_limits<double>::infinity();
  std::ifstream memory("/proc/meminfo");
  for (std::string word; memory >> word;) {
    if (double kibibytes = 0; word == "MemAvailable:" && memory >> kibibytes) {
      bytes = kibibytes * 1024;
    }
  }
  for (const char* path :
       {"/sys/fs/cgroup/memory.max", "/sys/fs/cgroup/memory/memory.limit_in_bytes"}) {
    if (double limit = 0; std::ifstream(path) >> limit) bytes = std::min(bytes, limit);
  }
  return bytes / (1 << 30);
}

}  // namespace

struct CompilePool::State {
  using Clock = std::chrono::steady_clock;

  /// A compile, and all who asked for it.
  struct Order {
    std::string key;
    CompileRequest request;
    std::vector<std::size_t> ids;
    /// How long the cached failure took that is to be replaced. It tells that entry from one that
    /// another sweep has made since.
    std::optional<double> rejected_seconds;
    /// Another process began it, so it may be running whatever our limits say.
    bool begun_elsewhere = false;
    /// After a fault of the machine. It runs alone, with all the memory and any licence.
    bool second_attempt = false;
    Clock::time_point not_before;
    /// Both are empty while it waits.
    std::unique_ptr<CompileFolder> folder;
    std::unique_ptr<CompileJob> job;
  };

  Toolchain toolchain;
  Board board;
  CompileCache cache;
  CompileLimits limits;
  /// Also without the launcher, for the jobs that another sweep has left.
  Slurm slurm{limits.sbatch_options.value_or(std::vector<std::string>())};
  std::list<Order> orders;
  std::vector<Finished> finished;

  [[nodiscard]] double gibibytes(CompileStage stage) const {
    const bool is_stated = limits.sbatch_options && limits.gibibytes > 0;
    return (is_stated ? limits.gibibytes : board.compile_gibibytes) *
           (stage == CompileStage::full ? 1 : kEstimateMemoryShare);
  }

  [[nodiscard]] bool has_room_for(const Order& order) const {
    std::size_t running = 0;
    double needed = gibibytes(order.request.stage);
    for (const Order& other : orders) {
      if (!other.job) continue;
      if (other.second_attempt || order.second_attempt) return false;
      ++running;
      needed += gibibytes(other.request.stage);
    }
    return running == 0 ||
           (running < limits.jobs && (limits.sbatch_options || needed <= limits.gibibytes));
  }

  [[nodiscard]] bool had_less_time(const CompileResult& result) const {
    return result.timed_out && result.seconds < limits.timeout_s;
  }

  void finish(Order& order, const CompileResult& result) {
    for (const std::size_t id : std::exchange(order.ids, {})) finished.push_back({id, result});
  }

  void watch(Order& order) {
    const std::optional<CompileVerdict> verdict = order.job->poll(board);
    if (!verdict) return;
    order.job.reset();
    order.folder.reset();
    if (!verdict->worth_retrying || order.second_attempt) {
      finish(order, verdict->result);
      return;
    }
    order.second_attempt = true;
    const std::chrono::duration<double> pause(
        std::min(verdict->result.seconds, kLongestRetryPauseS));
    order.not_before = Clock::now() + std::chrono::duration_cast<Clock::duration>(pause);
  }

  [[nodiscard]] std::unique_ptr<CompileJob> job_in(const CompileFolder& folder, bool is_batch) {
    if (!is_batch) return std::make_unique<LocalCompile>(folder, limits.timeout_s);
    const SlurmCompile::Terms terms{gibibytes(folder.request().stage), limits.timeout_s,
                                    limits.sbatch_options.has_value()};
    return std::make_unique<SlurmCompile>(folder, slurm, terms);
  }

  [[nodiscard]] bool was_submitted(const CompileRequest& request) const {
    return SlurmCompile::was_submitted(
        CompileFolder::path_of(cache, compile_key(request, toolchain)));
  }

  [[nodiscard]] bool is_lost(const CompileFolder& folder) {
    SlurmCompile job(folder, slurm, {});
    return job.adopt() && job.is_lost();
  }

  void begin(Order& order, bool may_start) {
    std::unique_ptr<CompileFolder> folder = CompileFolder::claim(cache, order.request, toolchain);
    order.begun_elsewhere = !folder;
    if (!folder) return;
    const std::optional<CompileResult> cached = cache.find(order.request, toolchain);
    // With the launcher, a lost job is adopted too, so that its attempts are counted.
    const bool is_batch =
        SlurmCompile::was_submitted(folder->path()) && (limits.sbatch_options || !is_lost(*folder));
    if (cached && !had_less_time(*cached) && order.rejected_seconds != cached->seconds &&
        !is_batch) {
      finish(order, *cached);
      return;
    }
    std::unique_ptr<CompileJob> job = job_in(*folder, is_batch);
    if (!job->adopt()) {
      if (!may_start) return;
      job = job_in(*folder, limits.sbatch_options.has_value());
      job->start();
    }
    order.folder = std::move(folder);
    order.job = std::move(job);
  }

  void advance() {
    for (Order& order : orders) {
      if (order.job) watch(order);
    }
    // In turn, so that small compiles do not keep a large one waiting for ever.
    bool room = true;
    for (Order& order : orders) {
      if (order.job || order.ids.empty()) continue;
      room = room && Clock::now() >= order.not_before && has_room_for(order);
      if (room || order.begun_elsewhere) begin(order, room);
    }
    orders.remove_if([](const Order& order) { return order.ids.empty(); });
  }
};

CompilePool::CompilePool(Toolchain toolchain, Board board, CompileCache cache, CompileLimits limits)
    : state_(std::make_unique<State>(
          State{std::move(toolchain), std::move(board), std::move(cache), std::move(limits)})) {
  if (state_->limits.sbatch_options) {
    state_->slurm.require_cluster();
  } else if (state_->limits.gibibytes <= 0) {
    state_->limits.gibibytes = free_compile_gibibytes();
  }
}

CompilePool::~CompilePool() = default;

std::size_t CompilePool::width(CompileStage stage) const {
  auto most = static_cast<double>(state_->limits.jobs);
  if (const double each = state_->gibibytes(stage); each > 0 && !state_->limits.sbatch_options) {
    most = std::min(most, state_->limits.gibibytes / each);
  }
  return std::max<std::size_t>(1, static_cast<std::size_t>(most));
}

std::size_t CompilePool::pending() const {
  std::size_t count = state_->finished.size();
  for (const State::Order& order : state_->orders) count += order.ids.size();
  return count;
}

void CompilePool::submit(std::size_t id, const CompileRequest& request, bool retry) {
  const std::string key = compile_key(request, state_->toolchain);
  for (State::Order& order : state_->orders) {
    if (order.key == key) {
      order.ids.push_back(id);
      return;
    }
  }
  std::optional<CompileResult> cached = state_->cache.find(request, state_->toolchain);
  if (cached && !state_->was_submitted(request) &&
      (cached->worked() || (!retry && !state_->had_less_time(*cached)))) {
    state_->finished.push_back({id, std::move(*cached)});
    return;
  }
  std::error_code ignored;
  state_->orders.push_back(
      {.key = key,
       .request = request,
       .ids = {id},
       .rejected_seconds = cached ? std::optional(cached->seconds) : std::nullopt,
       .begun_elsewhere =
           std::filesystem::exists(CompileFolder::path_of(state_->cache, key), ignored)});
  state_->advance();
}

bool CompilePool::has_batch_jobs() const {
  std::error_code ignored;
  const std::filesystem::directory_iterator folders(CompileFolder::path_of(state_->cache, ""),
                                                    ignored);
  return std::any_of(begin(folders), end(folders), SlurmCompile::was_submitted);
}

bool CompilePool::has_live_batch_job(const CompileRequest& request) {
  if (!state_->was_submitted(request)) return false;
  const auto folder = CompileFolder::claim(state_->cache, request, state_->toolchain);
  return !folder || !state_->is_lost(*folder);
}

std::vector<Slurm::Sighting> CompilePool::queued() {
  state_->slurm.refresh();
  std::vector<Slurm::Sighting> jobs;
  for (const State::Order& order : state_->orders) {
    auto* batch = dynamic_cast<SlurmCompile*>(order.job.get());
    if (auto job = batch != nullptr ? batch->in_queue() : std::nullopt) jobs.push_back(*job);
  }
  return jobs;
}

std::vector<std::string> CompilePool::take_notes() {
  return state_->slurm.take_notes();
}

std::vector<CompilePool::Finished> CompilePool::poll(std::chrono::milliseconds patience) {
  constexpr std::chrono::milliseconds kTick(10);
  const auto deadline = State::Clock::now() + patience;
  state_->advance();
  while (state_->finished.empty() && !state_->orders.empty() && State::Clock::now() < deadline) {
    std::this_thread::sleep_for(kTick);
    state_->advance();
  }
  return std::exchange(state_->finished, {});
}

}  // namespace cltune

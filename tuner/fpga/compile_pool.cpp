#include "tuner/fpga/compile_pool.hpp"

#include <algorithm>
#include <fstream>
#include <limits>
#include <list>
#include <thread>
#include <utility>

#include "tuner/fpga/compile_job.hpp"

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
    /// Empty while it waits.
    std::unique_ptr<CompileJob> job;
  };

  Toolchain toolchain;
  Board board;
  CompileCache cache;
  CompileLimits limits;
  std::list<Order> orders;
  std::vector<Finished> finished;

  [[nodiscard]] double gibibytes(CompileStage stage) const {
    return board.compile_gibibytes * (stage == CompileStage::full ? 1 : kEstimateMemoryShare);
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
    return running == 0 || (running < limits.jobs && needed <= limits.gibibytes);
  }

  [[nodiscard]] bool had_less_time(const CompileResult& result) const {
    return result.timed_out && result.seconds < limits.timeout_s;
  }

  void finish(Order& order, const CompileResult& result) {
    for (const std::size_t id : std::exchange(order.ids, {})) finished.push_back({id, result});
  }

  void watch(Order& order) {
    const std::optional<CompileVerdict> verdict = order.job->poll(board, limits.timeout_s);
    if (!verdict) return;
    order.job.reset();
    if (!verdict->worth_retrying || order.second_attempt) {
      finish(order, verdict->result);
      return;
    }
    order.second_attempt = true;
    const std::chrono::duration<double> pause(
        std::min(verdict->result.seconds, kLongestRetryPauseS));
    order.not_before = Clock::now() + std::chrono::duration_cast<Clock::duration>(pause);
  }

  void begin(Order& order, bool may_start) {
    std::unique_ptr<CompileJob> job = CompileJob::claim(cache, order.request, toolchain);
    order.begun_elsewhere = !job;
    if (!job) return;
    const std::optional<CompileResult> cached = cache.find(order.request, toolchain);
    if (cached && !had_less_time(*cached) && order.rejected_seconds != cached->seconds) {
      finish(order, *cached);
    } else if (job->adopt()) {
      order.job = std::move(job);
    } else if (may_start) {
      job->start();
      order.job = std::move(job);
    }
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
          State{std::move(toolchain), std::move(board), std::move(cache), limits})) {
  if (limits.gibibytes <= 0) state_->limits.gibibytes = free_compile_gibibytes();
}

CompilePool::~CompilePool() = default;

std::size_t CompilePool::width(CompileStage stage) const {
  auto most = static_cast<double>(state_->limits.jobs);
  if (const double each = state_->gibibytes(stage); each > 0) {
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
  if (cached && (cached->worked() || (!retry && !state_->had_less_time(*cached)))) {
    state_->finished.push_back({id, std::move(*cached)});
    return;
  }
  state_->orders.push_back(
      {.key = key,
       .request = request,
       .ids = {id},
       .rejected_seconds = cached ? std::optional(cached->seconds) : std::nullopt,
       .begun_elsewhere = CompileJob::was_begun(state_->cache, key)});
  state_->advance();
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

#include "tuner/cluster/rank_server.hpp"

#include <map>

#include "tuner/cluster/offer.hpp"
#include "tuner/cluster/post.hpp"
#include "tuner/measure/device_host.hpp"
#include "tuner/measure/worker_pool.hpp"
#include "tuner/support/json.hpp"

namespace cltune {
namespace {

class RankServer {
 public:
  RankServer(Post& post, int rank) : post_(post), rank_(rank) {}

  void handle(const Json& message) {
    if (has_left_) return;
    if (message.at("do") != "data") {
      guard(message.at("line"), [&] { obey(message); });
      return;
    }
    try {
      const auto& bytes = message.at("bytes").get_binary();
      files_[message.at("key")].append(std::as_bytes(std::span(bytes)));
    } catch (const Error& error) {
      leave(error.what());
    }
  }

  /// Returns whether anything had finished.
  bool advance() {
    bool has_results = false;
    for (auto& entry : lines_) {
      Line& line = entry.second;
      guard(entry.first, [&] {
        if (!line.pool) return;
        for (const JobResult& result : line.pool->advance()) {
          answer(entry.first, {{"result", result}});
          has_results = true;
        }
      });
    }
    return has_results;
  }

  void wait() {
    WaitList list(std::chrono::milliseconds(200));
    list.add(post_.descriptor());
    for (auto& [number, line] : lines_) {
      if (line.pool) line.pool->watch(list);
    }
    list.wait();
  }

  void leave(const std::string& why) {
    lines_.clear();
    if (std::exchange(has_left_, true)) return;
    post_.send(0, packet_of({{"leaving", fmt::format("rank {} left: {}", rank_, why)}}));
  }

 private:
  struct Line {
    std::unique_ptr<WorkerPool> pool;
    std::vector<std::shared_ptr<Bench>> benches;
    std::size_t round = 0;
    /// Why there is no pool.
    std::string obstacle;
  };

  void answer(std::size_t line, Json fields) {
    fields["line"] = line;
    if (lines_.contains(line)) fields["round"] = lines_.at(line).round;
    post_.send(0, packet_of(fields));
  }

  void guard(std::size_t number, const std::function<void()>& action) {
    try {
      action();
    } catch (const Error& error) {
      answer(number, {{"failure", error.what()}});
      if (!lines_.contains(number)) return;
      Line& line = lines_.at(number);
      if (line.pool) {
        line.pool->cancel();
      } else {
        line.obstacle = error.what();
      }
    }
  }

  void obey(const Json& message) {
    const std::string verb = message.at("do");
    const std::size_t number = message.at("line");
    if (verb == "offer") {
      answer(number, {{"offer", own_offer(discover_devices())}});
    } else if (verb == "meter") {
      const MeterFacts facts = meter_facts_of(message.at("device"), message.at("choice"));
      answer(number,
             {{"name", facts.name}, {"is_shared", facts.is_shared}, {"why_not", facts.why_not}});
    } else if (verb == "close") {
      lines_.erase(number);
    } else {
      lines_[number].round = message.at("round");
      obey_on(lines_[number], verb, message);
    }
  }

  void obey_on(Line& line, const std::string& verb, const Json& message) {
    if (verb == "open") {
      Device device = message.at("device");
      device.placement.sharers = message.at("sharers");
      device.placement.seat = message.at("seat");
      line.pool = std::make_unique<WorkerPool>(device, message.at("jobs"));
    } else if (verb == "bench") {
      line.benches.push_back(
          std::make_shared<Bench>(PackedPlans(message.at("plans"), std::exchange(files_, {}))));
    } else if (!line.pool) {
      throw Error(line.obstacle);
    } else if (verb == "reset") {
      line.pool->reset(message.at("buffer_bytes"), {message.at("run_s"), message.at("build_s")});
      line.benches.clear();
    } else if (verb == "cancel") {
      line.pool->cancel();
    } else {
      Job job = message.at("job");
      job.bench = line.benches.at(message.at("bench"));
      if (!message.at("best_ms").is_null()) job.bench->note_time(message.at("best_ms"));
      line.pool->submit(std::move(job));
    }
  }

  Post& post_;
  int rank_;
  std::map<std::size_t, Line> lines_;
  /// Of the bench that comes next.
  MemoryFiles files_;
  bool has_left_ = false;
};

}  // namespace

void serve_rank(const RankLaunch& launch, const std::atomic<bool>& stop, Notifier report) {
  Post post(launch);
  try {
    RankServer server(post, launch.rank);
    while (true) {
      const Post::Delivery delivery = post.take();
      if (stop) server.leave("it was told to stop");
      for (const MpiPort::Arrival& letter : delivery.letters) {
        const Json message = message_in(letter.bytes);
        if (message.at("do") == "end") {
          post.send(0, packet_of({{"ended", true}}), true);
          return;
        }
        server.handle(message);
      }
      if (!delivery.silent.empty()) {
        throw Error("rank 0 was silent for {:g} s; the same command goes on from what it stored",
                    post.patience_s());
      }
      if (!server.advance()) server.wait();
    }
  } catch (const std::exception& error) {
    report(fmt::format("rank {}: {}", launch.rank, error.what()));
    post.abort(1);
  }
}

}  // namespace cltune

#pragma once

#include <atomic>
#include <condition_variable>
#include <future>
#include <mutex>
#include <thread>

#include "tuner/cluster/launch.hpp"
#include "tuner/support/descriptor.hpp"
#include "tuner/support/json_fwd.hpp"

namespace cltune {

[[nodiscard]] Packet packet_of(const Json& message);
[[nodiscard]] Json message_in(const std::string& bytes);

/// Messages between rank 0 and each other rank.
///
/// A thread of its own talks to MPI, and sleeps between looks, where MPI's waits would keep a core
/// busy. It also tells a peer that is busy from one that is gone, by empty packets.
class Post {
 public:
  struct Delivery {
    std::vector<MpiPort::Arrival> letters;
    /// Those that have just been given up. Nothing more goes to them or comes from them.
    std::vector<int> silent;
  };

  /// Joins the other ranks, and calls `note`, if it is given, when that takes long. Throws
  /// InputError.
  explicit Post(const RankLaunch& launch, Notifier note = nullptr);
  /// Waits for what is being sent, and for the other ranks to do the same.
  ~Post();
  Post(const Post&) = delete;
  Post& operator=(const Post&) = delete;

  [[nodiscard]] int size() const { return size_; }
  /// How long a peer may be silent.
  [[nodiscard]] double patience_s() const { return patience_s_; }

  /// After one that `is_last`, not even an empty packet follows.
  void send(int to, Packet packet, bool is_last = false);
  /// A rank other than 0 that stops calling this is stuck, and so falls silent.
  [[nodiscard]] Delivery take();
  /// It can be read while take() has something.
  [[nodiscard]] int descriptor() const { return bell_.get(); }

  /// Ends every rank, for when some can no longer be asked to.
  [[noreturn]] void abort(int exit_code);

 private:
  struct Outgoing {
    int to = 0;
    Packet packet;
    bool is_last = false;
  };

  void serve(MpiPortOpener open, std::promise<int> joined);
  void deliver(Delivery more);

  int size_;
  double patience_s_;
  Descriptor bell_;
  std::atomic<bool> has_delivery_ = false;
  std::atomic<bool> was_asked_ = false;

  std::mutex mutex_;
  std::condition_variable posted_;
  std::vector<Outgoing> outbox_;
  Delivery inbox_;
  bool is_closing_ = false;
  std::optional<int> abort_code_;

  std::thread thread_;
};

}  // namespace cltune

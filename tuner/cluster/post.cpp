#include "tuner/cluster/post.hpp"

#include <sys/eventfd.h>

#include <algorithm>
#include <map>

#include "tuner/support/clock.hpp"
#include "tuner/support/error.hpp"
#include "tuner/support/files.hpp"
#include "tuner/support/json.hpp"
#include "tuner/support/text.hpp"

namespace cltune {
namespace {

using PostClock = std::chrono::steady_clock;

double chosen_patience_s() {
  constexpr double kUsualSeconds = 120;
  const std::string text = environment_variable("CLTUNE_RANK_TIMEOUT");
  if (text.empty()) return kUsualSeconds;
  const std::int64_t seconds = parse_integer(text).value_or(0);
  if (seconds < 1) throw InputError("CLTUNE_RANK_TIMEOUT takes seconds; it is \"{}\"", text);
  return static_cast<double>(seconds);
}

/// A message is late by a fiftieth of the wait for it at most.
std::chrono::duration<double> nap_after(double idle_s) {
  return std::chrono::duration<double>(std::clamp(idle_s / 50, 0.0002, 0.01));
}

/// The ranks that this one still talks to.
class Peers {
 public:
  Peers(MpiPort& port, double patience_s) : port_(port), patience_s_(patience_s) {
    if (port.rank() != 0) peers_[0] = {};
    for (int rank = 1; port.rank() == 0 && rank < port.size(); ++rank) peers_[rank] = {};
  }

  void send(int to, Packet packet, bool is_last) {
    const auto peer = peers_.find(to);
    if (peer == peers_.end() || peer->second.had_last) return;
    peer->second.had_last = is_last;
    port_.send(to, std::move(packet));
  }

  Post::Delivery look(std::atomic<bool>& was_asked) {
    Post::Delivery delivery;
    for (MpiPort::Arrival& arrival : port_.receive()) {
      const auto peer = peers_.find(arrival.from);
      if (peer == peers_.end()) continue;
      peer->second.silent_beats = 0;
      if (!arrival.bytes.empty()) delivery.letters.push_back(std::move(arrival));
    }
    // Beats are counted, and not seconds, so that a job may be suspended and resumed.
    constexpr int kBeatsOfPatience = 10;
    if (seconds_since(last_beat_) < patience_s_ / kBeatsOfPatience) return delivery;
    last_beat_ = PostClock::now();
    // Asking drivers for their devices may take most of a minute.
    constexpr double kLeastSecondsStuck = 60;
    stuck_s_ = was_asked.exchange(false) || port_.rank() == 0
                   ? 0
                   : stuck_s_ + patience_s_ / kBeatsOfPatience;
    const bool is_stuck = stuck_s_ > std::max(patience_s_, kLeastSecondsStuck);
    for (auto& [rank, peer] : peers_) {
      if (++peer.silent_beats > kBeatsOfPatience) delivery.silent.push_back(rank);
      if (!is_stuck) send(rank, std::make_shared<const std::string>(), false);
    }
    for (const int rank : delivery.silent) peers_.erase(rank);
    return delivery;
  }

 private:
  struct Peer {
    int silent_beats = 0;
    bool had_last = false;
  };

  MpiPort& port_;
  double patience_s_;
  std::map<int, Peer> peers_;
  double stuck_s_ = 0;
  PostClock::time_point last_beat_ = PostClock::now();
};

}  // namespace

Packet packet_of(const Json& message) {
  std::string bytes;
  Json::to_cbor(message, bytes);
  return std::make_shared<const std::string>(std::move(bytes));
}

Json message_in(const std::string& bytes) {
  return Json::from_cbor(bytes);
}

Post::Post(const RankLaunch& launch, Notifier note)
    : size_(launch.size),
      patience_s_(chosen_patience_s()),
      bell_(::eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK)) {
  std::promise<int> joined;
  std::future<int> size = joined.get_future();
  thread_ = std::thread(&Post::serve, this, load_mpi(launch), std::move(joined));
  if (note != nullptr && size.wait_for(std::chrono::seconds(15)) == std::future_status::timeout) {
    note(
        fmt::format("waiting for {} ranks to join\nif this is a shell that srun started, and no "
                    "others run cltune, set CLTUNE_NO_MPI=1",
                    size_ - 1));
  }
  if (size.get() == size_) return;
  thread_.join();
  throw InputError(
      "{} ranks were started, and MPI does not find them; start them with the MPI that cltune was "
      "built with",
      size_);
}

Post::~Post() {
  {
    const std::scoped_lock guard(mutex_);
    is_closing_ = true;
  }
  posted_.notify_one();
  thread_.join();
}

void Post::send(int to, Packet packet, bool is_last) {
  {
    const std::scoped_lock guard(mutex_);
    outbox_.push_back({to, std::move(packet), is_last});
  }
  posted_.notify_one();
}

Post::Delivery Post::take() {
  was_asked_ = true;
  if (!has_delivery_) return {};
  const std::scoped_lock guard(mutex_);
  eventfd_t rings = 0;
  ::eventfd_read(bell_.get(), &rings);
  has_delivery_ = false;
  return std::exchange(inbox_, {});
}

void Post::deliver(Delivery more) {
  const std::scoped_lock guard(mutex_);
  std::ranges::move(more.letters, std::back_inserter(inbox_.letters));
  std::ranges::copy(more.silent, std::back_inserter(inbox_.silent));
  has_delivery_ = true;
  ::eventfd_write(bell_.get(), 1);
}

void Post::abort(int exit_code) {
  {
    const std::scoped_lock guard(mutex_);
    abort_code_ = exit_code;
  }
  posted_.notify_one();
  // MPI may itself be stuck on a rank that is gone.
  std::this_thread::sleep_for(std::chrono::seconds(10));
  std::_Exit(exit_code);
}

void Post::serve(MpiPortOpener open, std::promise<int> joined) {
  const std::unique_ptr<MpiPort> port(open());
  joined.set_value(port->size());
  if (port->size() != size_) return;
  Peers peers(*port, patience_s_);
  std::size_t sending = 0;
  for (auto last_busy = PostClock::now();;) {
    std::unique_lock guard(mutex_);
    posted_.wait_for(guard, nap_after(seconds_since(last_busy)),
                     [&] { return !outbox_.empty() || abort_code_; });
    std::vector<Outgoing> outgoing = std::exchange(outbox_, {});
    const bool is_closing = is_closing_;
    if (abort_code_) port->abort(*abort_code_);
    guard.unlock();

    for (Outgoing& each : outgoing) peers.send(each.to, std::move(each.packet), each.is_last);
    Delivery delivery = peers.look(was_asked_);
    const bool has_news = !delivery.letters.empty() || !delivery.silent.empty();
    if (has_news) deliver(std::move(delivery));
    const std::size_t was_sending = std::exchange(sending, port->sending());
    if (is_closing && sending == 0) return;
    if (has_news || !outgoing.empty() || sending != was_sending) last_busy = PostClock::now();
  }
}

}  // namespace cltune

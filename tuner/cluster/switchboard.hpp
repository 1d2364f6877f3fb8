#pragma once

#include <map>

#include "tuner/cluster/post.hpp"
#include "tuner/measure/job.hpp"
#include "tuner/support/json.hpp"
#include "tuner/support/wait_list.hpp"

namespace cltune {

/// Rank 0's end of the post. A line is one conversation with one rank; rank_server.hpp has what is
/// said on it.
class Switchboard {
 public:
  Switchboard(const RankLaunch& launch, Notifier note) : post_(launch, note) {}

  [[nodiscard]] int size() const { return post_.size(); }

  [[nodiscard]] std::size_t open_line();
  /// What still arrives on it is dropped.
  void close_line(std::size_t line);
  void send(int rank, std::size_t line, const std::string& verb, Json fields);
  /// Sends the data of the bench that goes to the rank next.
  void send_data(int rank, const std::shared_ptr<Bench>& bench);
  [[nodiscard]] std::vector<Json> receive(std::size_t line);
  void watch(std::size_t line, WaitList& list) const;

  /// The same question to each, and the answers in their order; null from a rank that is gone.
  [[nodiscard]] std::vector<Json> ask(const std::vector<int>& ranks, const std::string& verb,
                                      const Json& fields);

  /// Why the rank takes no more work; empty if it does.
  [[nodiscard]] std::string why_gone(int rank) const;

  /// Tells all ranks to end. If one cannot be reached, ends the whole job, this process included,
  /// with the exit code.
  void dismiss(int exit_code);

 private:
  struct Cargo {
    std::weak_ptr<Bench> bench;
    std::vector<Packet> packets;
  };

  void sort_mail();

  Post post_;
  std::map<std::size_t, std::vector<Json>> lines_;
  std::size_t next_line_ = 0;
  std::map<int, std::string> gone_;
  /// How many have said their last word.
  int ended_ = 0;
  bool has_silent_rank_ = false;
  /// Packed once for all ranks.
  std::vector<Cargo> cargoes_;
};

}  // namespace cltune

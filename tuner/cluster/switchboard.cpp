#include "tuner/cluster/switchboard.hpp"

#include <cstdio>
#include <fstream>

namespace cltune {
namespace {

std::vector<Packet> pack_data(const MemoryFiles& files) {
  constexpr std::size_t kChunkBytes = 8 << 20;
  std::vector<Packet> packets;
  for (const auto& [key, data] : files) {
    for (std::ifstream file(data.path(), std::ios::binary); file;) {
      std::vector<std::uint8_t> chunk(kChunkBytes);
      file.read(reinterpret_cast<char*>(chunk.data()), std::ssize(chunk));
      chunk.resize(file.gcount());
      packets.push_back(
          packet_of({{"do", "data"}, {"key", key}, {"bytes", Json::binary(std::move(chunk))}}));
    }
  }
  return packets;
}

}  // namespace

std::size_t Switchboard::open_line() {
  lines_[next_line_] = {};
  return next_line_++;
}

void Switchboard::close_line(std::size_t line) {
  lines_.erase(line);
}

void Switchboard::send(int rank, std::size_t line, const std::string& verb, Json fields) {
  if (gone_.contains(rank)) return;
  fields["do"] = verb;
  fields["line"] = line;
  post_.send(rank, packet_of(fields));
}

void Switchboard::send_data(int rank, const std::shared_ptr<Bench>& bench) {
  if (gone_.contains(rank)) return;
  std::erase_if(cargoes_, [](const Cargo& cargo) { return cargo.bench.expired(); });
  auto cargo =
      std::ranges::find(cargoes_, bench, [](const Cargo& one) { return one.bench.lock(); });
  if (cargo == cargoes_.end()) {
    cargo = cargoes_.insert(cargo, {bench, pack_data(bench->references.files())});
  }
  for (const Packet& packet : cargo->packets) post_.send(rank, packet);
}

void Switchboard::sort_mail() {
  const Post::Delivery delivery = post_.take();
  for (const auto& [from, bytes] : delivery.letters) {
    Json message = message_in(bytes);
    if (message.contains("leaving")) {
      gone_.emplace(from, message.at("leaving").get<std::string>());
    } else if (message.contains("ended")) {
      ++ended_;
    } else if (const auto line = lines_.find(message.at("line")); line != lines_.end()) {
      line->second.push_back(std::move(message));
    }
  }
  for (const int rank : delivery.silent) {
    gone_.emplace(rank, fmt::format("rank {} was silent for {:g} s", rank, post_.patience_s()));
    has_silent_rank_ = true;
  }
}

std::vector<Json> Switchboard::receive(std::size_t line) {
  sort_mail();
  return std::exchange(lines_.at(line), {});
}

void Switchboard::watch(std::size_t line, WaitList& list) const {
  list.add(post_.descriptor());
  // Whoever looks first sorts the mail of all lines, and so may take the reason to wake this one.
  list.at_most(std::chrono::milliseconds(lines_.at(line).empty() ? 25 : 0));
}

std::vector<Json> Switchboard::ask(const std::vector<int>& ranks, const std::string& verb,
                                   const Json& fields) {
  std::vector<std::size_t> lines;
  lines.reserve(ranks.size());
  for (const int rank : ranks) send(rank, lines.emplace_back(open_line()), verb, fields);
  std::vector<Json> answers;
  answers.reserve(ranks.size());
  for (std::size_t i = 0; i < ranks.size(); ++i) {
    std::vector<Json> heard;
    while ((heard = receive(lines[i])).empty() && !gone_.contains(ranks[i])) {
      WaitList list(std::chrono::seconds(1));
      watch(lines[i], list);
      list.wait();
    }
    answers.push_back(heard.empty() ? Json() : std::move(heard.front()));
    close_line(lines[i]);
  }
  return answers;
}

std::string Switchboard::why_gone(int rank) const {
  return gone_.contains(rank) ? gone_.at(rank) : "";
}

void Switchboard::dismiss(int exit_code) {
  const Packet last = packet_of({{"do", "end"}});
  for (int rank = 1; rank < size(); ++rank) post_.send(rank, last, true);
  for (sort_mail(); ended_ + 1 < size() && !has_silent_rank_; sort_mail()) {
    WaitList list(std::chrono::seconds(1));
    list.add(post_.descriptor());
    list.wait();
  }
  if (ended_ + 1 == size()) return;
  std::fflush(nullptr);
  post_.abort(exit_code);
}

}  // namespace cltune

#include "tuner/cluster/mpi_port.hpp"

#include <mpi.h>

#include <list>
#include <set>

namespace cltune {
namespace {

bool is_complete(MPI_Request& request) {
  int is_done = 0;
  MPI_Test(&request, &is_done, MPI_STATUS_IGNORE);
  return is_done != 0;
}

/// MPI's own error handler ends the job, so no call is checked.
class WorldPort final : public MpiPort {
 public:
  WorldPort() {
    int provided = 0;
    MPI_Init_thread(nullptr, nullptr, MPI_THREAD_FUNNELED, &provided);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank_);
    MPI_Comm_size(MPI_COMM_WORLD, &size_);
  }
  ~WorldPort() override { MPI_Finalize(); }
  WorldPort(const WorldPort&) = delete;
  WorldPort& operator=(const WorldPort&) = delete;

  [[nodiscard]] int rank() const override { return rank_; }
  [[nodiscard]] int size() const override { return size_; }

  void send(int to, Packet packet) override {
    Outgoing& outgoing = outgoing_.emplace_back(Outgoing{std::move(packet)});
    MPI_Isend(outgoing.packet->data(), static_cast<int>(outgoing.packet->size()), MPI_BYTE, to, 0,
              MPI_COMM_WORLD, &outgoing.request);
  }

  std::vector<Arrival> receive() override {
    while (start_receiving()) {
    }
    std::vector<Arrival> arrivals;
    std::set<int> behind;
    incoming_.remove_if([&](Incoming& incoming) {
      if (behind.contains(incoming.arrival.from) || !is_complete(incoming.request)) {
        behind.insert(incoming.arrival.from);
        return false;
      }
      arrivals.push_back(std::move(incoming.arrival));
      return true;
    });
    return arrivals;
  }

  std::size_t sending() override {
    outgoing_.remove_if([](Outgoing& outgoing) { return is_complete(outgoing.request); });
    return outgoing_.size();
  }

  void abort(int exit_code) override { MPI_Abort(MPI_COMM_WORLD, exit_code); }

 private:
  struct Outgoing {
    Packet packet;
    MPI_Request request = MPI_REQUEST_NULL;
  };
  struct Incoming {
    Arrival arrival;
    MPI_Request request = MPI_REQUEST_NULL;
  };

  bool start_receiving() {
    int is_there = 0;
    MPI_Message message = MPI_MESSAGE_NULL;
    MPI_Status status;
    // Open MPI takes in new messages only after it has looked, so one look can miss them.
    for (int look = 0; look < 2 && is_there == 0; ++look) {
      MPI_Improbe(MPI_ANY_SOURCE, 0, MPI_COMM_WORLD, &is_there, &message, &status);
    }
    if (is_there == 0) return false;
    int bytes = 0;
    MPI_Get_count(&status, MPI_BYTE, &bytes);
    Incoming& incoming =
        incoming_.emplace_back(Incoming{{status.MPI_SOURCE, std::string(bytes, '\0')}});
    MPI_Imrecv(incoming.arrival.bytes.data(), bytes, MPI_BYTE, &message, &incoming.request);
    return true;
  }

  int rank_ = 0;
  int size_ = 0;
  std::list<Outgoing> outgoing_;
  std::list<Incoming> incoming_;
};

}  // namespace
}  // namespace cltune

cltune::MpiPort* cltune_open_mpi_port() {
  return new cltune::WorldPort();
}

#pragma once

#include <memory>
#include <string>
#include <vector>

namespace cltune {

/// Shared, since the same bytes may go to many ranks.
using Packet = std::shared_ptr<const std::string>;

/// All that is asked of MPI. It lives in the module cltune-mpi.so, and serves one thread.
class MpiPort {
 public:
  struct Arrival {
    int from = 0;
    std::string bytes;
  };

  /// Leaves MPI, together with all other ranks.
  virtual ~MpiPort() = default;

  [[nodiscard]] virtual int rank() const = 0;
  [[nodiscard]] virtual int size() const = 0;

  /// These two never wait. Packets between two ranks keep their order.
  virtual void send(int to, Packet packet) = 0;
  [[nodiscard]] virtual std::vector<Arrival> receive() = 0;
  /// How many packets are still on their way out.
  [[nodiscard]] virtual std::size_t sending() = 0;

  /// Ends every rank.
  virtual void abort(int exit_code) = 0;
};

}  // namespace cltune

/// The module's entry, which joins MPI.
extern "C" cltune::MpiPort* cltune_open_mpi_port();

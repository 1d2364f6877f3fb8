#pragma once

#include <optional>
#include <string>

#include "tuner/support/descriptor.hpp"
#include "tuner/support/json_fwd.hpp"

namespace cltune {

/// The descriptor on which a worker finds its end of the channel.
inline constexpr int kWorkerDescriptor = 3;

/// Messages between the tuner and a worker: CBOR, each after its length, on a socket pair.
///
/// The tuner sends {"library"} to have a driver's devices listed, or a {"job"}, with "device" and
/// "references" when the worker does not have them yet. The worker reports each {"phase"}:
/// "building", "running", or "waiting" for the device, which the tuner grants with {"best_ms"}. It
/// ends the job with {"result", "fit"}; an unfit worker is replaced.
class Channel {
 public:
  explicit Channel(Descriptor socket) : socket_(std::move(socket)) {}

  /// Does nothing if the other end is gone, which the next read reports.
  void send(const Json& message);

  /// Takes in what has arrived, waiting for something if `wait`. False once the other end is gone.
  bool read(bool wait);
  /// The next whole message that has been read. Throws Error if it is garbled.
  [[nodiscard]] std::optional<Json> take();

  [[nodiscard]] int descriptor() const { return socket_.get(); }

 private:
  Descriptor socket_;
  std::string received_;
};

}  // namespace cltune

#include "tuner/measure/channel.hpp"

#include <sys/socket.h>

#include <array>
#include <cstring>

#include "tuner/support/error.hpp"
#include "tuner/support/json.hpp"

namespace cltune {

void Channel::send(const Json& message) {
  std::string bytes(sizeof(std::uint64_t), '\0');
  Json::to_cbor(message, bytes);
  const std::uint64_t length = bytes.size() - sizeof length;
  std::memcpy(bytes.data(), &length, sizeof length);
  for (std::string_view rest = bytes; !rest.empty();) {
    const ssize_t sent = ::send(socket_.get(), rest.data(), rest.size(), MSG_NOSIGNAL);
    if (sent < 0 && errno != EINTR) return;
    if (sent > 0) rest.remove_prefix(sent);
  }
}

bool Channel::read(bool wait) {
  std::array<char, 1 << 16> block{};
  while (true) {
    const ssize_t count =
        ::recv(socket_.get(), block.data(), block.size(), wait ? 0 : MSG_DONTWAIT);
    if (count <= 0) return count < 0 && (errno == EAGAIN || errno == EINTR);
    received_.append(block.data(), count);
    if (wait) return true;
  }
}

std::optional<Json> Channel::take() {
  std::uint64_t length = 0;
  if (received_.size() < sizeof length) return std::nullopt;
  std::memcpy(&length, received_.data(), sizeof length);
  if (received_.size() - sizeof length < length) return std::nullopt;
  Json message =
      Json::from_cbor(std::string_view(received_).substr(sizeof length, length), true, false);
  received_.erase(0, sizeof length + length);
  if (!message.is_object()) throw Error("a worker's message is garbled");
  return message;
}

}  // namespace cltune

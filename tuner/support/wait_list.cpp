#include "tuner/support/wait_list.hpp"

#include <poll.h>

#include <vector>

#include "tuner/support/turns.hpp"

namespace cltune {

void WaitList::add(int descriptor, std::function<void()> on_ready) {
  if (descriptor >= 0) descriptors_[descriptor] = std::move(on_ready);
}

void WaitList::wait() const {
  std::vector<pollfd> watched;
  watched.reserve(descriptors_.size());
  for (const auto& [descriptor, on_ready] : descriptors_)
    watched.push_back({descriptor, POLLIN, 0});
  while_others_run(
      [&] { ::poll(watched.data(), watched.size(), static_cast<int>(longest_.count())); });
  for (const pollfd& entry : watched) {
    const std::function<void()>& on_ready = descriptors_.at(entry.fd);
    if (entry.revents != 0 && on_ready) on_ready();
  }
}

}  // namespace cltune

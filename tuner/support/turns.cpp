#include "tuner/support/turns.hpp"

#include <condition_variable>
#include <mutex>
#include <thread>

namespace cltune {
namespace {

/// A lock that goes to whoever has waited longest, so that a busy task starves no other.
class Baton {
 public:
  void lock() {
    std::unique_lock guard(mutex_);
    const std::size_t ticket = next_ticket_++;
    passed_.wait(guard, [&] { return serving_ == ticket; });
  }
  void unlock() {
    const std::scoped_lock guard(mutex_);
    ++serving_;
    passed_.notify_all();
  }

 private:
  std::mutex mutex_;
  std::condition_variable passed_;
  std::size_t next_ticket_ = 0;
  std::size_t serving_ = 0;
};

thread_local Baton* baton_of_task = nullptr;

}  // namespace

void run_in_turns(const std::vector<std::function<void()>>& tasks,
                  const std::function<void()>& meanwhile) {
  Baton baton;
  std::condition_variable_any ended;
  std::size_t running = 0;
  std::vector<std::jthread> threads;
  threads.reserve(tasks.size());
  std::unique_lock turn(baton);
  for (const std::function<void()>& task : tasks) {
    threads.emplace_back([&] {
      const std::scoped_lock own_turn(baton);
      baton_of_task = &baton;
      task();
      --running;
      ended.notify_one();
    });
    ++running;
  }
  while (running > 0) {
    ended.wait_for(turn, std::chrono::milliseconds(100));
    meanwhile();
  }
}

void while_others_run(const std::function<void()>& wait) {
  if (baton_of_task != nullptr) baton_of_task->unlock();
  wait();
  if (baton_of_task != nullptr) baton_of_task->lock();
}

}  // namespace cltune

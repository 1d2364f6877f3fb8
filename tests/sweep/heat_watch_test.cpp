#include "tuner/sweep/heat_watch.hpp"

#include <doctest/doctest.h>

#include <utility>

namespace cltune {
namespace {

/// Config n takes n + 1 ms, and twice that while the device is hot.
struct HotDevice : Evaluator, SweepObserver {
  [[nodiscard]] std::size_t free_slots() const override { return 1 - done.size(); }
  [[nodiscard]] std::size_t pending() const override { return done.size(); }
  void submit(const Config& config) override {
    const bool is_slow = pauses_needed > 0 || std::exchange(stumbles, false);
    const double time_ms = (config[0] + 1) * (is_slow ? 2 : 1);
    done.push_back({config, {.observations = {{"run", "time_ms", time_ms}}}});
  }
  std::vector<Evaluation> poll(std::chrono::milliseconds /*patience*/) override {
    return std::exchange(done, {});
  }
  void cancel() override { done.clear(); }
  void on_note(const std::string& text) override { notes.push_back(text); }
  void on_progress(const Progress& progress) override {
    if (progress.activity == "cooling down") --pauses_needed;
  }

  void try_config(std::uint16_t number) {
    submit({number});
    CHECK_FALSE(watch.takes(poll({}).at(0)));
  }
  void run_reference() {
    while (done.empty()) watch.check();
    CHECK(watch.takes(poll({}).at(0)));
  }

  std::vector<Evaluation> done;
  std::vector<std::string> notes;
  int pauses_needed = 0;
  bool stumbles = false;
  SweepOptions options;
  Pacer pacer{options, *this, 1};
  HeatWatch watch{{.interval_s = 1e-4, .longest_pause_s = 0.05}, *this, pacer};
};

TEST_CASE("trials since the last good reference run are timed again after a pause") {
  HotDevice device;
  device.try_config(0);
  device.try_config(1);
  device.run_reference();
  CHECK_FALSE(device.watch.is_alarmed());

  device.try_config(2);
  device.pauses_needed = 1;
  device.try_config(3);
  device.run_reference();
  REQUIRE(device.watch.is_alarmed());
  const std::vector<Evaluation> again = device.watch.cool_down();
  REQUIRE(again.size() == 1);
  CHECK(again[0].config == Config{3});
  CHECK(again[0].outcome.time_ms() == 4);
  CHECK(device.notes.at(0).find("timing 2 trials again") != std::string::npos);
}

TEST_CASE("one slow reference run is noise, and causes no pause") {
  HotDevice device;
  device.try_config(0);
  device.try_config(1);
  device.stumbles = true;
  device.run_reference();
  REQUIRE(device.watch.is_alarmed());
  CHECK(device.watch.cool_down().empty());
  CHECK(device.pauses_needed == 0);
  CHECK(device.notes.empty());
}

TEST_CASE("a device that stays slow is reported once, and the search goes on") {
  HotDevice device;
  device.try_config(0);
  device.pauses_needed = 1 << 30;
  device.try_config(1);
  device.run_reference();
  CHECK(device.watch.cool_down().empty());
  CHECK(device.notes.at(0).find("did not help") != std::string::npos);
  device.try_config(2);
  device.run_reference();
  CHECK_FALSE(device.watch.is_alarmed());
}

}  // namespace
}  // namespace cltune

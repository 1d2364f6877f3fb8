#include "tuner/split/share_search.hpp"

#include <doctest/doctest.h>

#include <algorithm>

#include "tuner/split/shares.hpp"
#include "tuner/support/random.hpp"

namespace cltune {
namespace {

struct PretendDevice {
  RowModel model;
  double busy_w = 1;
};

/// Devices whose times are known, with seeded noise. The config SLOW=1 doubles a row's time.
class PretendBench : public SplitBench {
 public:
  explicit PretendBench(std::vector<PretendDevice> devices) : devices_(std::move(devices)) {}

  /// How much longer the first device takes while another works too.
  double contention = 1;
  double noise = 0.01;
  std::vector<Division> verified;

  std::vector<JobSamples> compare(const std::vector<Division>& divisions, Stage /*stage*/,
                                  bool is_metered) override {
    std::vector<JobSamples> samples(divisions.size());
    for (std::size_t i = 0; i < divisions.size(); ++i) {
      for (int round = 0; round < 15; ++round) add_sample(divisions[i], is_metered, samples[i]);
    }
    return samples;
  }
  void verify(const std::vector<Division>& divisions) override { verified = divisions; }
  [[nodiscard]] bool is_search_time_up() const override { return false; }

  SplitResult search(Objective objective = Objective::time) {
    const std::vector<NamedValues> configs{{{"SLOW", 1}}, {{"SLOW", 0}}};
    return search_shares(*this, 1000, std::vector(devices_.size(), configs), objective);
  }

 private:
  void add_sample(const Division& division, bool is_metered, JobSamples& samples) {
    const bool is_shared =
        std::ranges::count(division, 0U, &Portion::rows) + 1 < std::ssize(division);
    double time_ms = 0;
    double energy_mj = 0;
    for (std::size_t i = 0; i < division.size(); ++i) {
      if (division[i].rows == 0) continue;
      const double factor =
          (1 + division[i].config[0].value.as_real()) * (i == 0 && is_shared ? contention : 1);
      const RowModel& model = devices_[i].model;
      const double own_ms =
          model.fixed_ms + factor * model.row_ms * static_cast<double>(division[i].rows);
      time_ms = std::max(time_ms, own_ms);
      energy_mj += own_ms * devices_[i].busy_w;
    }
    const double error = 1 + noise * (static_cast<double>(random_.below(2001)) / 1000 - 1);
    samples.time_ms.push_back(time_ms * error);
    if (is_metered) samples.energy_mj.push_back(energy_mj * error);
  }

  std::vector<PretendDevice> devices_;
  Random random_{0};
};

TEST_CASE("rows are apportioned whole, and all of them") {
  CHECK(apportion({1, 0, 2}, 10) == std::vector<std::size_t>{3, 0, 7});
  CHECK(apportion({1, 1, 1}, 1) == std::vector<std::size_t>{0, 1, 0});
}

TEST_CASE("a device that starts too late gets no rows") {
  CHECK(balance({{0, 1}, {500, 1}, {20, 1}}, 100) == std::vector<std::size_t>{60, 0, 40});
}

TEST_CASE("the search finds the balance and the better configs, and verifies its choice") {
  PretendBench bench({{{0, 0.03}}, {{0, 0.01}}});
  const SplitResult result = bench.search();
  CHECK(result.wins);
  CHECK(result.best_alone == 1);
  CHECK(result.ratio == doctest::Approx(0.75).epsilon(0.02));
  CHECK(result.members[0].config[0].value == Value(0));
  CHECK(bench.verified.back()[0].rows == result.members[0].rows);
}

TEST_CASE("measuring corrects the model where devices slow each other down") {
  PretendBench bench({{{0, 0.01}}, {{0, 0.01}}});
  bench.contention = 3;
  CHECK(static_cast<double>(bench.search().members[0].rows) == doctest::Approx(250).epsilon(0.06));
}

TEST_CASE("one device alone is chosen where sharing loses") {
  const SplitResult result = PretendBench({{{0, 0.001}}, {{5, 0.001}}}).search();
  CHECK_FALSE(result.wins);
  CHECK(result.best_alone == 0);
  CHECK(result.members[1].rows > 0);
}

TEST_CASE("a gain within the noise is no win") {
  PretendBench bench({{{0, 0.2}}, {{0, 0.01}}});
  bench.noise = 0.3;
  CHECK_FALSE(bench.search().wins);
}

TEST_CASE("the objective decides") {
  PretendBench bench({{{0, 0.01}, 2}, {{0, 0.01}, 1}});
  const SplitResult frugal = bench.search(Objective::energy);
  CHECK_FALSE(frugal.wins);
  CHECK(frugal.best_alone == 1);
  CHECK(bench.search(Objective::edp).wins);
}

TEST_CASE("a hungry third device is left out") {
  PretendBench bench({{{0, 0.01}, 1}, {{0, 0.01}, 50}, {{0, 0.01}, 1}});
  const SplitResult result = bench.search(Objective::edp);
  CHECK(result.wins);
  CHECK(result.members[1].rows == 0);
}

}  // namespace
}  // namespace cltune

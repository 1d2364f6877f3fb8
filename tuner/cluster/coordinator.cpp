#include "tuner/cluster/coordinator.hpp"

#include <numeric>

#include "tuner/cluster/offer.hpp"
#include "tuner/cluster/remote_pool.hpp"
#include "tuner/measure/device_host.hpp"
#include "tuner/support/text.hpp"

namespace cltune {
namespace {

class RankHost final : public DeviceHost {
 public:
  explicit RankHost(Switchboard& switchboard) : switchboard_(switchboard) {}

  std::unique_ptr<JobRunner> open(const Device& device, std::size_t jobs) override {
    return std::make_unique<RemotePool>(switchboard_, device, jobs);
  }

  MeterFacts meter_of(const Device& device, const MeterChoice& choice) override {
    const int rank = device.placement.rank;
    const Json answer =
        switchboard_.ask({rank}, "meter", {{"device", device}, {"choice", choice}}).front();
    if (answer.is_null()) return {.why_not = switchboard_.why_gone(rank)};
    if (answer.contains("failure")) {
      throw InputError("on {}: {}", device.placement.node, answer.at("failure").get<std::string>());
    }
    return {answer.at("name"), answer.at("is_shared"), answer.at("why_not")};
  }

 private:
  Switchboard& switchboard_;
};

}  // namespace

Coordinator::Coordinator(const RankLaunch& launch, Notifier note)
    : switchboard_(std::make_unique<Switchboard>(launch, note)) {}

Coordinator::~Coordinator() = default;

Discovery Coordinator::gather(std::vector<Device> own) {
  std::vector<int> others(switchboard_->size() - 1);
  std::iota(others.begin(), others.end(), 1);
  std::vector<Offer> offers{own_offer({std::move(own)})};
  std::vector<std::string> absences;
  for (const Json& answer : switchboard_->ask(others, "offer", Json::object())) {
    const auto rank = static_cast<int>(offers.size());
    offers.push_back(answer.contains("offer") ? answer.at("offer").get<Offer>() : Offer());
    if (answer.contains("offer")) continue;
    absences.push_back(fmt::format(
        "going on without rank {}: {}", rank,
        answer.is_null() ? switchboard_->why_gone(rank) : answer.at("failure").get<std::string>()));
  }
  cores_.clear();
  for (const Offer& offer : offers) cores_.push_back(offer.cores.size());
  Discovery all = pool_offers(offers);
  all.notes.insert(all.notes.end(), absences.begin(), absences.end());
  const auto host = std::make_shared<RankHost>(*switchboard_);
  for (Device& device : all.devices) {
    if (device.placement.rank != 0) device.placement.host = host;
  }
  return all;
}

std::string Coordinator::binding_advice(const std::vector<Device>& chosen) const {
  for (const Device& device : chosen) {
    const std::size_t cores = cores_.at(device.placement.rank);
    if (device.target.type != "cpu" || device.target.emulated || cores == 0 ||
        static_cast<std::int64_t>(cores) >= device.target.compute_units) {
      continue;
    }
    return fmt::format(
        "rank {} may use {} of the {} that {} runs on, which distorts its times\n"
        "give mpirun --bind-to none, or srun one task for each node and --cpu-bind=none",
        device.placement.rank, cores, count_of(device.target.compute_units, "core"),
        device.target.name);
  }
  return {};
}

void Coordinator::dismiss(int exit_code) {
  switchboard_->dismiss(exit_code);
}

}  // namespace cltune

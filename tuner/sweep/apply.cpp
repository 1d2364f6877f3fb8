#include "tuner/sweep/apply.hpp"

#include <algorithm>

#include "tuner/space/enumerate.hpp"
#include "tuner/support/error.hpp"
#include "tuner/sweep/admission.hpp"
#include "tuner/sweep/config_choice.hpp"
#include "tuner/sweep/data_case.hpp"
#include "tuner/sweep/device_probe.hpp"
#include "tuner/sweep/known_configs.hpp"

namespace cltune {
namespace {

struct DeviceOffer {
  const Device* device;
  Space space;
  std::optional<TunedChoice> tuned;

  [[nodiscard]] auto rank(Objective objective) const {
    const Target& target = device->target;
    const bool has_cost = objective != Objective::time && tuned && tuned->expected_load;
    return std::tuple(target.emulated, !has_cost,
                      has_cost ? tuned->expected_load->cost(objective) : 0, !tuned,
                      tuned ? tuned->expected_ms : 0, target.type != "gpu");
  }
};

void choose_configs(const DeviceOffer& offer, const std::vector<Setting>& settings,
                    const Store& store, Application& application) {
  const Space& space = offer.space;
  const Limits limits = known_limits(space.target(), store);
  const ConfigSet all = find_configs(space, Narrowing(space, settings));
  NeedsEstimator needs(space);
  const ConfigSet configs =
      all.filtered([&](ConfigView config) { return !limits.exceeded_by(needs.of(config)); });
  if (configs.listed.empty()) {
    throw Error("no config of {} fits {}\n{}", space.problem().name, space.target().name,
                explain_no_survivor(prune_by_limits(space, all.listed, limits), limits));
  }
  std::vector<NamedValues> wanted = starts_of(space);
  wanted.push_back(space.problem().baseline);
  if (offer.tuned) wanted.insert(wanted.begin(), values_of(space.axes(), offer.tuned->config));
  std::optional<Study> shipped_for;
  if (const auto shipped = offer.tuned ? std::nullopt : choose_shipped_config(space, limits)) {
    wanted.insert(wanted.begin(), values_of(space.axes(), shipped->config));
    shipped_for = shipped->study;
  }
  for (const NamedValues& config : wanted) {
    const NamedValues nearest = values_of(space.axes(), nearest_in(space.axes(), configs, config));
    if (std::ranges::count(application.configs, nearest) == 0)
      application.configs.push_back(nearest);
  }
  application.is_overridden = (offer.tuned || shipped_for) && application.configs[0] != wanted[0];
  if (offer.tuned && !application.is_overridden) application.tuned_for = offer.tuned->tuned_for;
  if (application.tuned_for && offer.tuned->error) {
    application.notes.push_back(fmt::format(
        "this config was tuned under --max-error, and was off by {:.2g} on the data of that sweep",
        *offer.tuned->error));
  }
  if (!application.is_overridden) application.shipped_for = shipped_for;
}

}  // namespace

Application choose_application(const Problem& problem, const std::vector<Device>& devices,
                               const NamedInputs& inputs, const std::vector<Setting>& settings,
                               const Store& store, Objective objective) {
  problem.check_names(settings);
  const auto [the_case, layouts] = case_of_data(problem, inputs, settings);
  std::vector<DeviceOffer> offers;
  std::string refusal = "there is no device";
  for (const Device& device : devices) {
    if (!device.target.has_compiler &&
        (device.target.type == "fpga" || !device.can_get_programs())) {
      refusal = device.target.name + " cannot build from source" +
                (device.target.type == "fpga" ? ", and \"run\" loads no bitstream"
                                              : "; give --offline-compiler or --binaries");
      continue;
    }
    Space space(problem, the_case, device.target);
    if (const auto reason = reason_to_refuse(space, 1)) {
      refusal = *reason;
      continue;
    }
    std::optional<TunedChoice> tuned = choose_tuned_config(space, store, objective);
    offers.push_back({&device, std::move(space), std::move(tuned)});
  }
  if (offers.empty()) throw InputError("{}: {}", inputs.front().second.label, refusal);
  const DeviceOffer& offer = *std::ranges::min_element(
      offers, {}, [&](const DeviceOffer& one) { return one.rank(objective); });
  Application application{*offer.device, the_case, layouts};
  if (const auto note = precision_note(offer.space)) application.notes.push_back(*note);
  choose_configs(offer, settings, store, application);
  if (offer.tuned) application.objective = offer.tuned->objective;
  return application;
}

Executed apply(const Problem& problem, Application& application, const NamedInputs& inputs) {
  const Space space(problem, application.the_case, application.device.target);
  while (true) {
    const NamedValues config = application.configs.front();
    try {
      Executed executed =
          execute(application.device, space, config_of(space.axes(), config).value(), inputs,
                  application.layouts);
      application.configs.resize(1);
      return executed;
    } catch (const InputError&) {
      throw;
    } catch (const Error& error) {
      if (application.configs.size() == 1) throw;
      application.notes.push_back(
          fmt::format("{} failed, so a default is used: {}", describe(config), error.what()));
      application.configs.erase(application.configs.begin());
      application.tuned_for.reset();
      application.shipped_for.reset();
    }
  }
}

}  // namespace cltune

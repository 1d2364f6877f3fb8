#include "tuner/split/split_run.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "tuner/split/shares.hpp"
#include "tuner/split/split_devices.hpp"
#include "tuner/split/split_sweep.hpp"
#include "tuner/split/team.hpp"
#include "tuner/sweep/config_choice.hpp"

namespace cltune {
namespace {

std::vector<SplitResult> current_splits(const SplitRequest& request, const Store& store) {
  if (store.splits().empty()) return {};
  std::vector<Result> winners;
  for (const Device& device : request.devices) {
    std::ranges::move(winners_on(device.target, request.problem, store, request.objective),
                      std::back_inserter(winners));
  }
  return splits_among(store, winners, request.objective);
}

/// For each member, the place of a device of its own; nothing if one has none.
std::vector<std::size_t> seats_of(const SplitResult& stored, const std::vector<Device>& devices) {
  std::vector<std::size_t> seats;
  seats.reserve(stored.members.size());
  for (const SplitMember& member : stored.members) {
    std::size_t seat = 0;
    while (seat < devices.size() && (devices[seat].target.key() != member.target.key() ||
                                     std::ranges::count(seats, seat) > 0)) {
      ++seat;
    }
    if (seat == devices.size()) return {};
    seats.push_back(seat);
  }
  return seats;
}

/// Infinite unless they differ only in sizes that are known at run time.
double size_distance(const Problem& problem, const Case& ours, const Case& theirs) {
  double distance = 0;
  for (const CaseField& field : problem.case_fields) {
    const Value* one = find_value(ours, field.name);
    const Value* other = find_value(theirs, field.name);
    if (one == nullptr || other == nullptr) return HUGE_VAL;
    if (*one == *other) continue;
    if (!field.known_at_run_time || field.kind == CaseField::Kind::choice) return HUGE_VAL;
    distance += field.log_distance(*one, *other);
  }
  return distance;
}

bool sets_a_parameter(const SplitRequest& request) {
  return std::ranges::any_of(request.settings, [&](const Setting& setting) {
    return std::ranges::count(request.problem.case_fields, setting.name, &CaseField::name) == 0;
  });
}

bool takes_config(const SplitRequest& request, const Device& device, const NamedValues& values) {
  const Space space(request.problem, request.application.the_case, device.target);
  const std::optional<Config> config = config_of(space.axes(), values);
  return space.refusal() == nullptr && config && space.broken_by(*config) == nullptr;
}

std::optional<SplitResult> nearest_split(const SplitRequest& request, const Store& store) {
  std::optional<SplitResult> nearest;
  double least = HUGE_VAL;
  for (SplitResult& stored : current_splits(request, store)) {
    const double distance =
        size_distance(request.problem, request.application.the_case, stored.the_case);
    if (distance >= least || seats_of(stored, request.devices).size() != request.devices.size()) {
      continue;
    }
    least = distance;
    nearest = std::move(stored);
  }
  return nearest;
}

}  // namespace

bool SplitChoice::fall_back() {
  bool has_changed = false;
  for (std::size_t i = 0; i < fallbacks.size(); ++i) {
    if (std::exchange(division[i].config, fallbacks[i]) != fallbacks[i]) has_changed = true;
  }
  return has_changed;
}

SplitChoice choose_split(const SplitRequest& request, const std::vector<double>& shares,
                         const Store& store) {
  const std::vector<Device>& devices = request.devices;
  SplitChoice choice{devices, {}, nearest_split(request, store)};
  std::vector<double> weights;
  weights.reserve(devices.size());
  choice.division.reserve(devices.size());
  choice.fallbacks.reserve(devices.size());
  for (const Device& device : devices) {
    const Application own = choose_application(request.problem, {device}, request.inputs,
                                               request.settings, store, request.objective);
    choice.division.push_back({0, own.configs.front()});
    choice.fallbacks.push_back(own.configs.back());
    // Its transfers keep a GPU from being as far ahead as its arithmetic would put it.
    weights.push_back(device.target.type == "gpu" ? 2 : 1);
  }
  if (const std::optional<SplitResult>& stored = choice.stored) {
    const std::vector<std::size_t> seats = seats_of(*stored, devices);
    const bool is_shared = stored->wins || !shares.empty();
    for (std::size_t i = 0; i < seats.size(); ++i) {
      const SplitMember& member = stored->members[i];
      const std::size_t rows_alone = i == stored->best_alone ? 1 : 0;
      weights[seats[i]] = static_cast<double>(is_shared ? member.rows : rows_alone);
      const NamedValues& config = is_shared ? member.config : member.alone_config;
      if (!sets_a_parameter(request) && takes_config(request, devices[seats[i]], config)) {
        choice.division[seats[i]].config = config;
      }
    }
  }
  const BandCutter cutter(request.problem, request.application.the_case, targets_of(devices));
  const std::vector<std::size_t> rows = apportion(shares.empty() ? weights : shares, cutter.rows());
  for (std::size_t i = 0; i < rows.size(); ++i) choice.division[i].rows = rows[i];
  return choice;
}

std::optional<SplitChoice> winning_split(const SplitRequest& request, const Store& store) {
  if (!request.problem.split || request.devices.size() < 2 || sets_a_parameter(request)) return {};
  const auto cost_of = [&](const SplitResult& stored) {
    const JobCost& cost = stored.together;
    return cost.energy_mj.value_or(1) * (request.objective == Objective::energy ? 1 : cost.time_ms);
  };
  std::optional<SplitChoice> best;
  for (const SplitResult& stored : current_splits(request, store)) {
    if (!stored.wins || stored.the_case != request.application.the_case) continue;
    if (best && cost_of(best->stored.value()) <= cost_of(stored)) continue;
    SplitChoice choice{.stored = stored};
    bool has_usual_device = false;
    for (const std::size_t seat : seats_of(stored, request.devices)) {
      const Device& device = request.devices[seat];
      const SplitMember& member = stored.members[choice.devices.size()];
      if (!takes_config(request, device, member.config)) break;
      choice.devices.push_back(device);
      choice.division.push_back({member.rows, member.config});
      has_usual_device =
          has_usual_device || device.target.key() == request.application.device.target.key();
    }
    if (has_usual_device && choice.devices.size() == stored.members.size()) best = choice;
  }
  return best;
}

Executed execute_split(const SplitRequest& request, const SplitChoice& choice) {
  const Application& application = request.application;
  std::vector<Device> devices;
  Division division;
  for (std::size_t i = 0; i < choice.devices.size(); ++i) {
    if (choice.division[i].rows == 0) continue;
    devices.push_back(choice.devices[i]);
    division.push_back(choice.division[i]);
  }
  // Made at the first channel: an empty image needs no device.
  std::optional<Team> team;
  std::size_t job = 0;
  const auto work = [&](std::vector<Array>& contents) {
    const bool is_first = !team;
    std::vector<Band> bands;
    if (is_first) {
      const BandCutter cutter(request.problem, application.the_case, targets_of(devices));
      bands = cutter.cut(division);
      team.emplace(devices, cutter.buffers(), cutter.banded());
    }
    for (std::size_t place = 0; place < contents.size(); ++place) {
      if (!has_input_role(request.problem.buffers[place].role)) continue;
      std::ranges::copy(contents[place].bytes, team->memory(place).begin());
    }
    if (is_first) job = team->prepare(bands);
    team->run(job);
    for (std::size_t place = 0; place < contents.size(); ++place) {
      if (!has_output_role(request.problem.buffers[place].role)) continue;
      contents[place].bytes.assign(team->memory(place).begin(), team->memory(place).end());
    }
    return team->kernel_ms(job);
  };
  const Space space(request.problem, application.the_case, application.device.target);
  return execute_with(work, space, config_of(space.axes(), application.configs.front()).value(),
                      request.inputs, application.layouts);
}

}  // namespace cltune

#include <algorithm>
#include <cmath>

#include "tuner/api/boundary.hpp"
#include "tuner/api/state.hpp"
#include "tuner/support/files.hpp"
#include "tuner/support/text.hpp"

namespace cltune::v1 {
namespace {

double positive(std::string_view option, double value) {
  if (std::isfinite(value) && value > 0) return value;
  throw InputError(fmt::format("{} takes a positive number; it was given {}", option, value));
}

Array array_of(const std::string& buffer, const std::string& type_name,
               std::span<const std::byte> bytes, std::vector<std::size_t> shape) {
  const std::optional<ElementType> type = parse_element_type(type_name);
  if (!type) {
    throw InputError(
        fmt::format("unknown type \"{}\"{}", type_name, suggest(type_name, element_type_names())));
  }
  if (bytes.empty()) throw InputError(fmt::format("the data for \"{}\" are empty", buffer));
  if (shape.empty()) shape = {bytes.size() / size_of(*type)};
  // In floating point, so that a huge shape cannot wrap round to the right size.
  double count = 1;
  for (const std::size_t side : shape) count *= static_cast<double>(side);
  if (count * static_cast<double>(size_of(*type)) != static_cast<double>(bytes.size())) {
    throw InputError(
        fmt::format("the shape of \"{}\" has {} elements of {}, and its data have {} bytes", buffer,
                    count, name_of(*type), bytes.size()));
  }
  return {*type, std::move(shape), {bytes.begin(), bytes.end()}};
}

}  // namespace

SweepOptions::SweepOptions() {
  MeterChoice& choice = detail::Access::edit(*this).sweep.meter;
  if (const std::string kind = environment_variable("CLTUNE_METER"); !kind.empty())
    choice.kind = to_lower(kind);
  if (choice.kind != "none") choice.command = environment_variable("CLTUNE_METER_COMMAND");
}

SweepOptions& SweepOptions::set(const std::string& name, const std::string& values) {
  detail::Access::edit(*this).sweep.settings.push_back({name, split(values, ',')});
  return *this;
}

SweepOptions& SweepOptions::trials(std::size_t count) {
  positive("trials", static_cast<double>(count));
  detail::Access::edit(*this).sweep.trial_budget = count;
  return *this;
}

SweepOptions& SweepOptions::seconds(double limit) {
  detail::Access::edit(*this).sweep.time_budget_s = positive("seconds", limit);
  return *this;
}

SweepOptions& SweepOptions::strategy(const std::string& name) {
  detail::Access::edit(*this).sweep.strategy = name;
  return *this;
}

SweepOptions& SweepOptions::seed(std::uint64_t value) {
  detail::Access::edit(*this).sweep.seed = value;
  return *this;
}

SweepOptions& SweepOptions::jobs(std::size_t count) {
  constexpr std::size_t kMostJobs = 1024;
  if (count > kMostJobs) {
    throw InputError(fmt::format("jobs takes at most {}; it was given {}", kMostJobs, count));
  }
  detail::Access::edit(*this).sweep.jobs = count;
  return *this;
}

SweepOptions& SweepOptions::fresh(bool value) {
  detail::Access::edit(*this).sweep.fresh = value;
  return *this;
}

SweepOptions& SweepOptions::max_error(double limit) {
  detail::Access::edit(*this).max_error = positive("max_error", limit);
  return *this;
}

SweepOptions& SweepOptions::objective(const std::string& name) {
  detail::Access::edit(*this).objective =
      detail::with_public_errors([&] { return parse_objective(name); });
  return *this;
}

SweepOptions& SweepOptions::meter(const std::string& kind) {
  const MeterChoice choice{.kind = to_lower(kind)};
  detail::with_public_errors([&] { check_meter_choice(choice); });
  detail::Access::edit(*this).sweep.meter = choice;
  return *this;
}

SweepOptions& SweepOptions::meter_command(const std::string& command) {
  if (trim(command).empty()) throw InputError("the meter's command is empty");
  detail::Access::edit(*this).sweep.meter = {.command = command};
  return *this;
}

SweepOptions& SweepOptions::input_bytes(const std::string& buffer, const std::string& type,
                                        std::span<const std::byte> bytes,
                                        const std::vector<std::size_t>& shape) {
  if (buffer.empty()) throw InputError("an input needs its buffer's name");
  const auto data = std::make_shared<const InputData>(
      InputData{fmt::format("the array for \"{}\"", buffer), array_of(buffer, type, bytes, shape)});
  auto& inputs = detail::Access::edit(*this).inputs;
  std::erase_if(inputs, [&](const auto& input) { return input.first == buffer; });
  inputs.emplace_back(buffer, data);
  return *this;
}

SweepOptions& SweepOptions::on_progress(std::function<void(const Progress&)> callback) {
  detail::Access::edit(*this).on_progress = std::move(callback);
  return *this;
}

SweepOptions& SweepOptions::on_note(std::function<void(const std::string&)> callback) {
  detail::Access::edit(*this).on_note = std::move(callback);
  return *this;
}

SweepOptions& SweepOptions::stop_when(const std::atomic<bool>* flag) {
  detail::Access::edit(*this).sweep.stop = flag;
  return *this;
}

detail::PreparedSweep detail::prepare_sweep(const Problem& problem, const SweepOptions& options) {
  const OptionsState& given = *Access::state(options);
  PreparedSweep prepared{Access::state(problem)->problem, given.sweep};
  cltune::SweepOptions& filled = prepared.options;
  const SearchAdvice& advice = prepared.problem.advice;
  if (!filled.trial_budget && !filled.time_budget_s) {
    filled.trial_budget = advice.trials;
    filled.share_budget = advice.fraction;
    filled.time_budget_s = advice.seconds;
  }
  if (filled.strategy.empty()) filled.strategy = advice.strategy.empty() ? "auto" : advice.strategy;
  if (!advice.objective.empty()) filled.objective = parse_objective(advice.objective);
  filled.objective = given.objective.value_or(filled.objective);
  check_meter_choice(filled.meter);

  prepared.problem.supplied.max_error = given.max_error;
  NamedInputs inputs;
  inputs.reserve(given.inputs.size());
  for (const auto& [name, data] : given.inputs) inputs.emplace_back(name, *data);
  prepared.notes = supply_inputs(prepared.problem, inputs, filled.settings);
  std::ranges::copy(prepared.problem.notes, std::back_inserter(prepared.notes));
  check_options(prepared.problem, filled);
  return prepared;
}

}  // namespace cltune::v1

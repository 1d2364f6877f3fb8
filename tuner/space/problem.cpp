#include "tuner/space/problem.hpp"

#include <algorithm>
#include <array>

#include "tuner/support/error.hpp"
#include "tuner/support/text.hpp"

namespace cltune {

namespace {

constexpr std::array<std::string_view, 4> kVerificationNames{"none", "baseline", "expected",
                                                             "reference"};

}  // namespace

std::string name_of(Verification verification) {
  return std::string(kVerificationNames.at(static_cast<std::size_t>(verification)));
}

Verification parse_verification(std::string_view name) {
  const auto* found = std::ranges::find(kVerificationNames, name);
  if (found == kVerificationNames.end()) throw Error("unknown verification \"{}\"", name);
  return static_cast<Verification>(found - kVerificationNames.begin());
}

Verification Problem::verification() const {
  const Verification computed = baseline_is_reference        ? Verification::baseline
                                : reference.launches.empty() ? Verification::none
                                                             : Verification::reference;
  Verification weakest = Verification::reference;
  for (const BufferSpec& buffer : buffers) {
    if (!has_output_role(buffer.role)) continue;
    const bool is_known = buffer.expected && supplied.inputs.empty();
    weakest = std::min(weakest, is_known ? Verification::expected : computed);
  }
  return weakest;
}

Variable Problem::dependencies_of(const Expression& expression) const {
  Variable result;
  for (const std::size_t slot : expression.slots_read()) {
    const Variable& read = variables[slot];
    result.last_parameter = std::max(result.last_parameter, read.last_parameter);
    result.known_at_run_time |= read.known_at_run_time;
    result.depends_on_device |= read.depends_on_device;
  }
  return result;
}

std::vector<Setting> Problem::with_preset(const std::string& preset,
                                          std::vector<Setting> settings) const {
  if (preset.empty()) return settings;
  if (!presets.contains(preset)) {
    std::vector<std::string> known;
    known.reserve(presets.size());
    for (const auto& entry : presets) known.push_back(entry.first);
    throw InputError("{} has no preset \"{}\"{}", name, preset,
                     known.empty() ? "" : suggest(preset, known));
  }
  for (const Setting& setting : presets.at(preset)) {
    if (std::ranges::count(settings, setting.name, &Setting::name) == 0)
      settings.push_back(setting);
  }
  return settings;
}

void Problem::check_names(const std::vector<Setting>& settings) const {
  std::vector<std::string> known;
  known.reserve(case_fields.size() + parameter_count);
  for (const CaseField& field : case_fields) known.push_back(field.name);
  for (std::size_t i = 0; i < parameter_count; ++i) known.push_back(parameter(i).name);
  for (const Setting& setting : settings) {
    if (std::ranges::find(known, setting.name) == known.end()) {
      throw InputError("{} has no case value or parameter \"{}\"{}", name, setting.name,
                       suggest(setting.name, known));
    }
  }
}

}  // namespace cltune

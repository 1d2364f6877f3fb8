#include "tuner/space/profile.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <map>

#include "tuner/support/error.hpp"
#include "tuner/support/text.hpp"

namespace cltune {
namespace {

constexpr std::int64_t kDevicesOwn = std::numeric_limits<std::int64_t>::max();

struct ProfileLimit {
  std::string_view name;
  std::int64_t fallback;
  /// The specification's minimum; 0 for a choice between yes and no.
  std::int64_t least = 0;
};

constexpr auto kProfileLimits = std::to_array<ProfileLimit>({{"work-group", 64, 1},
                                                             {"local", 1024, 1024},
                                                             {"constant", 1024, 1024},
                                                             {"buffer", kDevicesOwn, 1 << 20},
                                                             {"int64", 0},
                                                             {"fp64", 0},
                                                             {"fp16", 1},
                                                             {"images", 1},
                                                             {"round-to-nearest", 0},
                                                             {"inf-nan", 0}});

using ProfileValues = std::map<std::string_view, std::int64_t>;

std::int64_t value_of_limit(const ProfileLimit& limit, const std::string& text) {
  if (limit.least == 0) {
    if (text == "yes" || text == "no") return text == "yes" ? 1 : 0;
    throw InputError("the profile's {} is yes or no; it was given \"{}\"", limit.name, text);
  }
  const std::size_t unit =
      text.empty() ? std::string_view::npos : std::string_view("kmg").find(text.back());
  const bool has_unit = unit != std::string_view::npos;
  const std::int64_t scale = has_unit ? std::int64_t{1} << (10 * (unit + 1)) : 1;
  const std::int64_t count =
      parse_integer(text.substr(0, text.size() - (has_unit ? 1 : 0))).value_or(0);
  if (count < 1 || count > kDevicesOwn / scale || count * scale < limit.least) {
    throw InputError("the profile's {} is a whole number of at least {}{}; it was given \"{}\"",
                     limit.name, limit.least, limit.least > 1 ? " bytes, as in 8K or 4M" : "",
                     text);
  }
  return count * scale;
}

ProfileValues parse_profile(const std::string& text) {
  const std::string lower = to_lower(text);
  const std::size_t colon = lower.find(':');
  if (trim(lower.substr(0, colon)) != "embedded") {
    throw InputError(
        "a profile is embedded, or embedded with limits, as in embedded:work-group=128,local=8K; "
        "it was given \"{}\"",
        text);
  }
  std::vector<std::string> names;
  names.reserve(kProfileLimits.size());
  for (const ProfileLimit& limit : kProfileLimits) names.emplace_back(limit.name);
  ProfileValues values;
  const std::vector<std::string> items =
      colon == std::string::npos ? std::vector<std::string>() : split(lower.substr(colon + 1), ',');
  for (const std::string_view item : items) {
    const std::size_t equals = std::min(item.find('='), item.size());
    const std::string name(trim(item.substr(0, equals)));
    const auto* limit = std::ranges::find(kProfileLimits, name, &ProfileLimit::name);
    if (limit == kProfileLimits.end()) {
      throw InputError("a profile has no limit \"{}\"; there are: {}", name, join(names));
    }
    const std::string value(trim(item.substr(std::min(equals + 1, item.size()))));
    if (!values.emplace(limit->name, value_of_limit(*limit, value)).second) {
      throw InputError("the profile gives {} twice", name);
    }
  }
  if (values.contains("fp64") && values["fp64"] != 0 &&
      values.try_emplace("int64", 1).first->second == 0) {
    throw InputError("the profile has fp64=yes and int64=no, and OpenCL's fp64 needs int64");
  }
  for (const ProfileLimit& limit : kProfileLimits) values.try_emplace(limit.name, limit.fallback);
  return values;
}

/// Those that are not the defaults.
std::vector<std::string> stated_limits(const ProfileValues& values) {
  std::vector<std::string> stated;
  for (const ProfileLimit& limit : kProfileLimits) {
    const std::int64_t value = values.at(limit.name);
    if (value == limit.fallback) continue;
    const std::string choice = value != 0 ? "yes" : "no";
    stated.push_back(
        fmt::format("{}={}", limit.name, limit.least > 0 ? std::to_string(value) : choice));
  }
  return stated;
}

/// docs/embedded.md gives the reasons. A tolerance of 0 says that nothing rounds, and stays.
void widen_tolerances(const Target& target, BufferPlan& buffer) {
  const bool is_half = buffer.type == ElementType::fp16;
  const double factor = target.rounds_to_zero && !is_half ? 16 : 2;
  bool does_round = false;
  for (double* tolerance : {&buffer.absolute_tolerance, &buffer.relative_tolerance,
                            &buffer.scaled_tolerance, &buffer.input_tolerance}) {
    does_round = does_round || *tolerance > 0;
    // A share that is loose already must still tell a wrong kernel from a right one.
    constexpr double kLoosest = 0.02;
    const bool is_share = tolerance != &buffer.absolute_tolerance;
    *tolerance = is_share ? std::max(*tolerance, std::min(*tolerance * factor, kLoosest))
                          : *tolerance * factor;
  }
  if (does_round) buffer.absolute_tolerance += std::ldexp(1.0, is_half ? -14 : -126);
}

}  // namespace

std::string canonical_profile(const std::string& text) {
  if (text.empty()) return "";
  const std::vector<std::string> stated = stated_limits(parse_profile(text));
  return stated.empty() ? "embedded" : "embedded:" + join(stated, ",");
}

Target with_profile(Target target, const std::string& text) {
  if (text.empty()) return target;
  if (!target.imposed_profile.empty()) throw InputError("{} has a profile already", target.name);
  if (target.type == "fpga") {
    if (!target.emulated) throw InputError("{} is an FPGA, which takes no profile", target.name);
    // The emulator then serves as one more embedded platform, and gets no FPGA's kernels.
    target.type = "accelerator";
  }
  const ProfileValues values = parse_profile(text);
  const auto cap = [&](std::int64_t& amount, std::string_view name) {
    amount = std::min(amount, values.at(name));
  };
  const auto allow = [&](bool& feature, std::string_view name) {
    feature = feature && values.at(name) != 0;
  };
  cap(target.max_work_group, "work-group");
  for (std::int64_t& side : target.max_work_items) cap(side, "work-group");
  cap(target.local_bytes, "local");
  cap(target.constant_bytes, "constant");
  cap(target.max_buffer_bytes, "buffer");
  allow(target.int64, "int64");
  allow(target.fp64, "fp64");
  allow(target.fp16, "fp16");
  allow(target.images, "images");
  allow(target.inf_nan, "inf-nan");
  target.rounds_to_zero = target.rounds_to_zero || values.at("round-to-nearest") == 0;
  target.denormals = false;
  target.embedded = true;
  target.imposed_profile = canonical_profile(text);
  // With no comma, so that --device can take the whole name.
  std::vector<std::string> words = stated_limits(values);
  words.insert(words.begin(), "embedded");
  target.name += fmt::format(" [{}]", join(words, " "));
  return target;
}

std::string describe_profile(const Target& target) {
  std::vector<std::string> lacks;
  const auto mention = [&](bool is_so, const char* text) {
    if (is_so) lacks.emplace_back(text);
  };
  mention(!target.int64, "no 64-bit integers");
  mention(!target.images, "no images");
  mention(target.rounds_to_zero, "rounds to zero");
  mention(!target.inf_nan, "no INF or NaN");
  mention(!target.denormals, "no denormals");
  mention(!target.has_compiler, "no compiler");
  return fmt::format("embedded{}{}{}", target.imposed_profile.empty() ? "" : " (imposed)",
                     lacks.empty() ? "" : ": ", join(lacks));
}

void allow_for_profile(const Target& target, std::vector<BufferPlan>& buffers) {
  // FPGAs report the profile for its lack of a compiler, and compute as desktops do.
  if (!target.embedded || target.type == "fpga") return;
  for (BufferPlan& buffer : buffers) {
    // The profile relaxes nothing of double precision.
    if (!is_floating(buffer.type) || buffer.type == ElementType::fp64) continue;
    widen_tolerances(target, buffer);
    if (buffer.data_kind != DataKind::choice) continue;
    std::erase_if(buffer.data, [&](double value) {
      return std::isfinite(value) ? value == 0 && std::signbit(value) : !target.inf_nan;
    });
    if (buffer.data.empty()) buffer.data = {0};
  }
}

}  // namespace cltune

#include "tuner/space/target.hpp"

#include "tuner/support/hash.hpp"
#include "tuner/support/json.hpp"
#include "tuner/support/text.hpp"

namespace cltune {

CLTUNE_JSON_FIELDS(Target, target, name, type, vendor, runtime, platform, driver, compute_units,
                   clock_mhz, vector_width, max_work_group, max_work_items, local_bytes,
                   constant_bytes, global_bytes, max_buffer_bytes, cache_bytes, fp16, fp64,
                   has_compiler, emulated, architecture, flush_bytes, embedded, int64, images,
                   imposed_profile, rounds_to_zero, inf_nan, denormals)

std::string Target::hardware_name() const {
  return imposed_profile.empty() ? name : name.substr(0, name.rfind(" [embedded"));
}

std::string Target::key() const {
  // Clock and memory size are left out: drivers report them differently from run to run.
  Json parts =
      Json::array({name, type, platform, driver, compute_units, max_work_group, local_bytes});
  if (flush_bytes > 0) parts.push_back(flush_bytes);
  if (!imposed_profile.empty()) parts.push_back(imposed_profile);
  return fingerprint(to_text(parts));
}

NamedValues Target::facts() const {
  // What is tuned under an imposed profile is for other hardware, and must not lean on this.
  const bool is_itself = imposed_profile.empty();
  const bool takes_ptx = is_itself && runtime == "nvidia" && architecture.starts_with("sm_");
  const auto capability = takes_ptx ? parse_integer(architecture.substr(3)) : std::nullopt;
  return {{"device.name", hardware_name()},
          {"device.type", type},
          {"device.vendor", vendor},
          {"device.runtime", runtime},
          {"device.fp16", fp16},
          {"device.fp64", fp64},
          {"device.compute_units", compute_units},
          {"device.vector_width", vector_width},
          {"device.max_work_group", max_work_group},
          {"device.local_bytes", local_bytes},
          {"device.constant_bytes", constant_bytes},
          // OpenCL does not promise it, so this holds only where the schedulers are known.
          {"device.forward_progress", is_itself && (type == "cpu" || runtime == "nvidia")},
          {"device.architecture", architecture},
          {"device.nvidia_capability", capability.value_or(0)},
          {"device.embedded", embedded},
          {"device.int64", int64},
          {"device.images", images}};
}

}  // namespace cltune

#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "tuner/space/named_values.hpp"
#include "tuner/support/json_fwd.hpp"

namespace cltune {

/// What is tuned for, as plain data. The limits are those that the driver reports.
struct Target {
  std::string name;
  /// "cpu", "gpu", "fpga" or "accelerator".
  std::string type;
  /// Who makes the hardware: "nvidia", "amd", "intel", "arm", ... or "other".
  std::string vendor;
  /// Which OpenCL implementation drives it: "pocl", "oclgrind", "mesa", or its vendor.
  std::string runtime;
  std::string platform;
  std::string driver;

  std::int64_t compute_units = 1;
  std::int64_t clock_mhz = 0;
  /// Floats in a native vector.
  std::int64_t vector_width = 1;
  std::int64_t max_work_group = 1;
  std::vector<std::int64_t> max_work_items;
  std::int64_t local_bytes = 0;
  std::int64_t constant_bytes = 0;
  std::int64_t global_bytes = 0;
  std::int64_t max_buffer_bytes = 0;
  std::int64_t cache_bytes = 0;
  /// The user's choice of how much to stream through before each timed run; 0 to go by the caches.
  std::int64_t flush_bytes = 0;
  bool fp16 = false;
  bool fp64 = false;
  bool has_compiler = true;
  /// An emulator or simulator: it checks results, and its times say nothing about hardware.
  bool emulated = false;
  /// A GPU's generation, as spaces/architectures/ names it: "sm_90", "gfx1100", "xe-hpg". Empty if
  /// the driver does not tell.
  std::string architecture;
  /// Whether it has OpenCL's embedded profile, by itself or as imposed.
  bool embedded = false;
  bool int64 = true;
  bool images = false;
  /// What single precision does. Only the embedded profile may round to zero or lack INF and NaN.
  bool rounds_to_zero = false;
  bool inf_nan = true;
  bool denormals = false;
  /// The limits that the user imposed, which are already in the other fields; empty if none.
  std::string imposed_profile;

  /// Without what an imposed profile has added to the name.
  [[nodiscard]] std::string hardware_name() const;

  /// Equal for targets whose trials are interchangeable.
  [[nodiscard]] std::string key() const;

  /// What a problem's expressions see: device.type, device.fp16, ...
  [[nodiscard]] NamedValues facts() const;
};

void to_json(Json& json, const Target& target);
void from_json(const Json& json, Target& target);

}  // namespace cltune

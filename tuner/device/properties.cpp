#include "tuner/device/properties.hpp"

#include <algorithm>
#include <array>

#include "tuner/device/location.hpp"
#include "tuner/support/hash.hpp"
#include "tuner/support/text.hpp"

namespace cltune {
namespace {

using Keyword = std::pair<std::string_view, std::string_view>;

constexpr auto kVendors = std::to_array<Keyword>({{"nvidia", "nvidia"},
                                                  {"intel", "intel"},
                                                  {"altera", "intel"},
                                                  {"xilinx", "xilinx"},
                                                  {"amd", "amd"},
                                                  {"advanced micro", "amd"},
                                                  {"qualcomm", "qualcomm"},
                                                  {"imagination", "imagination"},
                                                  {"apple", "apple"},
                                                  {"arm", "arm"}});

constexpr auto kRuntimes = std::to_array<Keyword>({{"portable computing language", "pocl"},
                                                   {"oclgrind", "oclgrind"},
                                                   {"rusticl", "mesa"},
                                                   {"clover", "mesa"}});

std::string classify(std::string_view text, const auto& keywords, std::string_view otherwise) {
  for (const auto& [keyword, name] : keywords) {
    if (contains_ignoring_case(text, keyword)) return std::string(name);
  }
  return std::string(otherwise);
}

bool has_extension(const cl::Device& device, std::string_view name) {
  return std::ranges::count(split(device.getInfo<CL_DEVICE_EXTENSIONS>(), ' '), name) > 0;
}

std::string type_of(const cl::Device& device, const std::string& platform) {
  const cl_device_type type = device.getInfo<CL_DEVICE_TYPE>();
  if ((type & CL_DEVICE_TYPE_CPU) != 0) return "cpu";
  if ((type & CL_DEVICE_TYPE_GPU) != 0) return "gpu";
  const bool is_fpga =
      contains_ignoring_case(platform, "fpga") || contains_ignoring_case(platform, "xilinx");
  return is_fpga ? "fpga" : "accelerator";
}

template <cl_device_info Name>
std::int64_t number(const cl::Device& device) {
  return static_cast<std::int64_t>(device.getInfo<Name>());
}

template <typename Result>
std::optional<Result> optional_info(const cl::Device& device, cl_device_info name) {
  Result result{};
  if (clGetDeviceInfo(device(), name, sizeof result, &result, nullptr) != CL_SUCCESS) return {};
  return result;
}

/// From the version of the graphics IP, whose top 10 bits are its major number and next 8 its
/// minor.
std::string intel_architecture(cl_uint version) {
  const cl_uint major = version >> 22U;
  const cl_uint minor = (version >> 14U) & 0xFFU;
  if (major == 9 || major == 11) return fmt::format("gen{}", major);
  if (major == 12) return minor < 50 ? "xe-lp" : minor / 10 == 6 ? "xe-hpc" : "xe-hpg";
  return major == 20 ? "xe2" : major == 30 ? "xe3" : "";
}

std::string read_architecture_name(const cl::Device& device, const Target& target) {
  // Of cl_nv_device_attribute_query and cl_intel_device_attribute_query.
  constexpr cl_device_info kNvidiaMajor = 0x4000;
  constexpr cl_device_info kNvidiaMinor = 0x4001;
  constexpr cl_device_info kIntelVersion = 0x4250;
  if (target.type != "gpu") return "";
  if (has_extension(device, "cl_nv_device_attribute_query")) {
    const auto major = optional_info<cl_uint>(device, kNvidiaMajor);
    const auto minor = optional_info<cl_uint>(device, kNvidiaMinor);
    if (major && minor) return fmt::format("sm_{}{}", *major, *minor);
  }
  if (has_extension(device, "cl_intel_device_attribute_query")) {
    return intel_architecture(optional_info<cl_uint>(device, kIntelVersion).value_or(0));
  }
  // AMD's drivers name a device "gfx90a:sramecc+:xnack-"; Mesa has the same word in brackets.
  const std::size_t start = target.name.find("gfx");
  if (target.vendor != "amd" || start == std::string::npos) return "";
  const std::size_t end = target.name.find_first_not_of("0123456789abcdef", start + 3);
  return target.name.substr(start, end - start);
}

}  // namespace

Target read_target(const cl::Platform& platform, const cl::Device& device) {
  Target target;
  target.name = trim(device.getInfo<CL_DEVICE_NAME>());
  target.platform = trim(platform.getInfo<CL_PLATFORM_NAME>());
  target.driver = trim(device.getInfo<CL_DRIVER_VERSION>());
  target.type = type_of(device, target.platform);
  // A CPU runtime may give its own maker as the vendor, so the name goes first.
  target.vendor = classify(target.name, kVendors,
                           classify(device.getInfo<CL_DEVICE_VENDOR>(), kVendors, "other"));
  target.runtime = classify(target.platform, kRuntimes,
                            classify(platform.getInfo<CL_PLATFORM_VENDOR>(), kVendors, "other"));
  target.compute_units = number<CL_DEVICE_MAX_COMPUTE_UNITS>(device);
  target.clock_mhz = number<CL_DEVICE_MAX_CLOCK_FREQUENCY>(device);
  target.vector_width =
      std::max<std::int64_t>(1, number<CL_DEVICE_NATIVE_VECTOR_WIDTH_FLOAT>(device));
  target.max_work_group = number<CL_DEVICE_MAX_WORK_GROUP_SIZE>(device);
  for (const std::size_t side : device.getInfo<CL_DEVICE_MAX_WORK_ITEM_SIZES>()) {
    target.max_work_items.push_back(static_cast<std::int64_t>(side));
  }
  target.local_bytes = number<CL_DEVICE_LOCAL_MEM_SIZE>(device);
  target.constant_bytes = number<CL_DEVICE_MAX_CONSTANT_BUFFER_SIZE>(device);
  target.global_bytes = number<CL_DEVICE_GLOBAL_MEM_SIZE>(device);
  target.max_buffer_bytes = number<CL_DEVICE_MAX_MEM_ALLOC_SIZE>(device);
  target.cache_bytes = number<CL_DEVICE_GLOBAL_MEM_CACHE_SIZE>(device);
  target.fp16 = has_extension(device, "cl_khr_fp16");
  target.fp64 = has_extension(device, "cl_khr_fp64");
  target.has_compiler = device.getInfo<CL_DEVICE_COMPILER_AVAILABLE>() != CL_FALSE;
  target.embedded = device.getInfo<CL_DEVICE_PROFILE>().starts_with("EMBEDDED");
  // FPGA compilers take long without listing the extension, and fp64 implies it.
  target.int64 = !target.embedded || target.type == "fpga" || target.fp64 ||
                 has_extension(device, "cles_khr_int64");
  const cl_device_fp_config floats = device.getInfo<CL_DEVICE_SINGLE_FP_CONFIG>();
  target.rounds_to_zero = target.embedded && (floats & CL_FP_ROUND_TO_NEAREST) == 0;
  target.inf_nan = !target.embedded || (floats & CL_FP_INF_NAN) != 0;
  target.denormals = (floats & CL_FP_DENORM) != 0;
  target.images = device.getInfo<CL_DEVICE_IMAGE_SUPPORT>() != CL_FALSE;
  target.emulated = target.runtime == "oclgrind" || contains_ignoring_case(target.name, "emulat");
  // Intel's FPGA emulator computes in half precision without listing the extension.
  target.fp16 = target.fp16 || (target.type == "fpga" && target.runtime == "intel");
  target.architecture = read_architecture_name(device, target);
  return target;
}

bool shares_host_memory(const cl::Device& device) {
  return optional_info<cl_bool>(device, CL_DEVICE_HOST_UNIFIED_MEMORY) == CL_TRUE;
}

std::string hardware_of(const cl::Device& device, const Target& target, int index) {
  if (target.type == "cpu" || target.emulated) return "host";
  if (const std::string address = read_pci_address(device); !address.empty())
    return "pci-" + address;
  // An index is the last resort: each of Slurm's tasks may see a card of its own as the first.
  if (const std::string uuid = read_uuid(device); !uuid.empty()) return "uuid-" + uuid;
  return fmt::format("{}-{}", fingerprint(target.name).substr(0, 12), index);
}

}  // namespace cltune

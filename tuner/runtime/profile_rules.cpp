#include "tuner/runtime/profile_rules.hpp"

#include <algorithm>
#include <cctype>
#include <numeric>

#include "tuner/device/opencl.hpp"
#include "tuner/support/text.hpp"

namespace cltune {
namespace {

// Undeclared names, so that they fail only where the preprocessor leaves them in the code.
constexpr std::string_view kNoInt64 = "_needs_int64";
constexpr std::string_view kNoFp64 = "_needs_fp64";

std::string refusal_of(const std::string& name, std::string_view mark) {
  return fmt::format("#undef {0}\n#define {0} {0}{1}\n", name, mark);
}

/// The type, its vectors, and the functions that make them.
std::string refusals_of_type(const std::string& scalar, std::string_view mark) {
  std::string text;
  for (const char* lanes : {"", "2", "3", "4", "8", "16"}) {
    const std::string type = scalar + lanes;
    text += refusal_of(type, mark) + refusal_of("as_" + type, mark);
    for (const char* saturation : {"", "_sat"}) {
      for (const char* rounding : {"", "_rte", "_rtz", "_rtp", "_rtn"}) {
        text += refusal_of(fmt::format("convert_{}{}{}", type, saturation, rounding), mark);
      }
    }
  }
  return text;
}

std::string profile_macros(const Target& target) {
  std::string text = "#undef __EMBEDDED_PROFILE__\n#define __EMBEDDED_PROFILE__ 1\n";
  const auto remove = [&](std::initializer_list<const char*> names) {
    for (const char* name : names) text += fmt::format("#undef {}\n", name);
  };
  remove({"cles_khr_int64"});
  if (target.int64) {
    text += "#define cles_khr_int64 1\n";
  } else {
    remove({"__opencl_c_int64", "cl_khr_int64", "cl_khr_int64_base_atomics",
            "cl_khr_int64_extended_atomics"});
    text += refusals_of_type("long", kNoInt64) + refusals_of_type("ulong", kNoInt64);
    for (const char* name : {"LONG_MIN", "LONG_MAX", "ULONG_MAX"})
      text += refusal_of(name, kNoInt64);
  }
  if (!target.fp64) {
    remove({"cl_khr_fp64", "cl_amd_fp64", "__opencl_c_fp64"});
    text += refusals_of_type("double", kNoFp64);
    for (const char* name : {"DBL_MIN", "DBL_MAX", "DBL_EPSILON"})
      text += refusal_of(name, kNoFp64);
  }
  if (!target.fp16) remove({"cl_khr_fp16"});
  if (!target.images) remove({"__IMAGE_SUPPORT__", "__opencl_c_images"});
  return text + "#line 1\n";
}

bool is_word_letter(char letter) {
  return std::isalnum(static_cast<unsigned char>(letter)) != 0 || letter == '_';
}

/// Marks what no macro can: literals such as 1UL, and "unsigned long", where a mark on "long" alone
/// would read as a variable's name. Conditions are left alone, since they are always 64 bits wide.
std::string with_int64_marked(std::string_view line) {
  const std::string_view start = trim(line);
  if (start.starts_with('#') && !trim(start.substr(1)).starts_with("define")) {
    return std::string(line);
  }
  std::string marked;
  for (std::size_t at = 0; at < line.size();) {
    std::size_t end = at;
    while (end < line.size() && is_word_letter(line[end])) ++end;
    const std::string_view word = line.substr(at, std::max(end, at + 1) - at);
    at += word.size();
    const bool is_number = std::isdigit(static_cast<unsigned char>(word.front())) != 0;
    const std::size_t suffix = word.find_last_not_of("uUlL") + 1;
    if (is_number && word.find_first_of("lL", suffix) != std::string_view::npos) {
      marked += fmt::format("_{}{}", word, kNoInt64);
    } else if ((word != "unsigned" && word != "signed") ||
               !trim(line.substr(at)).starts_with("long")) {
      marked += word;
    }
  }
  return marked;
}

std::string with_int64_marked_in_lines(std::string_view text) {
  std::string marked;
  for (std::size_t at = 0; at < text.size();) {
    // A backslash joins lines.
    std::size_t end = text.find('\n', at);
    while (end != std::string_view::npos && end > at && text[end - 1] == '\\') {
      end = text.find('\n', end + 1);
    }
    end = std::min(end, text.size() - 1) + 1;
    marked += with_int64_marked(text.substr(at, end - at));
    at = end;
  }
  return marked;
}

void check_constant_arguments(const cl::Kernel& kernel, const Launch& launch,
                              const std::vector<DeviceBuffer>& buffers, const Target& target) {
  for (cl_uint i = 0; i < launch.arguments.size(); ++i) {
    if (launch.arguments[i].kind != Argument::Kind::buffer) continue;
    const std::size_t bytes = buffers[launch.arguments[i].buffer].bytes;
    if (std::cmp_less_equal(bytes, target.constant_bytes)) continue;
    // Not every driver tells this of a program that came from a binary.
    cl_kernel_arg_address_qualifier space = 0;
    clGetKernelArgInfo(kernel(), i, CL_KERNEL_ARG_ADDRESS_QUALIFIER, sizeof space, &space, nullptr);
    if (space != CL_KERNEL_ARG_ADDRESS_CONSTANT) continue;
    throw Error("{} takes {} bytes of constant memory, and the profile allows {}", launch.kernel,
                bytes, target.constant_bytes);
  }
}

}  // namespace

Program within_profile(const Program& program, const Target& target) {
  if (target.imposed_profile.empty()) return program;
  Program held = program;
  if (!target.int64) {
    held.macros = with_int64_marked_in_lines(held.macros);
    held.source = with_int64_marked_in_lines(held.source);
  }
  held.macros.insert(0, profile_macros(target));
  // Without fp64, a compiler reads 0.5 as a float.
  held.options += target.fp64 ? "" : " -cl-single-precision-constant";
  held.options += " -cl-kernel-arg-info";
  return held;
}

std::string explain_profile_failure(const std::string& log) {
  const std::size_t int64 = log.find(kNoInt64);
  const std::size_t fp64 = log.find(kNoFp64);
  if (int64 == fp64) return log;
  return fmt::format("error: the source uses {}, which the profile lacks; {}=yes allows it\n{}",
                     int64 < fp64 ? "a 64-bit integer" : "double", int64 < fp64 ? "int64" : "fp64",
                     log);
}

void check_against_profile(const cl::Kernel& kernel, const Launch& launch,
                           const std::vector<DeviceBuffer>& buffers, const Target& target) {
  if (target.imposed_profile.empty()) return;
  const std::size_t group =
      std::reduce(launch.local.begin(), launch.local.end(), std::size_t{1}, std::multiplies());
  if (std::cmp_greater(group, target.max_work_group)) {
    throw Error("{} has work-groups of {}, and the profile allows {}", launch.kernel, group,
                target.max_work_group);
  }
  // This counts the local arguments too. NVIDIA's driver adds a few bytes of its own.
  cl_ulong bytes = 0;
  clGetKernelWorkGroupInfo(kernel(), nullptr, CL_KERNEL_LOCAL_MEM_SIZE, sizeof bytes, &bytes,
                           nullptr);
  if (std::cmp_greater(bytes, target.local_bytes + (target.runtime == "nvidia" ? 16 : 0))) {
    throw Error("{} uses {} bytes of local memory, and the profile allows {}", launch.kernel, bytes,
                target.local_bytes);
  }
  check_constant_arguments(kernel, launch, buffers, target);
}

}  // namespace cltune

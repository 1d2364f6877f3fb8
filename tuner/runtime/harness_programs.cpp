#include "tuner/runtime/harness_programs.hpp"

#include <fmt/core.h>

#include "tuner/support/embedded.hpp"

namespace cltune {

Program harness_program(ElementType type) {
  std::string macros =
      fmt::format("#define ELEMENT {}\n#define HALF {:d}\n#define DOUBLE {:d}\n",
                  opencl_name_of(type), type == ElementType::fp16, type == ElementType::fp64);
  if (is_floating(type)) {
    macros += fmt::format("#define WIDE {}\n", type == ElementType::fp64 ? "double" : "float");
  }
  return {macros, std::string(embedded_files().at("kernels/internal/harness.cl"))};
}

Program accuracy_program(ElementType got, ElementType precise) {
  const std::string macros = fmt::format(
      "#define GOT {}\n#define PRECISE {}\n#define GOT_HALF {:d}\n#define PRECISE_HALF {:d}\n"
      "#define DOUBLE {:d}\n",
      opencl_name_of(got), opencl_name_of(precise), got == ElementType::fp16,
      precise == ElementType::fp16, got == ElementType::fp64 || precise == ElementType::fp64);
  return {macros, std::string(embedded_files().at("kernels/internal/accuracy.cl"))};
}

std::vector<Program> programs_to_check_with(const std::vector<Plan>& references) {
  std::vector<Program> programs;
  for (const Plan& reference : references) {
    for (const auto* buffers : {&reference.buffers, &reference.narrow_buffers}) {
      for (const BufferPlan& buffer : *buffers) {
        if (buffer.role != BufferRole::scratch) programs.push_back(harness_program(buffer.type));
      }
    }
    for (std::size_t i = 0; i < reference.narrow_buffers.size(); ++i) {
      const BufferPlan& narrow = reference.narrow_buffers[i];
      if (!narrow.is_output()) continue;
      programs.push_back(accuracy_program(narrow.type, reference.buffers[i].type));
    }
    if (!reference.launches.empty()) programs.push_back(reference.program);
  }
  return programs;
}

}  // namespace cltune

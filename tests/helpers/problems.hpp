#pragma once

#include <string>

#include "tuner/space/enumerate.hpp"
#include "tuner/space/problem_file.hpp"
#include "tuner/support/json.hpp"

namespace cltune::testing {

/// A small problem that doubles a vector. `changes` is a JSON merge patch.
inline std::string doubling_problem_text(const std::string& changes = "{}") {
  Json file = Json::parse(R"json({
    "source": "double.cl",
    "case": {"length": {"default": 1000, "known_at": "run"}},
    "parameters": {"GROUP": [8, 16, 32, 64], "PER_ITEM": [1, 2, 4]},
    "constraints": [{"require": "GROUP * PER_ITEM <= 128", "because": "too much for one group"}],
    "buffers": {"input": {"role": "input", "type": "fp32", "shape": ["length"]},
                "output": {"role": "output", "type": "fp32", "shape": ["length"]}},
    "launches": [{"kernel": "twice", "global": ["ceil_div(length, PER_ITEM)"], "local": ["GROUP"],
                  "arguments": ["input", "output", {"i32": "length"}]}],
    "reference": {"launches": [{"kernel": "reference", "global": ["length"],
                                "arguments": ["input", "output"]}]}})json");
  file.merge_patch(Json::parse(changes));
  return file.dump(1);
}

inline constexpr const char* kDoublingSource = R"(
kernel void reference(global const float* input, global float* output) {
  output[get_global_id(0)] = 2 * input[get_global_id(0)];
}
#ifdef PER_ITEM
kernel void twice(global const float* input, global float* output, int length) {
  const int first = get_global_id(0) * PER_ITEM;
  for (int i = first; i < first + PER_ITEM && i < length; ++i) output[i] = 2 * input[i];
}
#endif
)";

inline Problem doubling_problem(const std::string& changes = "{}",
                                const std::string& source = kDoublingSource) {
  return parse_problem(doubling_problem_text(changes), "double.json",
                       {.source = [&](const auto&, const auto&) { return source; }});
}

inline Target described_gpu() {
  return {.name = "Described GPU",
          .type = "gpu",
          .vendor = "nvidia",
          .runtime = "nvidia",
          .driver = "1.0",
          .compute_units = 16,
          .max_work_group = 1024,
          .max_work_items = {1024, 1024, 64},
          .local_bytes = 48 << 10,
          .constant_bytes = 64 << 10,
          .global_bytes = 1 << 30,
          .max_buffer_bytes = 1 << 28,
          .fp64 = true};
}

inline Space space_of(const Problem& problem, const std::vector<Setting>& settings = {},
                      const Target& target = described_gpu()) {
  return {problem, select_cases(problem.case_fields, settings).front(), target};
}

inline ConfigList all_configs(const Space& space) {
  return list_configs(space, Narrowing(space, {}));
}

}  // namespace cltune::testing

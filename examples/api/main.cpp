// Tunes a kernel that the program holds as text, on the program's own data.

#include <cltune/cltune.hpp>
#include <iostream>
#include <numeric>
#include <vector>

namespace {

constexpr const char* kKernels = R"(
#ifdef PER_ITEM
kernel void scale(global const float* input, global float* output, int length) {
  const int first = get_global_id(0) * PER_ITEM;
  for (int i = first; i < min(first + PER_ITEM, length); ++i) output[i] = 3 * input[i];
}
#endif

kernel void scale_reference(global const float* input, global float* output) {
  output[get_global_id(0)] = 3 * input[get_global_id(0)];
})";

constexpr const char* kProblem = R"json({
  "source": "scale.cl",
  "case": {"length": {"default": 1000000, "known_at": "run"}},
  "parameters": {"GROUP": [32, 128], "PER_ITEM": [1, 8]},
  "buffers": {
    "input": {"role": "input", "type": "fp32", "shape": ["length"]},
    "output": {"role": "output", "type": "fp32", "shape": ["length"]}
  },
  "launches": [{"kernel": "scale", "global": ["ceil_div(length, PER_ITEM)"], "local": ["GROUP"],
                "arguments": ["input", "output", {"i32": "length"}]}],
  "reference": {"launches": [{"kernel": "scale_reference", "global": ["length"],
                              "arguments": ["input", "output"]}]}
})json";

}  // namespace

int main() {
  std::vector<float> samples(100'000);
  std::iota(samples.begin(), samples.end(), 0.0F);
  try {
    const auto problem = cltune::Problem::parse("scale", kProblem, {{"scale.cl", kKernels}});
    cltune::Database database("scale.db");
    const cltune::Report report = database.sweep(
        problem, cltune::find_devices(), cltune::SweepOptions().input("input", samples).trials(4));
    for (const std::string& failure : report.failures()) std::cerr << failure << '\n';

    // A later run of the program would need only this.
    for (const cltune::Winner& winner : database.find(cltune::Query().problem(problem)).winners()) {
      std::cout << winner.device() << ": " << winner.time_ms() << " ms for "
                << winner.case_values().at("length") << " elements, on "
                << winner.launches().at(0).global.at(0) << " work-items\n"
                << winner.defines();
    }
    return report.failures().empty() ? 0 : 1;
  } catch (const cltune::Error& error) {
    std::cerr << "error: " << error.what() << '\n';
    return 1;
  }
}

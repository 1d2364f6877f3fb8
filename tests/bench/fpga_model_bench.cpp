// The untrained FPGA model's error on Spector's Sobel, FIR and matrix-multiply designs.
#include <fmt/core.h>

#include <cstdio>
#include <exception>

#include "tests/bench/spector_errors.hpp"

namespace {

void print_errors(const std::filesystem::path& folder) {
  const cltune::FpgaFigures shown = cltune::untrained_error();
  fmt::print("{:<7}{:<12}{:>8}{:>14}{:>12}{:>13}{:>14}{:>13}\n", "", "figure", "designs",
             "median error", "80% within", "model/truth", "without bias", "range shown");
  for (const auto& benchmark : cltune::spector::kBenchmarks) {
    for (const auto& error : cltune::spector::errors_of(benchmark, folder)) {
      fmt::print("{:<7}{:<12}{:>8}{:>13.0f}%{:>11.2f}x{:>13.2f}{:>13.2f}x{:>12.2f}x\n",
                 benchmark.name, error.figure.name, error.designs, 100 * error.median_error,
                 error.factor, error.bias, error.unbiased_factor,
                 (shown.*error.figure.member).value_or(0));
    }
  }
}

}  // namespace

int main(int argc, char** argv) {
  if (argc != 2) {
    std::fputs("usage: bench_fpga_model FOLDER   (with sobel.csv, fir.csv and mm.csv)\n", stderr);
    return 2;
  }
  try {
    print_errors(argv[1]);
  } catch (const std::exception& error) {
    std::fprintf(stderr, "error: %s\n", error.what());
    return 1;
  }
  return 0;
}

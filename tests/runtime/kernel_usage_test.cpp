#include "tuner/runtime/kernel_usage.hpp"

#include <doctest/doctest.h>

namespace cltune {

TEST_CASE("NVIDIA's log gives each kernel its own registers and spills") {
  constexpr std::string_view kLog = R"(ptxas info    : 0 bytes gmem
ptxas info    : Compiling entry function 'sum_rows' for 'sm_90'
ptxas info    : Function properties for sum_rows
ptxas         .     0 bytes stack frame, 0 bytes spill stores, 0 bytes spill loads
ptxas info    : Used 12 registers
ptxas info    : Compiling entry function 'sum' for 'sm_90'
ptxas info    : Function properties for sum
ptxas         .     96 bytes stack frame, 88 bytes spill stores, 124 bytes spill loads
ptxas info    : Used 64 registers, 464 bytes smem
)";
  const KernelUsage sum = read_nvidia_usage(kLog, "sum");
  CHECK(sum.registers == 64.0);
  CHECK(sum.spilled_bytes == 88.0);
  CHECK(sum.private_bytes == 96.0);

  KernelUsage most = read_nvidia_usage(kLog, "sum_rows");
  CHECK(most.registers == 12.0);
  CHECK(most.spilled_bytes == 0.0);
  most.include(sum);
  most.include(read_nvidia_usage("", "sum"));
  CHECK(most.registers == 64.0);
  CHECK_FALSE(most.local_bytes);
  CHECK_FALSE(read_nvidia_usage(kLog, "other").registers);
}

}  // namespace cltune

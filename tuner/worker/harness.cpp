#include "tuner/worker/harness.hpp"

#include <array>
#include <cmath>
#include <cstring>

#include "tuner/measure/memory_budget.hpp"
#include "tuner/support/array.hpp"
#include "tuner/support/embedded.hpp"

namespace cltune {
namespace {

using Verdict = std::array<std::uint32_t, 2>;

Program harness_program(ElementType type) {
  std::string macros =
      fmt::format("#define ELEMENT {}\n#define HALF {:d}\n#define DOUBLE {:d}\n",
                  opencl_name_of(type), type == ElementType::fp16, type == ElementType::fp64);
  if (is_floating(type)) {
    macros += fmt::format("#define WIDE {}\n", type == ElementType::fp64 ? "double" : "float");
  }
  return {macros, std::string(embedded_files().at("kernels/internal/harness.cl"))};
}

/// One size for every launch, since PoCL compiles again for each.
std::size_t harness_group(const Target& target) {
  std::size_t size = 64;
  while (static_cast<std::int64_t>(size) > target.max_work_group) size /= 2;
  return size;
}

}  // namespace

Harness::Harness(Runtime& runtime)
    : runtime_(runtime), verdict_(runtime.allocate(sizeof(Verdict))) {}

void Harness::prepare(ElementType type, bool warm_up) {
  if (programs_.contains(type)) return;
  programs_[type] = runtime_.build(harness_program(type));
  if (!warm_up) return;
  (void)compare({.type = type, .shape = {1}}, verdict_, verdict_);
  evict_caches();
  runtime_.finish();
}

std::optional<Mismatch> Harness::compare(const BufferPlan& buffer, const DeviceBuffer& got,
                                         const DeviceBuffer& expected) {
  const std::size_t count = buffer.count();
  if (count == 0) return std::nullopt;
  if (programs_.empty()) return compare_on_host(buffer, got, expected);
  const std::size_t run = runtime_.target().type == "cpu" ? 1024 : 1;
  const std::size_t group = harness_group(runtime_.target());
  const Launch launch{"compare",
                      {(count + run * group - 1) / (run * group) * group},
                      {group},
                      {Argument::of_buffer(0), Argument::of_buffer(1), Argument::of_buffer(2),
                       Argument::of_integer(ElementType::u32, static_cast<std::int64_t>(count)),
                       Argument::of_integer(ElementType::u32, static_cast<std::int64_t>(run)),
                       Argument::of_real(ElementType::fp32, buffer.absolute_tolerance),
                       Argument::of_real(ElementType::fp32, buffer.relative_tolerance)}};
  Verdict verdict{0, static_cast<std::uint32_t>(count)};
  runtime_.write(verdict_, std::as_bytes(std::span(verdict)));
  runtime_.enqueue(programs_.at(buffer.type), {launch}, {got, expected, verdict_});
  runtime_.read(verdict_, 0, std::as_writable_bytes(std::span(verdict)));
  if (verdict[0] == 0) return std::nullopt;
  return Mismatch{verdict[0], verdict[1]};
}

std::optional<Mismatch> Harness::compare_on_host(const BufferPlan& buffer, const DeviceBuffer& got,
                                                 const DeviceBuffer& expected) {
  Array results = Array::zeros(buffer.type, buffer.shape);
  Array truths = results;
  runtime_.read(got, 0, results.bytes);
  runtime_.read(expected, 0, truths.bytes);
  Mismatch mismatch;
  const std::size_t size = size_of(buffer.type);
  for (std::size_t i = 0; i < results.count(); ++i) {
    if (std::memcmp(&results.bytes[i * size], &truths.bytes[i * size], size) == 0) continue;
    const double result = results.get(i);
    const double truth = truths.get(i);
    const double allowed = buffer.absolute_tolerance + buffer.relative_tolerance * std::abs(truth);
    // Long integers that differ may be the same double.
    const bool may_differ = is_floating(buffer.type) || allowed > 0;
    const bool agree = (std::isnan(result) && std::isnan(truth)) ||
                       (may_differ && std::isfinite(truth) && std::abs(result - truth) <= allowed);
    if (!agree && mismatch.count++ == 0) mismatch.first = i;
  }
  return mismatch.count > 0 ? std::optional(mismatch) : std::nullopt;
}

std::optional<Execution> Harness::evict_caches() {
  const std::size_t bytes = eviction_bytes(runtime_.target());
  if (bytes == 0 || programs_.empty()) return std::nullopt;
  if (!eviction_.memory) {
    eviction_ = runtime_.allocate(bytes);
    // Untouched pages would all be the system's one page of zeros.
    runtime_.fill(eviction_, 0x5A3C);
  }
  constexpr std::size_t kBytesPerItem = 2 * 16;
  const Launch launch{"evict",
                      {bytes / kBytesPerItem},
                      {harness_group(runtime_.target())},
                      {Argument::of_buffer(0)}};
  return runtime_.enqueue(programs_.begin()->second, {launch}, {eviction_});
}

}  // namespace cltune

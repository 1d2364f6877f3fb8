#include "tuner/worker/harness.hpp"

#include <array>
#include <bit>
#include <cmath>
#include <cstring>

#include "tuner/measure/memory_budget.hpp"
#include "tuner/runtime/harness_programs.hpp"
#include "tuner/support/array.hpp"

namespace cltune {
namespace {

using Verdict = std::array<std::uint32_t, 2>;

/// One size for every launch, since PoCL compiles again for each.
std::size_t harness_group(const Target& target) {
  std::size_t size = 64;
  while (static_cast<std::int64_t>(size) > target.max_work_group) size /= 2;
  return size;
}

/// The harness's kernels read an image's pixels from the memory that they were copied to.
DeviceBuffer memory_of(const DeviceBuffer& buffer) {
  return {buffer.memory, buffer.bytes};
}

bool needs_double(ElementType got, ElementType precise) {
  return got == ElementType::fp64 || precise == ElementType::fp64;
}

/// A launch of a kernel that takes two buffers, the verdict, the count and each work-item's share.
Launch comparing_launch(const char* kernel, const Target& target, std::size_t count) {
  const std::size_t run = target.type == "cpu" ? 1024 : 1;
  const std::size_t group = harness_group(target);
  return {kernel,
          {(count + run * group - 1) / (run * group) * group},
          {group},
          {Argument::of_buffer(0), Argument::of_buffer(1), Argument::of_buffer(2),
           Argument::of_integer(ElementType::u32, static_cast<std::int64_t>(count)),
           Argument::of_integer(ElementType::u32, static_cast<std::int64_t>(run))}};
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
  Launch launch = comparing_launch("compare", runtime_.target(), count);
  launch.arguments.push_back(Argument::of_real(ElementType::fp32, buffer.absolute_tolerance));
  launch.arguments.push_back(Argument::of_real(ElementType::fp32, buffer.relative_tolerance));
  Verdict verdict{0, static_cast<std::uint32_t>(count)};
  runtime_.write(verdict_, std::as_bytes(std::span(verdict)));
  runtime_.enqueue(programs_.at(buffer.type), {launch}, {memory_of(got), expected, verdict_});
  runtime_.read(verdict_, 0, std::as_writable_bytes(std::span(verdict)));
  if (verdict[0] == 0) return std::nullopt;
  return Mismatch{verdict[0], verdict[1]};
}

void Harness::prepare_errors(ElementType got, ElementType precise) {
  if (error_programs_.contains({got, precise})) return;
  error_programs_[{got, precise}] = runtime_.build(accuracy_program(got, precise));
}

double Harness::largest_error(const BufferPlan& buffer, const DeviceBuffer& got,
                              ElementType precise_type, const DeviceBuffer& precise) {
  if (buffer.count() == 0) return 0;
  Verdict largest{};
  runtime_.write(verdict_, std::as_bytes(std::span(largest)));
  runtime_.enqueue(error_programs_.at({buffer.type, precise_type}),
                   {comparing_launch("measure", runtime_.target(), buffer.count())},
                   {memory_of(got), precise, verdict_});
  runtime_.read(verdict_, 0, std::as_writable_bytes(std::span(largest)));
  const auto value_of = [&](std::uint32_t bits) {
    return needs_double(buffer.type, precise_type)
               ? std::bit_cast<double>(std::uint64_t{bits} << 32)
               : std::bit_cast<float>(bits);
  };
  return largest[0] == 0 ? 0 : value_of(largest[0]) / value_of(largest[1]);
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

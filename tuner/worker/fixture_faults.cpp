// How a Fixture finds and describes what a run got wrong.

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "tuner/measure/memory_budget.hpp"
#include "tuner/worker/fixture.hpp"
#include "tuner/worker/poison.hpp"

namespace cltune {
namespace {

bool is_poison(std::span<const std::byte> bytes, std::size_t offset, std::size_t buffer) {
  const std::array pattern{std::byte(poison_of(buffer)), std::byte(poison_of(buffer) >> 8)};
  for (std::size_t i = 0; i < bytes.size(); ++i) {
    if (bytes[i] != pattern[(offset + i) % 2]) return false;
  }
  return true;
}

std::string describe_position(const std::vector<std::size_t>& shape, std::size_t index) {
  std::string text;
  for (auto side = shape.rbegin(); side != shape.rend(); index /= *side++) {
    text.insert(0, fmt::format("[{}]", index % *side));
  }
  return text;
}

}  // namespace

std::optional<std::string> Fixture::find_broken_guard() {
  std::vector<std::byte> guard(kGuardBytes);
  for (std::size_t i = 0; i < buffers_.size(); ++i) {
    if (buffers_[i].inner.image) continue;
    for (const std::size_t offset : {std::size_t{0}, kGuardBytes + buffers_[i].inner.bytes}) {
      runtime_.read(buffers_[i].whole, offset, guard);
      if (is_poison(guard, offset, i)) continue;
      return fmt::format("it writes {} of \"{}\"",
                         offset == 0 ? "before the start" : "past the end", buffers_[i].plan.name);
    }
  }
  return std::nullopt;
}

std::string Fixture::describe(std::size_t index, const Mismatch& mismatch) {
  const FencedBuffer& buffer = buffers_[index];
  const BufferPlan& plan = buffer.plan;
  const std::string element = plan.name + describe_position(plan.shape, mismatch.first);
  if (plan.role == BufferRole::input) {
    return fmt::format(R"(it changes its input {}; if it should, give it the role "inout")",
                       element);
  }
  const Array got = read_elements(buffer.inner, plan.type, mismatch.first, 1);
  const Array expected = read_elements(buffer.expected, plan.type, mismatch.first, 1);
  const auto spell = [&](const Array& value) {
    const bool is_unwritten = is_poison(value.bytes, mismatch.first * size_of(plan.type), index);
    return is_unwritten ? "never written" : fmt::format("{:.9g}", value.get(0));
  };
  return fmt::format("{} is {}, and {} {} ({} of {} elements differ)", element, spell(got),
                     plan.expected ? "should be" : "the reference has", spell(expected),
                     mismatch.count, fmt::join(plan.shape, " by "));
}

std::size_t Fixture::count_unwritten(std::size_t index) {
  BufferPlan plan = used_part(index);
  plan.absolute_tolerance = plan.relative_tolerance = 0;
  const DeviceBuffer poison = runtime_.allocate((plan.bytes() + 127) / 128 * 128 + 128);
  runtime_.fill(poison, poison_of(index));
  const std::size_t written =
      harness_.compare(plan, buffers_[index].inner, poison).value_or(Mismatch()).count;
  // A narrow integer may equal the poison by right.
  const bool is_telling =
      is_floating(plan.type) || size_of(plan.type) >= 4 || (written == 0 && plan.bytes() >= 4);
  if (!is_telling || written == plan.count()) return 0;
  if (!is_floating(plan.type) || !has_special_inputs()) return plan.count() - written;
  // NaN may be the right result, so only the poison's own bits tell.
  const Array got = read_elements(buffers_[index].inner, plan.type, 0, plan.count());
  const std::size_t size = size_of(plan.type);
  std::size_t unwritten = 0;
  for (std::size_t at = 0; at < got.bytes.size(); at += size) {
    unwritten += is_poison(std::span(got.bytes).subspan(at, size), at, index) ? 1 : 0;
  }
  return unwritten;
}

bool Fixture::has_special_inputs() {
  for (const FencedBuffer& buffer : buffers_) {
    if (!buffer.plan.is_input() || !is_floating(buffer.plan.type)) continue;
    const Array input = read_elements(buffer.original, buffer.plan.type, 0, buffer.plan.count());
    for (std::size_t i = 0, count = input.count(); i < count; ++i) {
      if (!std::isfinite(input.get(i))) return true;
    }
  }
  return false;
}

double Fixture::right_count(std::size_t counter) {
  const FencedBuffer& buffer = buffers_[counter];
  if (buffer.precise.memory) {
    return read_elements(buffer.precise, reference_.buffers[counter].type, 0, 1).get(0);
  }
  const DeviceBuffer& known = buffer.expected.memory ? buffer.expected : buffer.inner;
  return read_elements(known, buffer.plan.type, 0, 1).get(0);
}

BufferPlan Fixture::used_part(std::size_t index) {
  BufferPlan plan = buffers_[index].plan;
  if (plan.counter < 0) return plan;
  const auto most = static_cast<double>(plan.shape[0]);
  plan.shape[0] = static_cast<std::size_t>(std::clamp(right_count(plan.counter), 0.0, most));
  return plan;
}

std::optional<std::string> Fixture::find_wrong_count(const BufferPlan& plan) {
  if (plan.counter < 0) return std::nullopt;
  const FencedBuffer& counter = buffers_[plan.counter];
  const double got = read_elements(counter.inner, counter.plan.type, 0, 1).get(0);
  if (got < 0 || got > static_cast<double>(plan.shape[0])) {
    return fmt::format(R"(its count "{}" is unwritten or {}, and "{}" has room for {})",
                       counter.plan.name, got, plan.name, plan.shape[0]);
  }
  const double right = right_count(plan.counter);
  if (got == right) return std::nullopt;
  return fmt::format(R"(its count "{}" is {}, and should be {})", counter.plan.name, got, right);
}

std::optional<std::string> Fixture::find_unwritten(std::size_t index) {
  const BufferPlan plan = used_part(index);
  const std::size_t unwritten = count_unwritten(index);
  if (unwritten == 0) return std::nullopt;
  const bool is_whole = unwritten == plan.count();
  if (!is_whole && plan.role == BufferRole::inout) return std::nullopt;
  // What a reference leaves out, candidates must leave out too, and the user hears of it.
  if (!is_whole && !has_expected_outputs_) {
    unwritten_by_reference_ += unwritten;
    return std::nullopt;
  }
  return fmt::format(
      R"(it leaves {} of {} elements of "{}" unwritten or NaN; an output that is added )"
      R"(to or only partly written needs the role "inout")",
      unwritten, plan.count(), plan.name);
}

std::optional<std::string> Fixture::find_inaccuracy(std::size_t index) {
  const FencedBuffer& buffer = buffers_[index];
  const ElementType precise_type = reference_.buffers[index].type;
  const double error =
      harness_.largest_error(used_part(index), buffer.inner, precise_type, buffer.precise);
  last_error_ = std::max(last_error_.value_or(0), error);
  if (error <= reference_.max_error) return std::nullopt;
  return fmt::format("the error of \"{}\" against {} is {:.3g}, over the limit of {:g}",
                     buffer.plan.name, name_of(precise_type), error, reference_.max_error);
}

std::optional<std::string> Fixture::find_fault_in(std::size_t index) {
  const FencedBuffer& buffer = buffers_[index];
  const BufferPlan& plan = buffer.plan;
  if (plan.role == BufferRole::scratch) return std::nullopt;
  runtime_.copy_from_image(buffer.inner);
  if (auto fault = find_wrong_count(plan)) return fault;
  if (buffer.precise.memory) return find_inaccuracy(index);
  const DeviceBuffer& right = plan.is_output() ? buffer.expected : buffer.original;
  if (right.memory) {
    const auto mismatch = harness_.compare(used_part(index), buffer.inner, right);
    return mismatch ? std::optional(describe(index, *mismatch)) : std::nullopt;
  }
  return plan.expected ? std::nullopt : find_unwritten(index);
}

std::optional<std::string> Fixture::find_fault() {
  last_error_.reset();
  std::optional<std::string> fault = find_broken_guard();
  for (std::size_t i = 0; i < buffers_.size() && !fault; ++i) fault = find_fault_in(i);
  return fault;
}

}  // namespace cltune

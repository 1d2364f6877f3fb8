#include "tuner/worker/fixture.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "tuner/measure/memory_budget.hpp"
#include "tuner/measure/statistics.hpp"
#include "tuner/support/clock.hpp"
#include "tuner/support/files.hpp"
#include "tuner/worker/test_data.hpp"

namespace cltune {
namespace {

/// A NaN in every floating type, so that a stray read spoils the result. Neighbouring buffers get
/// different ones, so that copying one guard zone to another shows.
std::uint16_t poison_of(std::size_t buffer) {
  return static_cast<std::uint16_t>(0xFFF1 + buffer % 14);
}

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

Fixture::Fixture(Runtime& runtime, Harness& harness, Plan reference)
    : runtime_(runtime),
      harness_(harness),
      reference_(std::move(reference)),
      buffers_(reference_.buffers.size()) {
  for (std::size_t i = 0; i < buffers_.size(); ++i) {
    if (reference_.buffers[i].role != BufferRole::input) continue;
    buffers_[i].initial = generate_data(reference_.buffers[i], (i + 1) << 32);
  }
}

void Fixture::upload_inputs() {
  for (std::size_t i = 0; i < buffers_.size(); ++i) {
    if (reference_.buffers[i].role == BufferRole::scratch) continue;
    buffers_[i].truth = runtime_.allocate(reference_.buffers[i].bytes());
    runtime_.write(buffers_[i].truth, std::exchange(buffers_[i].initial, {}).bytes);
  }
}

void Fixture::save_expected_outputs(const std::string& prefix) {
  for (std::size_t i = 0; i < buffers_.size(); ++i) {
    if (reference_.buffers[i].role != BufferRole::output) continue;
    std::string bytes(buffers_[i].truth.bytes, '\0');
    runtime_.read(buffers_[i].truth, 0, std::as_writable_bytes(std::span(bytes)));
    write_file(prefix + std::to_string(i), bytes);
  }
}

void Fixture::load_expected_outputs(const std::string& prefix) {
  upload_inputs();
  for (std::size_t i = 0; i < buffers_.size(); ++i) {
    if (reference_.buffers[i].role != BufferRole::output) continue;
    const std::string bytes = read_file(prefix + std::to_string(i));
    runtime_.write(buffers_[i].truth, std::as_bytes(std::span(bytes)));
  }
  has_expected_outputs_ = true;
}

void Fixture::compute_expected_outputs(const BuiltProgram& reference_program) {
  upload_inputs();
  if (reference_.launches.empty()) throw Error("it launches nothing");
  runtime_.enqueue(reference_program, reference_.launches, reset(reference_)).wait();
  for (std::size_t i = 0; i < buffers_.size(); ++i) {
    if (reference_.buffers[i].role != BufferRole::output) continue;
    runtime_.copy(buffers_[i].inner, buffers_[i].truth);
    const BufferPlan& output = reference_.buffers[i];
    std::vector<std::byte> start(std::min<std::size_t>(output.bytes(), 1 << 20));
    runtime_.read(buffers_[i].truth, 0, start);
    if (start.size() > 1 && start.size() == output.bytes() && is_poison(start, 0, i)) {
      throw Error("it writes nothing to \"{}\"", output.name);
    }
  }
  if (const auto fault = find_fault()) throw Error(*fault);
  has_expected_outputs_ = true;
}

std::vector<DeviceBuffer> Fixture::buffers_for(const Plan& plan) {
  std::vector<DeviceBuffer> inner;
  for (std::size_t i = 0; i < buffers_.size(); ++i) {
    FencedBuffer& buffer = buffers_[i];
    const std::size_t bytes = plan.buffers[i].bytes();
    if (!buffer.whole.memory || buffer.inner.bytes != bytes) {
      buffer.inner = {};
      buffer.whole = runtime_.allocate((bytes + 127) / 128 * 128 + 2 * kGuardBytes);
      buffer.inner = Runtime::slice(buffer.whole, kGuardBytes, bytes);
      runtime_.fill(buffer.whole, poison_of(i));
    }
    inner.push_back(buffer.inner);
  }
  return inner;
}

std::vector<DeviceBuffer> Fixture::reset(const Plan& plan) {
  std::vector<DeviceBuffer> inner = buffers_for(plan);
  for (std::size_t i = 0; i < buffers_.size(); ++i) {
    runtime_.fill(buffers_[i].whole, poison_of(i));
    if (plan.buffers[i].role == BufferRole::input) runtime_.copy(buffers_[i].truth, inner[i]);
  }
  return inner;
}

std::optional<std::string> Fixture::find_broken_guard() {
  std::vector<std::byte> guard(kGuardBytes);
  for (std::size_t i = 0; i < buffers_.size(); ++i) {
    for (const std::size_t offset : {std::size_t{0}, kGuardBytes + buffers_[i].inner.bytes}) {
      runtime_.read(buffers_[i].whole, offset, guard);
      if (is_poison(guard, offset, i)) continue;
      return fmt::format("it writes {} of \"{}\"",
                         offset == 0 ? "before the start" : "past the end",
                         reference_.buffers[i].name);
    }
  }
  return std::nullopt;
}

Array Fixture::read_element(const DeviceBuffer& buffer, ElementType type, std::size_t index) {
  Array element = Array::zeros(type, {1});
  runtime_.read(buffer, index * size_of(type), element.bytes);
  return element;
}

std::string Fixture::describe(std::size_t index, const Mismatch& mismatch) {
  const BufferPlan& plan = reference_.buffers[index];
  const std::string element = plan.name + describe_position(plan.shape, mismatch.first);
  if (plan.role == BufferRole::input) return fmt::format("it changes its input {}", element);
  const Array got = read_element(buffers_[index].inner, plan.type, mismatch.first);
  const Array expected = read_element(buffers_[index].truth, plan.type, mismatch.first);
  const bool is_unwritten = is_poison(got.bytes, mismatch.first * size_of(plan.type), index);
  return fmt::format("{} is {}, and the reference has {:.9g} ({} of {} elements differ)", element,
                     is_unwritten ? "never written" : fmt::format("{:.9g}", got.get(0)),
                     expected.get(0), mismatch.count, fmt::join(plan.shape, " by "));
}

std::optional<std::string> Fixture::find_fault() {
  if (auto broken = find_broken_guard()) return broken;
  for (std::size_t i = 0; i < buffers_.size(); ++i) {
    const BufferPlan& plan = reference_.buffers[i];
    if (plan.role == BufferRole::scratch) continue;
    if (const auto mismatch = harness_.compare(plan, buffers_[i].inner, buffers_[i].truth)) {
      return describe(i, *mismatch);
    }
  }
  return std::nullopt;
}

double Fixture::time_transfers_ms() {
  double total_ms = 0;
  for (std::size_t i = 0; i < buffers_.size(); ++i) {
    const BufferRole role = reference_.buffers[i].role;
    if (role == BufferRole::scratch) continue;
    std::vector<std::byte> host(buffers_[i].truth.bytes);
    runtime_.read(buffers_[i].truth, 0, host);
    std::vector<double> samples_ms(3);
    for (double& sample_ms : samples_ms) {
      sample_ms = milliseconds_of([&] {
        if (role == BufferRole::input) runtime_.write(buffers_[i].inner, host);
        if (role == BufferRole::output) runtime_.read(buffers_[i].inner, 0, host);
        runtime_.finish();
      });
    }
    total_ms += median(samples_ms);
  }
  return total_ms;
}

}  // namespace cltune

#include "tuner/worker/fixture.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "tuner/measure/memory_budget.hpp"
#include "tuner/measure/statistics.hpp"
#include "tuner/space/buffer_data.hpp"
#include "tuner/support/clock.hpp"
#include "tuner/support/files.hpp"
#include "tuner/worker/poison.hpp"

namespace cltune {
namespace {

/// A quantile of the finite magnitudes other than 0, which a few huge markers do not move.
double typical_magnitude(std::vector<double> values, double quantile) {
  std::erase_if(values, [](double value) { return value == 0 || !std::isfinite(value); });
  if (values.empty()) return 0;
  for (double& value : values) value = std::abs(value);
  const auto place =
      values.begin() + std::llround(quantile * static_cast<double>(values.size() - 1));
  std::ranges::nth_element(values, place);
  return *place;
}

}  // namespace

Fixture::Fixture(Runtime& runtime, Harness& harness, Plan reference)
    : runtime_(runtime), harness_(harness), reference_(std::move(reference)) {
  for (const BufferPlan& plan : reference_.candidate_buffers()) {
    buffers_.push_back(
        {.plan = plan, .initial = plan.is_input() ? initial_data(plan, buffers_.size()) : Array()});
  }
}

void Fixture::upload_inputs() {
  for (FencedBuffer& buffer : buffers_) {
    if (!buffer.plan.is_input()) continue;
    buffer.original = runtime_.allocate(buffer.plan.bytes());
    runtime_.write(buffer.original, std::exchange(buffer.initial, {}).bytes);
  }
}

void Fixture::save_expected_outputs(const std::string& prefix) {
  for (std::size_t i = 0; i < buffers_.size(); ++i) {
    if (!buffers_[i].expected.memory) continue;
    std::string bytes(buffers_[i].expected.bytes, '\0');
    runtime_.read(buffers_[i].expected, 0, std::as_writable_bytes(std::span(bytes)));
    write_file(prefix + std::to_string(i), bytes);
  }
}

void Fixture::load_expected_outputs(const std::string& prefix) {
  upload_inputs();
  for (std::size_t i = 0; i < buffers_.size(); ++i) {
    const BufferPlan& plan = buffers_[i].plan;
    if (!plan.is_output() || (!plan.expected && reference_.launches.empty())) continue;
    const std::string bytes = read_file(prefix + std::to_string(i));
    buffers_[i].expected = runtime_.allocate(plan.bytes());
    runtime_.write(buffers_[i].expected, std::as_bytes(std::span(bytes)));
  }
  resolve_tolerances();
}

void Fixture::run_reference(const BuiltProgram& reference_program) {
  runtime_.enqueue(reference_program, reference_.launches, reset(reference_)).wait();
  // With nothing expected yet, this finds stray writes, changed inputs and untouched outputs.
  if (const auto fault = find_fault()) throw Error(*fault);
  for (FencedBuffer& buffer : buffers_) {
    if (!buffer.plan.is_output() || buffer.plan.expected) continue;
    buffer.expected = runtime_.allocate(buffer.plan.bytes());
    runtime_.copy(buffer.inner, buffer.expected);
  }
}

void Fixture::run_precise_reference(const BuiltProgram& reference_program) {
  Fixture precise(runtime_, harness_,
                  {reference_.program, reference_.buffers, reference_.launches});
  precise.compute_expected_outputs(reference_program);
  unwritten_by_reference_ = precise.unwritten_by_reference_;
  for (std::size_t i = 0; i < buffers_.size(); ++i)
    buffers_[i].precise = precise.buffers_[i].expected;
}

void Fixture::compute_expected_outputs(const BuiltProgram& reference_program) {
  if (reference_.max_error > 0) run_precise_reference(reference_program);
  upload_inputs();
  if (reference_.max_error == 0 && !reference_.launches.empty()) run_reference(reference_program);
  for (FencedBuffer& buffer : buffers_) {
    if (!buffer.plan.expected || buffer.precise.memory) continue;
    buffer.expected = runtime_.allocate(buffer.plan.bytes());
    runtime_.write(buffer.expected, buffer.plan.expected.make().bytes);
  }
  resolve_tolerances();
}

void Fixture::resolve_tolerances() {
  const auto input =
      std::ranges::find_if(buffers_, [](const FencedBuffer& each) { return each.plan.is_input(); });
  for (FencedBuffer& buffer : buffers_) {
    if (buffer.plan.input_tolerance > 0 && input != buffers_.end()) {
      buffer.plan.absolute_tolerance +=
          buffer.plan.input_tolerance *
          typical_magnitude(sample_of(input->original, input->plan.type), 0.5);
    }
    if (!buffer.expected.memory || buffer.plan.scaled_tolerance == 0) continue;
    buffer.plan.absolute_tolerance +=
        buffer.plan.scaled_tolerance *
        typical_magnitude(sample_of(buffer.expected, buffer.plan.type), buffer.plan.scale_quantile);
  }
  has_expected_outputs_ = true;
}

std::vector<double> Fixture::sample_of(const DeviceBuffer& buffer, ElementType type) {
  constexpr std::size_t kPieces = 16;
  constexpr std::size_t kPieceLength = 4096;
  const std::size_t count = buffer.bytes / size_of(type);
  const std::size_t stride = std::max(kPieceLength, count / kPieces);
  std::vector<double> sample;
  for (std::size_t first = 0; first < count; first += stride) {
    const Array piece = read_elements(buffer, type, first, std::min(kPieceLength, count - first));
    for (std::size_t i = 0; i < piece.count(); ++i) sample.push_back(piece.get(i));
  }
  return sample;
}

std::vector<DeviceBuffer> Fixture::buffers_for(const Plan& plan) {
  std::vector<DeviceBuffer> inner;
  for (std::size_t i = 0; i < buffers_.size(); ++i) {
    FencedBuffer& buffer = buffers_[i];
    const std::size_t bytes = plan.buffers[i].bytes();
    const bool is_image = plan.buffers[i].image.channels > 0;
    const bool is_new_image = is_image && plan.buffers[i].shape != buffer.plan.shape;
    if (!buffer.whole.memory || buffer.inner.bytes != bytes || is_new_image) {
      buffer.plan.shape = plan.buffers[i].shape;
      buffer.inner = {};
      buffer.whole = runtime_.allocate((bytes + 127) / 128 * 128 + 2 * kGuardBytes);
      // Runtimes fail at copying between an image and a slice, and no kernel sees this memory.
      buffer.inner = is_image ? DeviceBuffer{buffer.whole.memory, bytes}
                              : Runtime::slice(buffer.whole, kGuardBytes, bytes);
      runtime_.attach_image(buffer.inner, plan.buffers[i]);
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
    if (plan.buffers[i].is_input()) runtime_.copy(buffers_[i].original, inner[i]);
    runtime_.copy_to_image(inner[i]);
  }
  return inner;
}

void Fixture::restore_updated() {
  for (const FencedBuffer& buffer : buffers_) {
    if (buffer.plan.role != BufferRole::inout) continue;
    runtime_.copy(buffer.original, buffer.inner);
    runtime_.copy_to_image(buffer.inner);
  }
}

Array Fixture::read_elements(const DeviceBuffer& buffer, ElementType type, std::size_t first,
                             std::size_t count) {
  Array elements = Array::zeros(type, {count});
  runtime_.read(buffer, first * size_of(type), elements.bytes);
  return elements;
}

double Fixture::time_transfers_ms() {
  double total_ms = 0;
  for (const FencedBuffer& buffer : buffers_) {
    if (buffer.plan.role == BufferRole::scratch) continue;
    std::vector<std::byte> host(buffer.inner.bytes);
    runtime_.read(buffer.inner, 0, host);
    std::vector<double> samples_ms(3);
    for (double& sample_ms : samples_ms) {
      sample_ms = milliseconds_of([&] {
        if (buffer.plan.is_input()) runtime_.write(buffer.inner, host);
        if (buffer.plan.is_output()) runtime_.read(buffer.inner, 0, host);
        runtime_.finish();
      });
    }
    total_ms += median(samples_ms);
  }
  return total_ms;
}

}  // namespace cltune

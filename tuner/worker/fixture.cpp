#include "tuner/worker/fixture.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "tuner/measure/memory_budget.hpp"
#include "tuner/measure/statistics.hpp"
#include "tuner/space/buffer_data.hpp"
#include "tuner/support/clock.hpp"
#include "tuner/support/files.hpp"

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

Array Fixture::read_elements(const DeviceBuffer& buffer, ElementType type, std::size_t first,
                             std::size_t count) {
  Array elements = Array::zeros(type, {count});
  runtime_.read(buffer, first * size_of(type), elements.bytes);
  return elements;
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

#include "tuner/space/buffer_data.hpp"

#include <fmt/format.h>

#include <bit>
#include <cmath>
#include <cstring>
#include <numbers>

#include "tuner/support/error.hpp"
#include "tuner/support/hash.hpp"

namespace cltune {
namespace {

/// Steele, Lea and Flood's SplitMix64.
std::uint64_t next_random(std::uint64_t& state) {
  std::uint64_t bits = state += 0x9E3779B97F4A7C15;
  bits = (bits ^ bits >> 30) * 0xBF58476D1CE4E5B9;
  bits = (bits ^ bits >> 27) * 0x94D049BB133111EB;
  return bits ^ bits >> 31;
}

double fraction_of(std::uint64_t bits) {
  return static_cast<double>(bits >> 11) * 0x1p-53;
}

double draw(const BufferPlan& buffer, std::uint64_t& state) {
  const std::uint64_t bits = next_random(state);
  if (buffer.data_kind == DataKind::choice) return buffer.data[bits % buffer.data.size()];
  const double fraction = fraction_of(bits);
  if (buffer.data_kind == DataKind::normal) {
    // Box and Muller's transform.
    const double angle = 2 * std::numbers::pi * fraction_of(next_random(state));
    return buffer.data[0] +
           buffer.data[1] * std::sqrt(-2 * std::log1p(-fraction)) * std::cos(angle);
  }
  const double span = buffer.data[1] - buffer.data[0];
  return buffer.data[0] +
         (is_floating(buffer.type) ? fraction * span : std::floor(fraction * (span + 1)));
}

/// The bits that the buffer's 64-bit type has for the value.
std::uint64_t long_bits(const BufferPlan& buffer, double value) {
  std::uint64_t bits = 0;
  store_element(buffer.type, value, reinterpret_cast<std::byte*>(&bits));
  return bits;
}

/// Over a range so wide that a double would leave the low bits 0.
void draw_long_integers(const BufferPlan& buffer, std::uint64_t state, std::size_t count,
                        Array& array) {
  const std::uint64_t low = long_bits(buffer, buffer.data[0]);
  const std::uint64_t span = long_bits(buffer, buffer.data[1]) - low;
  const std::uint64_t mask = ~std::uint64_t{0} >> std::countl_zero(span | 1);
  for (std::size_t i = 0; i < count;) {
    const std::uint64_t offset = next_random(state) & mask;
    const std::uint64_t value = low + offset;
    if (offset <= span) std::memcpy(&array.bytes[i++ * sizeof value], &value, sizeof value);
  }
}

Array random_data(const BufferPlan& buffer, std::uint64_t seed) {
  // Drawing hundreds of millions of values would keep every worker busy for seconds. A longer
  // buffer repeats a prime number of them, which lines up with no row or tile.
  constexpr std::size_t kPeriod = 4'194'301;
  Array array = Array::zeros(buffer.type, buffer.shape);
  const std::size_t drawn = std::min(array.count(), kPeriod);
  if (buffer.data_kind == DataKind::uniform && !is_floating(buffer.type) &&
      size_of(buffer.type) == 8 && buffer.data[1] - buffer.data[0] > 0x1p53) {
    draw_long_integers(buffer, seed, drawn, array);
  } else {
    for (std::size_t i = 0; i < drawn; ++i) array.set(i, draw(buffer, seed));
  }
  const std::size_t period = drawn * size_of(buffer.type);
  for (std::size_t at = period; at < array.bytes.size(); at += period) {
    std::memcpy(&array.bytes[at], array.bytes.data(), std::min(period, array.bytes.size() - at));
  }
  return array;
}

std::string contents_key(const std::string& source, const BufferPlan& buffer) {
  return fingerprint(
      fmt::format("{} {} {}", source, name_of(buffer.type), fmt::join(buffer.shape, " ")));
}

/// Whether the element now holds the value, but for the rounding of a floating type.
bool store_whole(Array& array, std::size_t index, double value) {
  array.set(index, value);
  return is_floating(array.type) ? !std::isfinite(value) || std::isfinite(array.get(index))
                                 : array.get(index) == value;
}

/// A long double holds every 64-bit integer.
long double exact_element(const Array& array, std::size_t index) {
  if (is_floating(array.type) || size_of(array.type) < 8) return array.get(index);
  std::uint64_t bits = 0;
  std::memcpy(&bits, &array.bytes[index * sizeof bits], sizeof bits);
  if (array.type == ElementType::u64) return static_cast<long double>(bits);
  return static_cast<long double>(static_cast<std::int64_t>(bits));
}

/// As Array::set(), but for 64-bit integers, which it does not round.
void store_exactly(Array& array, std::size_t index, long double value) {
  const bool is_long = (array.type == ElementType::u64 && value >= 0 && value < 0x1p64L) ||
                       (array.type == ElementType::i64 && value >= 0 && value < 0x1p63L);
  const bool is_negative_long = array.type == ElementType::i64 && value < 0 && value >= -0x1p63L;
  if (!is_long && !is_negative_long) {
    array.set(index, static_cast<double>(value));
    return;
  }
  const std::uint64_t bits =
      is_long ? static_cast<std::uint64_t>(value) : 0 - static_cast<std::uint64_t>(-value);
  std::memcpy(&array.bytes[index * sizeof bits], &bits, sizeof bits);
}

void store_result(const Expression& formula, const Slots& slots, Array& array, std::size_t index) {
  const Value value = formula.evaluate(slots);
  if (!value.is_number() || !store_whole(array, index, value.as_real())) {
    formula.fail(fmt::format("gives {} for element {}, which does not fit {}", value.describe(),
                             index, name_of(array.type)));
  }
  // A double would round a long integer.
  if (value.kind() == Value::Kind::integer && !is_floating(array.type)) {
    const std::int64_t whole = value.as_integer();
    std::memcpy(&array.bytes[index * size_of(array.type)], &whole, size_of(array.type));
  }
}

Array evaluate_everywhere(const Expression& written, Slots slots, std::size_t index_slot,
                          ElementType type, const std::vector<std::size_t>& shape) {
  std::vector<bool> known(index_slot, true);
  known.resize(index_slot + shape.size() + 2, false);
  slots.resize(index_slot);
  slots.resize(known.size(), Value(0));
  const Expression formula = written.specialised(slots, known);
  Array array = Array::zeros(type, shape);
  const std::size_t size = size_of(type);
  const bool is_constant = formula.slots_read().empty();
  const bool reads_sides = !is_constant && formula.slots_read().back() > index_slot;
  for (std::size_t i = 0, count = array.count(); i < count; ++i) {
    if (is_constant && i > 0) {
      std::memcpy(&array.bytes[i * size], array.bytes.data(), size);
      continue;
    }
    slots[index_slot] = static_cast<std::int64_t>(i);
    for (std::size_t side = shape.size(), rest = i; reads_sides && side-- > 0;
         rest /= shape[side]) {
      slots[index_slot + 1 + side] = static_cast<std::int64_t>(rest % shape[side]);
    }
    store_result(formula, slots, array, i);
  }
  return array;
}

void check_count(std::size_t count, const std::vector<std::size_t>& shape, const std::string& label,
                 const BufferPlan& buffer) {
  if (count == buffer.count()) return;
  throw InputError("{} is {}, and \"{}\" must be {}", label, fmt::join(shape, " by "), buffer.name,
                   fmt::join(buffer.shape, " by "));
}

}  // namespace

Array initial_data(const BufferPlan& buffer, std::size_t place) {
  return buffer.initial ? buffer.initial.make() : random_data(buffer, (place + 1) << 32);
}

Contents formula_contents(const Expression& formula, const Slots& slots, std::size_t index_slot,
                          const BufferPlan& buffer) {
  std::string source = formula.text();
  for (const std::size_t slot : formula.slots_read()) {
    if (slot < index_slot) source += "\n" + slots[slot].to_string();
  }
  return {contents_key(source, buffer), [=, type = buffer.type, shape = buffer.shape] {
            return evaluate_everywhere(formula, slots, index_slot, type, shape);
          }};
}

Contents file_contents(const DataFile& file, bool is_raw, const BufferPlan& buffer) {
  if (is_raw && file.count() != buffer.bytes()) {
    throw InputError("{} has {} bytes, and \"{}\" has {}", file.label, file.count(), buffer.name,
                     buffer.bytes());
  }
  if (!is_raw) check_count(file.count(), file.shape, file.label, buffer);
  return {contents_key(file.key, buffer), [=] {
            return is_raw ? Array{buffer.type, buffer.shape, file.read().bytes}
                          : fit_to_buffer(file.read(), file.label, buffer, true);
          }};
}

Array fit_to_buffer(Array array, const std::string& label, const BufferPlan& buffer,
                    bool rounds_integers) {
  check_count(array.count(), array.shape, label, buffer);
  array.shape = buffer.shape;
  if (array.type == buffer.type) return array;
  Array fitted = Array::zeros(buffer.type, buffer.shape);
  for (std::size_t i = 0, count = buffer.count(); i < count; ++i) {
    const long double value = exact_element(array, i);
    store_exactly(fitted, i, value);
    const bool may_round = is_floating(buffer.type) && (is_floating(array.type) || rounds_integers);
    if (may_round ? !std::isfinite(value) || std::isfinite(fitted.get(i))
                  : exact_element(fitted, i) == value) {
      continue;
    }
    throw InputError(
        "{} holds {}, which does not fit {}; convert it, or choose another --precision", label,
        is_floating(array.type) ? fmt::format("{}", array.get(i)) : fmt::format("{:.0f}", value),
        name_of(buffer.type));
  }
  return fitted;
}

}  // namespace cltune

#include "tuner/space/plan.hpp"

#include <bit>
#include <cstring>
#include <limits>

#include "tuner/support/hash.hpp"
#include "tuner/support/json.hpp"

namespace cltune {
namespace {

std::size_t saturating_product(std::size_t left, std::size_t right) {
  std::size_t product = 0;
  const bool overflowed = __builtin_mul_overflow(left, right, &product);
  return overflowed ? std::numeric_limits<std::size_t>::max() : product;
}

}  // namespace

CLTUNE_JSON_FIELDS(Program, program, macros, source, options)
CLTUNE_JSON_FIELDS(BufferPlan, buffer_plan, name, role, type, shape, data_kind, data,
                   absolute_tolerance, relative_tolerance)
CLTUNE_JSON_FIELDS(Argument, argument, buffer, scalar)
CLTUNE_JSON_FIELDS(Launch, launch, kernel, global, local, arguments)
CLTUNE_JSON_FIELDS(Plan, plan, program, buffers, launches)

std::size_t BufferPlan::count() const {
  std::size_t total = 1;
  for (const std::size_t side : shape) total = saturating_product(total, side);
  return total;
}

std::size_t BufferPlan::bytes() const {
  return saturating_product(count(), size_of(type));
}

Argument Argument::of_integer(ElementType type, std::int64_t value) {
  static_assert(std::endian::native == std::endian::little);
  Argument argument{.scalar = std::vector<std::uint8_t>(size_of(type))};
  std::memcpy(argument.scalar.data(), &value, argument.scalar.size());
  return argument;
}

Argument Argument::of_real(ElementType type, double value) {
  Argument argument{.scalar = std::vector<std::uint8_t>(size_of(type))};
  store_element(type, value, reinterpret_cast<std::byte*>(argument.scalar.data()));
  return argument;
}

std::string fingerprint_of(const std::vector<Plan>& plans) {
  std::string bytes;
  Json::to_cbor(Json(plans), bytes);
  return fingerprint(bytes);
}

}  // namespace cltune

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
CLTUNE_JSON_FIELDS(Contents, contents, key)
CLTUNE_JSON_FIELDS(ImageFormat, image_format, channels, normalised)
CLTUNE_JSON_FIELDS(Sampler, sampler, addressing, linear, normalised)

// Stored keys are hashes of this JSON, so a field that a plan does not use is left out.

void to_json(Json& json, const BufferPlan& buffer) {
  json = {{"name", buffer.name},
          {"role", buffer.role},
          {"type", buffer.type},
          {"shape", buffer.shape},
          {"data_kind", buffer.data_kind},
          {"data", buffer.data},
          {"absolute_tolerance", buffer.absolute_tolerance},
          {"relative_tolerance", buffer.relative_tolerance}};
  if (buffer.scaled_tolerance != 0) {
    json.update(
        {{"scaled_tolerance", buffer.scaled_tolerance}, {"scale_quantile", buffer.scale_quantile}});
  }
  if (buffer.input_tolerance != 0) json["input_tolerance"] = buffer.input_tolerance;
  if (buffer.initial) json["initial"] = buffer.initial;
  if (buffer.expected) json["expected"] = buffer.expected;
  if (buffer.image.channels > 0) json["image"] = buffer.image;
  if (buffer.counter >= 0) json["counter"] = buffer.counter;
}
CLTUNE_JSON_READ(BufferPlan, buffer, name, role, type, shape, data_kind, data, absolute_tolerance,
                 relative_tolerance, scaled_tolerance, scale_quantile, input_tolerance, initial,
                 expected, image, counter)

void to_json(Json& json, const Argument& argument) {
  json = {{"buffer", argument.buffer}, {"scalar", argument.scalar}};
  if (argument.kind == Argument::Kind::value || argument.kind == Argument::Kind::buffer) return;
  json.update({{"kind", argument.kind},
               {"local_bytes", argument.local_bytes},
               {"sampler", argument.sampler}});
}

void from_json(const Json& json, Argument& argument) {
  argument.buffer = json.at("buffer");
  json.at("scalar").get_to(argument.scalar);
  argument.kind =
      json.value("kind", argument.buffer >= 0 ? Argument::Kind::buffer : Argument::Kind::value);
  argument.local_bytes = json.value("local_bytes", std::size_t{0});
  argument.sampler = json.value("sampler", Sampler());
}

void to_json(Json& json, const Launch& launch) {
  json = {{"kernel", launch.kernel},
          {"global", launch.global},
          {"local", launch.local},
          {"arguments", launch.arguments}};
  if (launch.is_setup) json["is_setup"] = true;
}
CLTUNE_JSON_READ(Launch, launch, kernel, global, local, arguments, is_setup)

std::vector<Launch> launches_where(const std::vector<Launch>& launches, bool is_setup) {
  std::vector<Launch> chosen = launches;
  std::erase_if(chosen, [&](const Launch& launch) { return launch.is_setup != is_setup; });
  return chosen;
}

void to_json(Json& json, const Plan& plan) {
  json = {{"program", plan.program}, {"buffers", plan.buffers}, {"launches", plan.launches}};
  if (plan.max_error == 0) return;
  json.update({{"max_error", plan.max_error}, {"narrow_buffers", plan.narrow_buffers}});
}
CLTUNE_JSON_READ(Plan, plan, program, buffers, launches, max_error, narrow_buffers)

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

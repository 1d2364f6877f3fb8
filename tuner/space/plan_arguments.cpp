#include "tuner/space/plan_arguments.hpp"

#include <algorithm>

#include "tuner/support/error.hpp"
#include "tuner/support/text.hpp"

namespace cltune {
namespace {

std::vector<std::uint8_t> scalar_bytes(ElementType type, const Expression& expression,
                                       const Slots& slots) {
  if (is_floating(type)) return Argument::of_real(type, expression.evaluate_real(slots)).scalar;
  const std::int64_t value = expression.evaluate_integer(slots);
  std::vector<std::uint8_t> bytes = Argument::of_integer(type, value).scalar;
  if (load_element(type, reinterpret_cast<const std::byte*>(bytes.data())) !=
      static_cast<double>(value)) {
    expression.fail(fmt::format("gives {}, which does not fit {}", value, name_of(type)));
  }
  return bytes;
}

std::vector<std::uint8_t> value_bytes(const ValueSpec& spec, const Slots& slots) {
  const VectorType type = evaluate_type(spec.type, slots);
  if (spec.lanes.size() != 1 && spec.lanes.size() != type.lanes) {
    spec.type.fail(
        fmt::format("takes {}, and is given {}", count_of(type.lanes, "value"), spec.lanes.size()));
  }
  std::vector<std::uint8_t> bytes;
  for (std::size_t lane = 0; lane < type.lanes; ++lane) {
    const auto part = scalar_bytes(type.element, spec.lanes[lane % spec.lanes.size()], slots);
    bytes.insert(bytes.end(), part.begin(), part.end());
  }
  bytes.resize(type.stored_lanes() * size_of(type.element));
  return bytes;
}

/// In OpenCL C each scalar and vector is aligned to its own size.
std::vector<std::uint8_t> struct_bytes(const std::vector<ValueSpec>& members, const Slots& slots) {
  std::vector<std::uint8_t> bytes;
  const auto align = [&](std::size_t size) {
    bytes.resize((bytes.size() + size - 1) / size * size);
  };
  std::size_t widest = 1;
  for (const ValueSpec& member : members) {
    const std::vector<std::uint8_t> part = value_bytes(member, slots);
    widest = std::max(widest, part.size());
    align(part.size());
    bytes.insert(bytes.end(), part.begin(), part.end());
  }
  align(widest);
  return bytes;
}

}  // namespace

VectorType evaluate_type(const Expression& expression, const Slots& slots) {
  const std::string name = expression.evaluate_string(slots);
  const auto type = parse_vector_type(name);
  if (!type) {
    expression.fail(
        fmt::format("unknown type \"{}\"{}", name, suggest(name, element_type_names())));
  }
  return *type;
}

std::vector<std::size_t> evaluate_sizes(const std::vector<Expression>& expressions,
                                        const Slots& slots, std::int64_t least) {
  std::vector<std::size_t> sizes;
  for (const Expression& expression : expressions) {
    const std::int64_t size = expression.evaluate_integer(slots);
    if (size < least) expression.fail(fmt::format("gives {}; it must be at least {}", size, least));
    sizes.push_back(size);
  }
  return sizes;
}

Argument plan_argument(const ArgumentSpec& spec, const Slots& slots) {
  Argument argument{spec.kind, spec.buffer, struct_bytes(spec.members, slots), 0, spec.sampler};
  if (spec.kind == Argument::Kind::local) {
    // OpenCL refuses a size of 0, which a config that needs no local memory would ask for.
    argument.local_bytes =
        std::max<std::size_t>(1, evaluate_sizes({spec.local_bytes}, slots, 0)[0]);
  }
  return argument;
}

}  // namespace cltune

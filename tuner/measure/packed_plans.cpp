#include "tuner/measure/packed_plans.hpp"

#include <memory>
#include <span>

#include "tuner/support/json.hpp"

namespace cltune {
namespace {

void for_each_contents(std::vector<Plan>& plans, const auto& visit) {
  for (Plan& plan : plans) {
    for (auto* buffers : {&plan.buffers, &plan.narrow_buffers}) {
      for (BufferPlan& buffer : *buffers) {
        if (buffer.initial) visit(buffer, buffer.initial);
        if (buffer.expected) visit(buffer, buffer.expected);
      }
    }
  }
}

}  // namespace

Json pack_plans(std::vector<Plan> plans) {
  Json made = Json::object();
  for_each_contents(plans, [&](const BufferPlan&, const Contents& contents) {
    if (made.contains(contents.key)) return;
    const Array array = contents.make();
    const auto* first = reinterpret_cast<const std::uint8_t*>(array.bytes.data());
    made[contents.key] = Json::binary(std::vector(first, first + array.bytes.size()));
  });
  return {{"plans", plans}, {"contents", std::move(made)}};
}

std::vector<Plan> unpack_plans(const Json& packed) {
  std::vector<Plan> plans = packed.at("plans");
  for_each_contents(plans, [&](const BufferPlan& buffer, Contents& contents) {
    const auto bytes =
        std::as_bytes(std::span(packed.at("contents").at(contents.key).get_binary()));
    const auto array = std::make_shared<const Array>(
        Array{buffer.type, buffer.shape, {bytes.begin(), bytes.end()}});
    contents.make = [array] { return *array; };
  });
  return plans;
}

}  // namespace cltune

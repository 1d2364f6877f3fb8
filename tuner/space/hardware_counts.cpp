#include "tuner/space/hardware_counts.hpp"

#include "tuner/space/planner.hpp"
#include "tuner/space/problem_sections.hpp"
#include "tuner/support/error.hpp"

namespace cltune {
namespace {

/// A key of the "fpga" section, its default if it has one, and where it goes.
template <template <typename> typename Part>
struct CountKey {
  const char* name;
  std::optional<int> absent;
  Expression Part<Expression>::*spec;
  double Part<double>::*count;
};

// NOLINTBEGIN(bugprone-macro-parentheses)
#define CLTUNE_COUNT(Part, name, absent)                              \
  CountKey<Part> {                                                    \
#name, absent, &Part < Expression> ::name, &Part < double> ::name \
  }

const std::vector kPipelineKeys{CLTUNE_COUNT(HardwareOf, copies, 1),
                                CLTUNE_COUNT(HardwareOf, simd_lanes, 1),
                                CLTUNE_COUNT(HardwareOf, single_work_item, 0),
                                CLTUNE_COUNT(HardwareOf, multiply_adds, 0),
                                CLTUNE_COUNT(HardwareOf, multiplies, 0),
                                CLTUNE_COUNT(HardwareOf, adds, 0),
                                CLTUNE_COUNT(HardwareOf, conversions, 0),
                                CLTUNE_COUNT(HardwareOf, integer_multiplies, 0),
                                CLTUNE_COUNT(HardwareOf, integer_operations, 0),
                                CLTUNE_COUNT(HardwareOf, register_bytes, 0),
                                CLTUNE_COUNT(HardwareOf, cycles, std::nullopt),
                                CLTUNE_COUNT(HardwareOf, traffic_bytes, 0)};
const std::vector kMemoryKeys{CLTUNE_COUNT(MemoryOf, count, 1),
                              CLTUNE_COUNT(MemoryOf, bytes, std::nullopt),
                              CLTUNE_COUNT(MemoryOf, word_bytes, 4),
                              CLTUNE_COUNT(MemoryOf, reads, 1), CLTUNE_COUNT(MemoryOf, writes, 1)};
const std::vector kPortKeys{CLTUNE_COUNT(PortOf, count, 1),
                            CLTUNE_COUNT(PortOf, bytes, std::nullopt),
                            CLTUNE_COUNT(PortOf, store, 0), CLTUNE_COUNT(PortOf, aligned, 1)};

#undef CLTUNE_COUNT
// NOLINTEND(bugprone-macro-parentheses)

template <template <typename> typename Part>
Part<Expression> read_counts(const JsonNode& node, const ProblemScope& scope,
                             const std::vector<CountKey<Part>>& keys,
                             std::vector<std::string> allowed = {}) {
  for (const auto& key : keys) allowed.emplace_back(key.name);
  node.allow_only(allowed);
  Part<Expression> part;
  for (const auto& key : keys) {
    part.*key.spec = key.absent && node.find(key.name) == nullptr
                         ? Expression(*key.absent)
                         : scope.expression(node.at(key.name), ProblemScope::Parameters::allowed);
  }
  return part;
}

template <template <typename> typename Part>
Part<double> evaluate_counts(const Part<Expression>& spec, const Slots& slots,
                             const std::vector<CountKey<Part>>& keys) {
  Part<double> part{};
  for (const auto& key : keys) {
    part.*key.count = (spec.*key.spec).evaluate_real(slots);
    if (part.*key.count < 0) (spec.*key.spec).fail("a count cannot be negative");
  }
  return part;
}

}  // namespace

HardwareSpec read_hardware(const JsonNode& node, const ProblemScope& scope) {
  HardwareSpec spec = read_counts(node, scope, kPipelineKeys, {"memories", "ports"});
  if (const JsonNode* memories = node.find("memories")) {
    for (const JsonNode* memory : one_or_many(*memories)) {
      spec.memories.push_back(read_counts(*memory, scope, kMemoryKeys));
    }
  }
  if (const JsonNode* ports = node.find("ports")) {
    for (const JsonNode* port : one_or_many(*ports)) {
      spec.ports.push_back(read_counts(*port, scope, kPortKeys));
    }
  }
  return spec;
}

Hardware hardware_of(const Space& space, ConfigView config) {
  const std::optional<HardwareSpec>& spec = space.problem().hardware;
  if (!spec) {
    throw InputError(
        "{} cannot be modelled for an FPGA: its problem file has no \"fpga\" key with its "
        "operation "
        "and storage counts (see docs/fpga-model.md)",
        space.problem().name);
  }
  const Slots slots = space.slots_of(config);
  const Work work = work_of(space);
  Hardware hardware{evaluate_counts(*spec, slots, kPipelineKeys), work.arithmetic};
  if (hardware.copies < 1) spec->copies.fail("there is at least one copy");
  if (hardware.cycles <= 0) spec->cycles.fail("the work takes at least one cycle");
  // Whatever the file says, no design does more than its operators can, or moves less than it must.
  const double flops_a_cycle =
      hardware.copies * (2 * hardware.multiply_adds + hardware.multiplies + hardware.adds);
  if (work.flops && flops_a_cycle > 0) {
    hardware.cycles = std::max(hardware.cycles, *work.flops / flops_a_cycle);
  }
  hardware.traffic_bytes = std::max(hardware.traffic_bytes, work.bytes);
  for (const auto& memory : spec->memories) {
    hardware.memories.push_back(evaluate_counts(memory, slots, kMemoryKeys));
  }
  for (const auto& port : spec->ports) {
    hardware.ports.push_back(evaluate_counts(port, slots, kPortKeys));
  }
  return hardware;
}

}  // namespace cltune

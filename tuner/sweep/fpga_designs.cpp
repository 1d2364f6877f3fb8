#include "tuner/sweep/fpga_designs.hpp"

#include <algorithm>
#include <bit>
#include <limits>

#include "tuner/estimate/fpga_model.hpp"
#include "tuner/estimate/needs.hpp"
#include "tuner/space/hardware_counts.hpp"

namespace cltune {
namespace {

/// Emulators accept attributes that the compilers for hardware refuse.
std::string broken_rule(const Hardware& hardware, const Needs& needs, const Board& board) {
  const auto lanes = static_cast<std::uint64_t>(hardware.simd_lanes);
  if (hardware.single_work_item != 0 && needs.work_group > 1) {
    return "the rule that a single-work-item kernel has no work-group";
  }
  if (hardware.simd_lanes == 1) return {};
  if (board.vendor != "intel") return "the rule that only Intel's compiler has SIMD lanes";
  if (!std::has_single_bit(lanes) || lanes > 16) return "the rule that SIMD is 2, 4, 8 or 16";
  if (needs.group_sides[0] % lanes != 0) return "the rule that SIMD divides the work-group's width";
  return {};
}

/// The correction's times are at the model's clock; this moves them to the predicted one.
void retime(Design& design, const Board& board) {
  FpgaPrediction& figures = design.figures;
  const double fmax_mhz = figures.value.fmax_mhz.value();
  const ModelledTime at_clock = model_time(design.hardware, board, fmax_mhz);
  const double scale = at_clock.time_ms / design.record.modelled.time_ms.value();
  const double least_ms = least_time_ms(design.hardware, board, fmax_mhz);
  design.memory_bound = at_clock.memory_bound;
  figures.value.time_ms = std::max(least_ms, *figures.value.time_ms * scale);
  figures.high.time_ms = std::max(*figures.value.time_ms, *figures.high.time_ms * scale);
  figures.low.time_ms =
      std::min(*figures.value.time_ms,
               std::max(*figures.low.time_ms * scale,
                        least_time_ms(design.hardware, board, figures.high.fmax_mhz.value())));
}

}  // namespace

std::string Design::limited_by() const {
  return memory_bound ? "memory" : std::string(fullest);
}

std::string resource_words(std::string_view name) {
  return name == "dsps" ? "DSPs" : name == "ram_blocks" ? "RAM blocks" : std::string(name);
}

std::vector<Design> model_designs(const Space& space, const ConfigList& configs,
                                  const Board& board) {
  NeedsEstimator needs(space);
  std::vector<Design> designs;
  designs.reserve(configs.size());
  for (std::size_t i = 0; i < configs.size(); ++i) {
    Design& design = designs.emplace_back(Design{configs.at(i), hardware_of(space, configs[i])});
    design.record = {
        knobs_of(space.problem(), space.the_case(), values_of(space.axes(), configs[i])),
        model_design(design.hardware, board)};
    design.broken_rule = broken_rule(design.hardware, needs.of(configs[i]), board);
  }
  return designs;
}

void predict(Design& design, const Board& board, const FpgaCorrection& correction) {
  FpgaPrediction& figures = design.figures = correction.predict(design.record);
  const FpgaFigures& actual = design.record.actual;
  for (const auto& [name, member] : kFpgaFigures) {
    if (member == &FpgaFigures::time_ms) retime(design, board);
    if (actual.*member)
      figures.value.*member = figures.low.*member = figures.high.*member = actual.*member;
  }
  const FpgaFigures usable = board.usable();
  design.area = std::numeric_limits<double>::lowest();
  for (const auto& [name, member] : kFpgaResources) {
    const double shell = (board.shell.*member).value_or(0);
    const double share =
        ((figures.value.*member).value() - shell) / ((usable.*member).value() - shell);
    if (share > design.area) std::tie(design.fullest, design.area) = std::pair(name, share);
  }
  design.pruned_by = design.broken_rule;
  // What has been placed and routed fits, whatever its share.
  if (design.pruned_by.empty() && design.area > 1 && !actual.logic) {
    design.pruned_by = resource_words(design.fullest);
  }
}

void prune_by_overflows(Design& design, const std::vector<Overflow>& overflows,
                        const Board& board) {
  // A design that is only just smaller would cost hours to fail in the same way.
  constexpr double kAsLarge = 0.97;
  if (!design.pruned_by.empty() || design.record.actual.logic) return;
  for (const auto& [resource, modelled] : overflows) {
    const double own = (design.record.modelled.*resource.member).value() -
                       (board.shell.*resource.member).value_or(0);
    if (modelled > 0 && own >= kAsLarge * modelled) design.pruned_by = "a smaller design's failure";
  }
}

bool is_better(const Design& left, const Design& right) {
  // A few percent are far inside the model's error, and a smaller design routes sooner and more
  // surely.
  const auto merit = [](const Design& design) {
    return design.time_ms() * (design.record.actual.logic ? 1 : 1 + 0.03 * design.area);
  };
  return merit(left) != merit(right) ? merit(left) < merit(right) : left.config < right.config;
}

std::vector<const Design*> pareto_front(std::vector<const Design*> designs) {
  std::ranges::stable_sort(designs, [](const Design* left, const Design* right) {
    return std::pair(left->time_ms(), left->area) < std::pair(right->time_ms(), right->area);
  });
  std::vector<const Design*> front;
  for (const Design* design : designs) {
    if (front.empty() || design->area < front.back()->area) front.push_back(design);
  }
  return front;
}

}  // namespace cltune

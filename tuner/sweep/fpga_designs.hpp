#pragma once

#include <string>
#include <vector>

#include "tuner/estimate/board.hpp"
#include "tuner/estimate/fpga_correction.hpp"
#include "tuner/space/space.hpp"
#include "tuner/sweep/fpga_records.hpp"

namespace cltune {

/// One config on one board, with the best that is known of it.
struct Design {
  Config config;
  Hardware hardware;
  DesignRecord record;
  /// The vendor's rule that it breaks, if any.
  std::string broken_rule;

  /// Real figures where there are any, else the corrected model's.
  FpgaPrediction figures;
  bool memory_bound = false;
  /// The resource of which it takes the most, as in kFpgaResources, and how much of it, as a
  /// fraction of what the shell leaves usable.
  std::string_view fullest;
  double area = 0;
  /// Why it cannot be built; empty if it can.
  std::string pruned_by;

  [[nodiscard]] double time_ms() const { return figures.value.time_ms.value_or(0); }
  /// "memory", or the fullest resource.
  [[nodiscard]] std::string limited_by() const;
};

[[nodiscard]] std::vector<Design> model_designs(const Space& space, const ConfigList& configs,
                                                const Board& board);

/// Brings everything after `broken_rule` up to date.
void predict(Design& design, const Board& board, const FpgaCorrection& correction);

/// Prunes the design if it is about as large as one that overflowed.
void prune_by_overflows(Design& design, const std::vector<Overflow>& overflows, const Board& board);

/// The faster first, and the smaller of two that are nearly as fast.
[[nodiscard]] bool is_better(const Design& left, const Design& right);

/// The designs that no other beats in both speed and area, the fastest first.
[[nodiscard]] std::vector<const Design*> pareto_front(std::vector<const Design*> designs);

/// "DSPs" for "dsps".
[[nodiscard]] std::string resource_words(std::string_view name);

}  // namespace cltune

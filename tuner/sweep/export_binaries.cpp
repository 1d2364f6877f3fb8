#include "tuner/sweep/export_binaries.hpp"

#include <map>

#include "tuner/runtime/prebuilt.hpp"
#include "tuner/space/planner.hpp"
#include "tuner/support/shell.hpp"
#include "tuner/support/text.hpp"

namespace cltune {
namespace {

/// The device that a winner's binary is for, which need not be on this machine.
Device recipient_of(const Target& target, const ExportOptions& options) {
  // Under an imposed profile that is some board, for which the desktop's binaries are of no use.
  Device device{.target = target.imposed_profile.empty() ? target : Target{.name = "embedded"}};
  device.target.has_compiler = false;
  device.binaries = options.binaries;
  device.offline_compiler = options.offline_compiler;
  return device;
}

}  // namespace

BinarySource binaries_for_export(const Problem& problem, const std::vector<Result>& winners,
                                 const ExportOptions& options) {
  if (options.binaries.empty() && options.offline_compiler.empty()) return nullptr;
  std::map<std::int64_t, std::string> binaries;
  std::size_t missing = 0;
  for (const Result& winner : winners) {
    const Study& study = winner.study;
    if (study.target.type == "fpga") continue;
    const Space space(problem, study.the_case, study.target);
    const Config config = config_of(space.axes(), winner.winner.value().config).value();
    try {
      binaries[study.id] = obtain_binary(recipient_of(study.target, options),
                                         plan_of(space, config).program, nullptr);
    } catch (const MissingBinary&) {
      if (!options.offline_compiler.empty()) throw;
      ++missing;
    }
  }
  if (missing > 0) {
    throw Error(
        "{} lacks the binary of {}, so nothing was exported\nthe sources are there now: run "
        "\"cltune compile {}\" on a machine that can build them, and repeat this command",
        options.binaries, count_of(missing, "winner"), shell_word(options.binaries));
  }
  return [binaries](const Result& winner) { return binaries.at(winner.study.id); };
}

}  // namespace cltune

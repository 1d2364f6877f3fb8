#include "tuner/cli/fpga_flags.hpp"

#include <algorithm>

#include "tuner/cli/console.hpp"
#include "tuner/cli/device_flags.hpp"
#include "tuner/fpga/slurm.hpp"
#include "tuner/measure/discovery.hpp"
#include "tuner/support/error.hpp"
#include "tuner/support/text.hpp"
#include "tuner/sweep/device_selection.hpp"

namespace cltune::cli {
namespace {

/// Empty for compiles on this machine.
std::optional<std::vector<std::string>> sbatch_options_of(const FpgaFlags& flags) {
  const std::string launcher = to_lower(flags.launcher);
  if (launcher == "slurm") return checked_sbatch_options(flags.sbatch_options);
  if (!launcher.empty() && launcher != "local") {
    throw InputError("unknown launcher \"{}\"{}", flags.launcher,
                     suggest(launcher, {"local", "slurm"}));
  }
  if (flags.options.detaches || !flags.sbatch_options.empty()) {
    throw InputError("{} needs --launcher slurm",
                     flags.options.detaches ? "--detach" : "--sbatch-option");
  }
  return std::nullopt;
}

}  // namespace

void FpgaFlags::add_board_to(CLI::App& parser) {
  parser.add_option("--board", options.board, "A board's name or file (default: Arria 10)")
      ->group("FPGA");
}

void FpgaFlags::add_all_to(CLI::App& parser) {
  add_board_to(parser);
  const auto add = [&](const std::string& flag, auto& value, const std::string& help) {
    return parser.add_option(flag, value, help)->group("FPGA");
  };
  add("--fpga-level", level, "model, estimate, compile or board: go exactly this far, or fail");
  add("--max-compiles", options.max_compiles, "Full compiles per case (default: 3)")
      ->check(CLI::Range(0, 100000));
  parser.add_flag("-y,--yes", yes, "Start full compiles without asking")->group("FPGA");
  add("--board-package", options.package, "The compiler's name for the board");
  add("--compile-cache", cache, "The folder of bitstreams (default: in your data folder)");
  add("--compile-memory", options.compile_gibibytes,
      "GiB for all compiles together; under Slurm, for each")
      ->check(CLI::PositiveNumber);
  add("--compile-seed", options.seed, "The placer's seed")->check(CLI::NonNegativeNumber);
  add("--compile-flag", options.flags, "For the compiler, as in --compile-flag=-fp-relaxed")
      ->allow_extra_args(false);
  add("--launcher", launcher, "Where compiles run: local (default), or slurm, as batch jobs");
  add("--sbatch-option", sbatch_options, "For each job, as in --sbatch-option=--partition=fpga")
      ->allow_extra_args(false);
  parser.add_flag("--detach", options.detaches, "End once the full compiles are in Slurm's queue")
      ->group("FPGA");
}

Targets find_targets(const CommonFlags& common, const FpgaFlags& flags) {
  FpgaOptions options = flags.options;
  options.cache = flags.cache;
  if (!flags.level.empty()) options.level = parse_fpga_level(flags.level);
  options.sbatch_options = sbatch_options_of(flags);
  const bool has_fpga_flag = !options.board.empty() || !flags.level.empty() ||
                             !options.package.empty() || options.sbatch_options;
  std::vector<std::string> words =
      split(common.devices.empty() && has_fpga_flag ? "fpga" : common.device_words(), ',');
  const bool any_fpga =
      std::erase_if(words, [](const std::string& word) { return to_lower(word) == "fpga"; }) > 0;

  if (!common.profile.empty()) {
    if (any_fpga || has_fpga_flag) throw InputError("--profile does not go with an FPGA");
    return {.devices = chosen_devices(common)};
  }
  std::vector<Device> all = find_devices();
  const auto is_fpga = [](const Device& device) { return device.target.type == "fpga"; };
  Targets targets;
  if (!words.empty()) {
    targets.devices =
        select_in_all_ranks(all, any_fpga ? join(words, ",") : common.device_words(), common);
  }
  std::vector<Device> cards;
  std::ranges::copy_if(any_fpga ? all : targets.devices, std::back_inserter(cards), is_fpga);
  std::erase_if(targets.devices, is_fpga);
  targets.devices = as_flagged(targets.devices, common);
  if (!any_fpga && cards.empty()) {
    if (options.sbatch_options) {
      throw InputError(
          "--launcher slurm is for FPGA compiles, and needs \"fpga\" in --device\nto spread other "
          "devices' trials, start the sweep with srun --mpi=pmix");
    }
    if (has_fpga_flag) throw InputError("the flags for FPGAs need \"fpga\" in --device");
    return targets;
  }
  if (common.ranks != nullptr) {
    print_note("only rank 0 works on the FPGA; --launcher slurm spreads its compiles");
  }
  Discovery emulator = discover_fpga_emulator();
  for (const std::string& note : emulator.notes) print_note(note);
  all.insert(all.end(), emulator.devices.begin(), emulator.devices.end());
  targets.fpga = choose_fpga_setup(options, cards, all);
  return targets;
}

}  // namespace cltune::cli

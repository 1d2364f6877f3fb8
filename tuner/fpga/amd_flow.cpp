#include <algorithm>
#include <array>
#include <set>

#include "tuner/fpga/compile_flow.hpp"
#include "tuner/support/error.hpp"

namespace cltune {
namespace fs = std::filesystem;
namespace {

constexpr const char* kVitisRoutedReport = "_x/reports/link/imp/impl_1_kernel_util_routed.rpt";
constexpr const char* kVitisClockReport = "design.xclbin.info";
/// Vivado's placer takes no seed. Another directive is the way to another placement.
constexpr std::array<const char*, 8> kPlacerDirectives{"Default",
                                                       "Explore",
                                                       "ExtraNetDelay_high",
                                                       "ExtraNetDelay_low",
                                                       "AltSpreadLogic_high",
                                                       "AltSpreadLogic_medium",
                                                       "ExtraPostPlacementOpt",
                                                       "ExtraTimingOpt"};

// v++ names a folder of reports after its output; the prefix keeps them apart from the linker's.
std::string vitis_object(const std::string& kernel) {
  return fmt::format("kernel_{}.xo", kernel);
}

fs::path vitis_estimate_report(const std::string& kernel) {
  return fmt::format("_x/reports/kernel_{0}/system_estimate_kernel_{0}.xtxt", kernel);
}

fs::path vitis_synthesis_report(const std::string& kernel) {
  return fmt::format("_x/reports/kernel_{0}/hls_reports/{0}_csynth.rpt", kernel);
}

/// Several launches may name one kernel.
std::set<std::string> distinct_kernels(const CompileRequest& request) {
  return {request.kernels.begin(), request.kernels.end()};
}

/// OpenCL's options that only permit something, or concern warnings. v++ has no such flags.
bool vitis_does_without(const std::string& option) {
  return option == "-w" || option == "-Werror" ||
         (option.starts_with("-cl-") && option != "-cl-single-precision-constant");
}

FpgaFigures read_vitis_kernel(const fs::path& folder, const std::string& kernel,
                              const Board& board) {
  // The system estimate can say 0 DSPs for a kernel that has thousands, so it comes second.
  const fs::path synthesis = folder / vitis_synthesis_report(kernel);
  if (fs::exists(synthesis)) return read_resource_report(synthesis, board);
  const FpgaFigures figures = on_board(read_report(folder / vitis_estimate_report(kernel)), board);
  if (!figures.logic) throw Error("{} has no figures", vitis_estimate_report(kernel).string());
  return figures;
}

FpgaFigures read_vitis_estimate(const fs::path& folder, const CompileRequest& request,
                                const Board& board) {
  FpgaFigures total;
  for (const FpgaFigure& resource : kFpgaResources) {
    total.*resource.member = (board.shell.*resource.member).value_or(0);
  }
  for (const std::string& kernel : distinct_kernels(request)) {
    const FpgaFigures one = read_vitis_kernel(folder, kernel, board);
    for (const FpgaFigure& resource : kFpgaResources) {
      std::optional<double>& sum = total.*resource.member;
      const std::optional<double>& with_shell = one.*resource.member;
      if (sum && with_shell) {
        *sum += request.copies * (*with_shell - (board.shell.*resource.member).value_or(0));
      } else {
        sum.reset();
      }
    }
    if (one.fmax_mhz) {
      total.fmax_mhz = std::min(*one.fmax_mhz, total.fmax_mhz.value_or(*one.fmax_mhz));
    }
  }
  return total;
}

FpgaFigures read_vitis_figures(const fs::path& folder, const CompileRequest& request,
                               const Board& board) {
  if (request.stage == CompileStage::estimate) return read_vitis_estimate(folder, request, board);
  FpgaFigures figures = read_resource_report(folder / kVitisRoutedReport, board);
  figures.fmax_mhz = on_board(read_report(folder / kVitisClockReport), board).fmax_mhz;
  if (!figures.fmax_mhz) throw Error("{} gives no clock", kVitisClockReport);
  return figures;
}

}  // namespace

CompileFlow amd_flow(const CompileRequest& request, const Toolchain& toolchain) {
  if (request.kernels.empty()) throw Error("v++ needs the name of a kernel to compile");
  const auto command_for = [&](const char* mode) {
    return std::vector<std::string>{toolchain.name,  mode, "-t", "hw", "--platform",
                                    request.package, "-R2"};
  };
  CompileFlow flow{.read_figures = read_vitis_figures};
  std::vector<std::string> link = command_for("-l");
  std::vector<std::string> objects;
  for (const std::string& kernel : distinct_kernels(request)) {
    objects.push_back(vitis_object(kernel));
    std::vector<std::string> command = command_for("-c");
    command.insert(command.end(), {"-k", kernel});
    std::ranges::remove_copy_if(request.options, std::back_inserter(command), vitis_does_without);
    command.insert(command.end(), request.flags.begin(), request.flags.end());
    command.insert(command.end(), {kDesignSource, "-o", objects.back()});
    flow.commands.push_back(std::move(command));
    flow.reports.push_back(vitis_estimate_report(kernel));
    flow.reports.push_back(vitis_synthesis_report(kernel));
    link.insert(link.end(), {"--connectivity.nk", fmt::format("{}:{}", kernel, request.copies)});
  }
  if (request.stage == CompileStage::estimate) return flow;

  if (request.seed) {
    const std::size_t choice = static_cast<unsigned>(*request.seed) % kPlacerDirectives.size();
    link.insert(link.end(),
                {"--vivado.prop", fmt::format("run.impl_1.STEPS.PLACE_DESIGN.ARGS.DIRECTIVE={}",
                                              kPlacerDirectives.at(choice))});
  }
  flow.bitstream = "design.xclbin";
  link.insert(link.end(), request.flags.begin(), request.flags.end());
  link.insert(link.end(), objects.begin(), objects.end());
  link.insert(link.end(), {"-o", flow.bitstream.string()});
  flow.commands.push_back(std::move(link));
  flow.reports.insert(flow.reports.end(), {kVitisRoutedReport, kVitisClockReport});
  flow.logs = {"_x/logs/link/vivado.log"};
  return flow;
}

}  // namespace cltune

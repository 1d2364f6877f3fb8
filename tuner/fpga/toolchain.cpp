#include "tuner/fpga/toolchain.hpp"

#include <glob.h>
#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <regex>
#include <utility>

#include "tuner/support/error.hpp"
#include "tuner/support/files.hpp"
#include "tuner/support/text.hpp"
#include "tuner/support/tool_call.hpp"

namespace cltune {
namespace fs = std::filesystem;
namespace {

/// Where a vendor's tools are to be found.
struct VendorKit {
  std::string compiler;
  std::string product;
  /// Each names a folder with the compiler in its bin/.
  std::vector<const char*> root_variables;
  /// Patterns for that folder, below the places where people install.
  std::vector<std::string> usual_roots;
  std::string setup_script;
};

VendorKit vendor_kit(const std::string& vendor) {
  if (vendor == "intel") {
    return {"aoc",
            "Intel's FPGA SDK for OpenCL",
            {"INTELFPGAOCLSDKROOT", "ALTERAOCLSDKROOT"},
            {"intelFPGA*/*/hld", "intel/intelFPGA*/*/hld", "altera*/*/hld"},
            "init_opencl.sh"};
  }
  if (vendor == "xilinx") {
    return {"v++",
            "AMD's Vitis",
            {"XILINX_VITIS"},
            {"[Xx]ilinx/Vitis/*", "[Xx]ilinx/*/Vitis", "AMD*/*/Vitis"},
            "settings64.sh"};
  }
  throw InputError("no FPGA compiler is known for vendor \"{}\"; use intel or xilinx", vendor);
}

bool is_runnable(const fs::path& path) {
  std::error_code ignored;
  return fs::is_regular_file(path, ignored) && ::access(path.c_str(), X_OK) == 0;
}

/// Sorted.
std::vector<fs::path> paths_matching(const std::string& folder, const std::string& pattern) {
  if (folder.empty()) return {};
  const std::string literal = std::regex_replace(folder, std::regex(R"([*?[\\])"), R"(\$&)");
  glob_t found{};
  std::vector<fs::path> paths;
  if (::glob(fmt::format("{}/{}", literal, pattern).c_str(), 0, nullptr, &found) == 0) {
    paths.assign(found.gl_pathv, found.gl_pathv + found.gl_pathc);
  }
  ::globfree(&found);
  return paths;
}

/// Empty if it is neither on PATH nor under one of the vendor's variables.
fs::path locate_vendor_tool(const VendorKit& kit, const std::string& name) {
  std::vector<std::string> folders = split(environment_variable("PATH"), ':');
  for (const char* variable : kit.root_variables) {
    const std::string root = environment_variable(variable);
    if (!root.empty()) folders.push_back(root + "/bin");
  }
  for (const fs::path folder : folders) {
    if (!folder.empty() && is_runnable(folder / name)) return fs::absolute(folder / name);
  }
  return {};
}

std::string why_compiler_is_absent(const VendorKit& kit) {
  for (const char* variable : kit.root_variables) {
    if (const std::string root = environment_variable(variable); !root.empty()) {
      return fmt::format("{} is {}, which has no bin/{} to run; source the {} of {}", variable,
                         root, kit.compiler, kit.setup_script, kit.product);
    }
  }
  const std::vector<std::string> places{environment_variable("HOME"), "/opt", "/tools",
                                        "/usr/local"};
  for (const std::string& place : places) {
    for (const std::string& pattern : kit.usual_roots) {
      const auto compilers = paths_matching(place, fmt::format("{}/bin/{}", pattern, kit.compiler));
      if (compilers.empty()) continue;
      const fs::path newest = compilers.back().parent_path().parent_path();
      return fmt::format("{} is in {} but not set up; source {}", kit.compiler, newest.string(),
                         (newest / kit.setup_script).string());
    }
  }
  return fmt::format("{} is not installed; it comes with {}", kit.compiler, kit.product);
}

/// Before 17.1, aoc's flags had two dashes.
ToolAnswer ask_aoc(const fs::path& program, const std::string& flag,
                   std::chrono::milliseconds patience) {
  ToolAnswer answer = ask_tool({program, flag}, patience);
  if (answer.trouble.empty() || answer.hung) return answer;
  ToolAnswer older = ask_tool({program, "-" + flag}, patience);
  return older.trouble.empty() ? older : answer;
}

/// From "Version 19.4.0 Build 64 Pro Edition", or "v++ v2020.2 (64-bit)" and a later "SW Build 1".
std::string compiler_version_in(const std::string& output) {
  std::smatch release;
  if (!std::regex_search(output, release, std::regex(R"((?:Version |v\+\+ v)(\d+\.[\d.]+))"))) {
    return {};
  }
  std::smatch build;
  if (!std::regex_search(output, build, std::regex(R"(Build (\d[\d.]*))"))) return release[1];
  return fmt::format("{} Build {}", release.str(1), build.str(1));
}

/// After "Board list:", each board is an indented word, above details such as "Memories: ...".
std::vector<std::string> aoc_boards_in(const std::string& output) {
  const std::size_t start = output.find("Board list:");
  if (start == std::string::npos) return {};
  const std::regex board(R"(([\w.+-]+)( \(default\))?)");
  std::vector<std::string> boards;
  for (const std::string& line : split(output.substr(start), '\n')) {
    std::smatch match;
    if (std::regex_match(line, match, board) && line != "none") boards.push_back(match[1]);
  }
  return boards;
}

/// platforminfo prints JSON, but may put a banner or warnings around it.
std::vector<std::string> vitis_platforms_in(const std::string& output) {
  const std::regex name(R"re("baseName"\s*:\s*"([^"]+)")re");
  std::vector<std::string> platforms;
  for (const std::string& line : split(output, '\n')) {
    if (std::smatch match; std::regex_search(line, match, name)) platforms.push_back(match[1]);
  }
  return platforms;
}

std::vector<std::string> vitis_platforms_on_disk() {
  std::vector<std::string> platforms;
  for (const std::string& folder : split(environment_variable("PLATFORM_REPO_PATHS"), ':')) {
    for (const char* pattern : {"*.xpfm", "*/*.xpfm"}) {
      for (const fs::path& file : paths_matching(folder, pattern)) platforms.push_back(file.stem());
    }
  }
  return platforms;
}

}  // namespace

ToolchainSearch find_toolchain(const std::string& vendor, std::chrono::milliseconds patience) {
  const VendorKit kit = vendor_kit(vendor);
  const bool intel = vendor == "intel";
  Toolchain found{
      .vendor = vendor, .program = locate_vendor_tool(kit, kit.compiler), .name = kit.compiler};
  if (found.program.empty()) return {.obstacle = why_compiler_is_absent(kit)};

  const ToolAnswer version = intel ? ask_aoc(found.program, "-version", patience)
                                   : ask_tool({found.program, "--version"}, patience);
  if (!version.trouble.empty()) {
    return {.obstacle = fmt::format("{} does not run: {}; has its {} been sourced?", found.name,
                                    version.trouble, kit.setup_script)};
  }
  found.version = compiler_version_in(version.output);
  if (found.version.empty()) {
    return {.obstacle = fmt::format("{} prints no version; is it the compiler of {}?",
                                    found.program.string(), kit.product)};
  }

  ToolAnswer listing;
  if (intel) {
    listing = ask_aoc(found.program, "-list-boards", patience);
    if (listing.trouble.empty()) found.packages = aoc_boards_in(listing.output);
  } else {
    fs::path lister = found.program.parent_path() / "platforminfo";
    if (!is_runnable(lister)) lister = locate_vendor_tool(kit, "platforminfo");
    if (!lister.empty()) listing = ask_tool({lister, "-l"}, patience);
    found.packages = vitis_platforms_in(listing.output);
    if (found.packages.empty()) found.packages = vitis_platforms_on_disk();
  }
  if (found.packages.empty()) {
    return {.obstacle = fmt::format(
                "{} {} has no board package{}; install the card's {} and set {} to its folder",
                found.name, found.version,
                listing.trouble.empty() ? "" : fmt::format(" ({})", listing.trouble),
                intel ? "board support package" : "development platform",
                intel ? "AOCL_BOARD_PACKAGE_ROOT" : "PLATFORM_REPO_PATHS")};
  }
  // One that is installed in two places is still one choice.
  std::vector<std::string> listed = std::exchange(found.packages, {});
  for (std::string& package : listed) {
    if (std::ranges::count(found.packages, package) == 0) {
      found.packages.push_back(std::move(package));
    }
  }
  return {.toolchain = std::move(found)};
}

}  // namespace cltune

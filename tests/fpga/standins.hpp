#pragma once

#include <doctest/doctest.h>

#include <cstdlib>
#include <fstream>
#include <map>
#include <thread>

#include "tests/helpers/errors.hpp"
#include "tuner/fpga/compile_pool.hpp"
#include "tuner/support/files.hpp"
#include "tuner/support/json.hpp"

namespace cltune::testing {

inline constexpr const char* kStandIns = CLTUNE_SOURCE_DIR "/tests/fpga/standins";

/// Runs the test case once for each vendor.
inline std::string each_vendor() {
  std::string vendor;
  SUBCASE("aoc") {
    vendor = "intel";
  }
  SUBCASE("v++") {
    vendor = "xilinx";
  }
  return vendor;
}

/// False if it has not come true after a minute.
template <typename Condition>
bool eventually(const Condition& condition) {
  for (int attempt = 0; attempt < 6000; ++attempt) {
    if (condition()) return true;
    std::this_thread::sleep_for(std::chrono::milliseconds(10));
  }
  return false;
}

inline bool has_ended(int process) {
  std::string status;
  std::getline(std::ifstream(fmt::format("/proc/{}/stat", process)), status);
  return status.empty() || status.find(") Z ") != std::string::npos;
}

inline std::map<std::size_t, CompileResult> drain(CompilePool& pool) {
  std::map<std::size_t, CompileResult> results;
  const bool drained = eventually([&] {
    for (auto& [id, result] : pool.poll({})) results[id] = result;
    return pool.pending() == 0;
  });
  REQUIRE(drained);
  return results;
}

/// A vendor's stand-in compiler and an empty cache, whose path has a space in it.
class CompileRig {
 public:
  explicit CompileRig(const std::string& vendor) {
    const bool intel = vendor == "intel";
    toolchain = {.vendor = vendor,
                 .name = intel ? "aoc" : "v++",
                 .version = intel ? "19.4.0 Build 64" : "2020.2 Build 3064766",
                 .packages = {intel ? "a10gx" : "xilinx_u280_xdma_201920_3"}};
    toolchain.program = std::filesystem::path(kStandIns) / toolchain.name;
    board = {.vendor = vendor,
             .logic_unit = intel ? "ALM" : "LUT",
             .capacity = {427200, 1708800, 2713, 1518},
             .shell = {40000, 130000, 280, 4},
             .compile_gibibytes = 32};
    set("STANDIN_LOG", folder / "calls");
    set("STANDIN_GO", folder / "go");
  }
  ~CompileRig() {
    for (const auto& [name, value] : saved_) {
      if (value.empty()) {
        ::unsetenv(name.c_str());
      } else {
        ::setenv(name.c_str(), value.c_str(), 1);
      }
    }
  }
  CompileRig(const CompileRig&) = delete;
  CompileRig& operator=(const CompileRig&) = delete;

  /// An environment variable, until the rig is destroyed.
  void set(const std::string& name, const std::string& value) {
    saved_.try_emplace(name, environment_variable(name.c_str()));
    ::setenv(name.c_str(), value.c_str(), 1);
  }

  void misbehave(const std::string& action, const std::string& stage = "full") {
    set("STANDIN_RULES", to_text(Json::array({{{"stage", stage}, {"do", action}}})));
  }

  void release() const { write_file(folder / "go", ""); }

  [[nodiscard]] CompileRequest request(int width = 4,
                                       CompileStage stage = CompileStage::full) const {
    return {.stage = stage,
            .source = fmt::format("#define VECTOR_WIDTH {}\nkernel void rows() {{}}\n"
                                  "kernel void columns() {{}}\n",
                                  width),
            .kernels = {"rows"},
            .package = toolchain.packages.front()};
  }

  [[nodiscard]] CompilePool pool() const { return {toolchain, board, cache, limits}; }

  [[nodiscard]] CompileResult compile(const CompileRequest& design, bool retry = false) const {
    CompilePool compiles = pool();
    compiles.submit(0, design, retry);
    return drain(compiles).at(0);
  }

  /// The logged calls whose `field` has this value.
  [[nodiscard]] std::vector<Json> calls(const std::string& value = "full",
                                        const char* field = "stage") const {
    std::vector<Json> found;
    std::ifstream log(folder / "calls");
    for (std::string line; std::getline(log, line).good();) {
      if (Json call = Json::parse(line); call.at(field) == value) found.push_back(std::move(call));
    }
    return found;
  }

  /// Polls, expecting nothing to finish, until so many full compiles have started.
  void run_until_started(CompilePool& compiles, std::size_t count) const {
    REQUIRE(eventually([&] { return !compiles.poll({}).empty() || calls().size() >= count; }));
    REQUIRE(calls().size() == count);
  }

  TemporaryFolder folder;
  CompileCache cache{folder / "my cache"};
  Toolchain toolchain;
  Board board;
  CompileLimits limits{.jobs = 2, .gibibytes = 64};

 private:
  std::map<std::string, std::string> saved_;
};

}  // namespace cltune::testing

#include "tests/fpga/standins.hpp"

namespace cltune::testing {
namespace fs = std::filesystem;
namespace {

void install_script(const fs::path& path, const std::string& body) {
  fs::create_directories(path.parent_path());
  write_file(path, fmt::format("#!/bin/sh\n{}\n", body));
  fs::permissions(path, fs::perms::owner_all);
}

void hide_compilers(CompileRig& rig) {
  rig.set("PATH", rig.folder / "bin");
  rig.set("HOME", rig.folder.path());
  for (const char* name : {"INTELFPGAOCLSDKROOT", "ALTERAOCLSDKROOT", "XILINX_VITIS"}) {
    rig.set(name, "");
  }
}

void offer_stand_ins(CompileRig& rig) {
  rig.set("PATH", fmt::format("{}:{}", kStandIns, environment_variable("PATH")));
  rig.set("PLATFORM_REPO_PATHS", rig.folder / "platforms");
}

Toolchain toolchain_of(const std::string& vendor) {
  const ToolchainSearch search = find_toolchain(vendor);
  REQUIRE_MESSAGE(search.toolchain, search.obstacle);
  return search.toolchain.value_or(Toolchain());
}

}  // namespace

TEST_CASE("a compiler on PATH gives its version and packages") {
  CompileRig rig(each_vendor());
  offer_stand_ins(rig);
  rig.set("STANDIN_BOARDS", "pac_a10,de5-net,pac_a10");
  const Toolchain found = toolchain_of(rig.toolchain.vendor);
  CHECK(found.program == rig.toolchain.program);
  CHECK(found.version == rig.toolchain.version);
  CHECK(found.packages == std::vector<std::string>{"pac_a10", "de5-net"});
  rig.set("STANDIN_BOARDS", "");
  check_contains(find_toolchain(rig.toolchain.vendor).obstacle, "has no board package");
}

TEST_CASE("an old aoc is asked with two dashes") {
  CompileRig rig("intel");
  offer_stand_ins(rig);
  rig.set("STANDIN_VERSION", "16.1.2 Build 203");
  CHECK(toolchain_of("intel").version == "16.1.2 Build 203");
}

TEST_CASE("v++ and its platforms are found through AMD's variables") {
  CompileRig rig("xilinx");
  hide_compilers(rig);
  install_script(rig.folder / "my vitis/bin/v++", "echo '****** v++ v2022.1 (64-bit)'");
  fs::create_directories(rig.folder / "cards [1]/u250");
  write_file(rig.folder / "cards [1]/u250/xilinx_u250.xpfm", "");
  rig.set("XILINX_VITIS", rig.folder / "my vitis");
  rig.set("PLATFORM_REPO_PATHS", rig.folder / "cards [1]");
  CHECK(toolchain_of("xilinx").packages == std::vector<std::string>{"xilinx_u250"});
}

TEST_CASE("the obstacle says what is wrong with a compiler") {
  CompileRig rig(each_vendor());
  hide_compilers(rig);
  const Toolchain& tools = rig.toolchain;
  const bool intel = tools.vendor == "intel";
  const auto obstacle = [&] { return find_toolchain(tools.vendor).obstacle; };
  // The machine may have a real one in /opt.
  check_contains(obstacle(), tools.name + " is ");

  const fs::path root = rig.folder / (intel ? "intelFPGA_pro/19.4/hld" : "Xilinx/Vitis/2020.2");
  install_script(root / "bin" / tools.name, "exit 1");
  check_contains(obstacle(),
                 "source " + (root / (intel ? "init_opencl.sh" : "settings64.sh")).string());
  rig.set(intel ? "INTELFPGAOCLSDKROOT" : "XILINX_VITIS", rig.folder / "moved");
  check_contains(obstacle(), "which has no bin/" + tools.name);

  const fs::path program = rig.folder / "bin" / tools.name;
  install_script(program, "echo 'libtinfo.so.5 is missing' >&2; exit 3");
  check_contains(obstacle(), "exited with code 3: libtinfo.so.5 is missing");
  install_script(program, "echo 'some other program'");
  check_contains(obstacle(), "prints no version");
  install_script(program, "exec /bin/sleep 60");
  check_contains(find_toolchain(tools.vendor, std::chrono::milliseconds(50)).obstacle,
                 "gave no answer");
}

}  // namespace cltune::testing

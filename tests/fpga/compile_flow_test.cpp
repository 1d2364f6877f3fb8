#include <algorithm>

#include "tests/fpga/standins.hpp"
#include "tuner/support/text.hpp"

namespace cltune::testing {

TEST_CASE("an estimate has figures that grow with the design, and a full compile a bitstream") {
  const CompileRig rig(each_vendor());
  const CompileResult small = rig.compile(rig.request(4, CompileStage::estimate));
  const CompileResult large = rig.compile(rig.request(400, CompileStage::estimate));
  const CompileResult full = rig.compile(rig.request(400));
  for (const CompileResult& result : {small, large, full}) {
    REQUIRE_MESSAGE(result.worked(), result.message);
  }
  for (const FpgaFigure& resource : kFpgaResources) {
    CHECK(small.figures.*resource.member > 0);
    CHECK(large.figures.*resource.member > small.figures.*resource.member);
    CHECK(full.figures.*resource.member > small.figures.*resource.member);
  }
  CHECK(large.bitstream.empty());
  CHECK(full.figures.fmax_mhz == 270);
  check_contains(read_file(full.bitstream), "#define VECTOR_WIDTH 400");
}

TEST_CASE("aoc gets the flags of its version") {
  CompileRig rig("intel");
  const auto command = [&](const std::string& version, CompileStage stage) {
    rig.set("STANDIN_VERSION", version);
    rig.toolchain.version = version;
    CompileRequest request = rig.request(4, stage);
    request.seed = 7;
    request.options = {"-DX=1"};
    request.flags = {"-v"};
    const CompileResult result = rig.compile(request);
    REQUIRE_MESSAGE(result.worked(), result.message);
    return join(result.commands.at(0), " ");
  };
  CHECK(command("18.0.0", CompileStage::estimate) ==
        "aoc -rtl -report -board=a10gx -DX=1 -v design.cl");
  CHECK(command("17.1.1", CompileStage::estimate) ==
        "aoc -c -report -board=a10gx -DX=1 -v design.cl");
  CHECK(command("21.2.0", CompileStage::full) ==
        "aoc -report -board=a10gx -seed=7 -DX=1 -v design.cl -o design.aocx");
  CHECK(command("16.1.2", CompileStage::full) ==
        "aoc --report --board a10gx --seed 7 -DX=1 -v design.cl -o design.aocx");
}

TEST_CASE("v++ compiles each kernel once and makes the copies when it links") {
  const CompileRig rig("xilinx");
  CompileRequest request = rig.request(1400);
  request.kernels = {"rows", "columns", "rows"};
  request.options = {"-cl-mad-enable", "-DX=1"};
  request.copies = 3;
  request.seed = 1;
  const CompileResult full = rig.compile(request);
  REQUIRE_MESSAGE(full.worked(), full.message);
  REQUIRE(full.commands.size() == 3);
  check_contains(join(full.commands[1], " "), "-k rows -DX=1 design.cl");
  check_contains(join(full.commands[2], " "), "--connectivity.nk rows:3");
  check_contains(join(full.commands[2], " "), "DIRECTIVE=Explore");

  // The system estimates say 0 DSPs; each synthesis report says 700.
  request.stage = CompileStage::estimate;
  CHECK(rig.compile(request).figures.dsps == 2 * 3 * 700 + 4);
}

TEST_CASE("no shell interprets a flag") {
  const CompileRig rig(each_vendor());
  CompileRequest request = rig.request(4, CompileStage::estimate);
  request.flags = {"-DTEXT=\"a b\"; $HOME *"};
  CHECK(rig.compile(request).worked());
  const auto words = rig.calls("estimate").at(0).at("argv").get<std::vector<std::string>>();
  CHECK(std::ranges::count(words, request.flags[0]) == 1);
}

TEST_CASE("a design's failure is cached, and compiled again only on request") {
  CompileRig rig(each_vendor());
  const std::map<std::string, CompileFailure> failures{
      {"no_fit", CompileFailure::does_not_fit},
      {"timing", CompileFailure::failed_timing},
      {"crash", CompileFailure::compiler_error},
      {"error", CompileFailure::compiler_error},
      {"no_report", CompileFailure::compiler_error},
      {"no_bitstream", CompileFailure::compiler_error}};
  int width = 0;
  for (const auto& expected : failures) {
    CAPTURE(expected.first);
    rig.misbehave(expected.first);
    const CompileResult result = rig.compile(rig.request(++width));
    CHECK(result.failure == expected.second);
    CHECK(result.exhausted_resource == (expected.first == "no_fit" ? "dsps" : ""));
    CHECK(result.bitstream.empty());
    CHECK_FALSE(result.figures.logic);
    check_contains(result.message, "compile.log");
    CHECK(rig.compile(rig.request(width)).message == result.message);
  }
  CHECK(rig.calls().size() == failures.size());
  rig.misbehave("");
  CHECK(rig.compile(rig.request(1), true).worked());
  CHECK(rig.compile(rig.request(1), true).worked());
  CHECK(rig.calls().size() == failures.size() + 1);
}

TEST_CASE("an estimate without a report is an error") {
  CompileRig rig(each_vendor());
  rig.misbehave("no_report", "estimate");
  const CompileResult result = rig.compile(rig.request(4, CompileStage::estimate));
  CHECK(result.failure == CompileFailure::compiler_error);
  check_contains(result.message, "exited with code 0, but");
}

TEST_CASE("a fault of the machine is not cached, and is retried once if it may pass") {
  CompileRig rig(each_vendor());
  const auto check_fault = [&](const char* action, std::size_t attempts, const char* words) {
    CAPTURE(action);
    const std::size_t before = rig.calls().size();
    rig.misbehave(action);
    const CompileResult result = rig.compile(rig.request());
    CHECK(result.failure == CompileFailure::machine_fault);
    check_contains(result.message, words);
    CHECK(rig.calls().size() - before == attempts);
    CHECK_FALSE(rig.cache.find(rig.request(), rig.toolchain));
  };
  check_fault("licence", 2, "icense");
  check_fault("killed", 2, "memory");
  check_fault("disk", 1, "disk is full");
  if (rig.toolchain.vendor == "intel") check_fault("no_quartus", 1, "Quartus Prime is missing");
  rig.toolchain.program = rig.folder / "uninstalled";
  check_fault("", 0, "cannot be run");
}

}  // namespace cltune::testing

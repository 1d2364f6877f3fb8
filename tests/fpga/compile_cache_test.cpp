#include <set>

#include "tests/fpga/standins.hpp"

namespace cltune::testing {
namespace fs = std::filesystem;

TEST_CASE("all of a request but its label is in its key") {
  CompileRig rig("intel");
  std::vector<CompileRequest> requests(9, rig.request());
  requests[1].stage = CompileStage::estimate;
  requests[2].source += " ";
  requests[3].options = {"-g"};
  requests[4].flags = {"-g"};
  requests[5].kernels = {"columns"};
  requests[6].copies = 2;
  requests[7].package = "other";
  requests[8].seed = 0;
  std::set<std::string> keys;
  for (const CompileRequest& request : requests) keys.insert(compile_key(request, rig.toolchain));
  CHECK(keys.size() == requests.size());
  requests[0].label = "3x3";
  CHECK(keys.contains(compile_key(requests[0], rig.toolchain)));
  rig.toolchain.version = "19.4.0 Build 65";
  CHECK_FALSE(keys.contains(compile_key(requests[0], rig.toolchain)));
}

TEST_CASE("a cache can be carried away and read without writing") {
  const CompileRig rig(each_vendor());
  const CompileResult made = rig.compile(rig.request());
  const CompileCache carried(rig.folder / "carried");
  fs::rename(rig.cache.folder(), carried.folder());
  CHECK(fs::is_empty(carried.folder() / "work"));
  fs::remove(carried.folder() / "work");

  const CompileResult found = carried.find_bitstream(rig.request()).value_or(CompileResult());
  REQUIRE(found.bitstream.string().starts_with(carried.folder().string()));
  CHECK(found.figures.dsps == made.figures.dsps);
  CHECK(found.commands == made.commands);
  CHECK(carried.packages() == rig.toolchain.packages);
  CHECK_FALSE(carried.find_bitstream(rig.request(8)));

  const fs::path entry = found.bitstream.parent_path();
  CHECK(read_file(entry / "design.cl") == rig.request().source);
  for (const auto& file : fs::recursive_directory_iterator(entry)) {
    CHECK(file.path().extension() != ".v");
    CHECK(read_file(file).find(rig.folder.path().string()) == std::string::npos);
  }
  CompilePool pool(rig.toolchain, rig.board, carried, rig.limits);
  pool.submit(0, rig.request());
  CHECK(drain(pool).at(0).bitstream == found.bitstream);
  CHECK_FALSE(fs::exists(carried.folder() / "work"));
}

TEST_CASE("the fastest whole bitstream is chosen, and a damaged one is noticed") {
  const CompileRig rig("intel");
  CompileRequest seeded = rig.request();
  seeded.seed = 9;
  const fs::path slower = rig.compile(seeded).bitstream;
  const fs::path faster = rig.compile(rig.request()).bitstream;
  const auto chosen = [&] {
    return rig.cache.find_bitstream(seeded).value_or(CompileResult()).bitstream;
  };
  CHECK(chosen() == faster);
  fs::resize_file(faster, 10);
  CHECK(chosen() == slower);
  fs::resize_file(slower.parent_path() / "manifest.json", 10);
  check_contains(error_of(chosen), "the compile cache is damaged");
  CHECK(rig.compile(rig.request()).worked());
  CHECK(chosen() == faster);
}

TEST_CASE("a cache that cannot be written is named, and loses no finished compile") {
  const CompileRig rig("intel");
  const auto compile = [&] { return rig.compile(rig.request()); };
  write_file(rig.cache.folder(), "a file in the way");
  check_contains(error_of(compile), "compile cache " + rig.cache.folder().string());

  fs::remove(rig.cache.folder());
  fs::create_directory(rig.cache.folder());
  write_file(rig.cache.folder() / "full", "a file in the way");
  check_contains(error_of(compile), "kept for the next run");
  fs::remove(rig.cache.folder() / "full");
  CHECK(compile().worked());
  CHECK(rig.calls().size() == 1);
}

}  // namespace cltune::testing

#include "tuner/runtime/program_cache.hpp"

#include <doctest/doctest.h>

#include <set>

#include "tuner/support/files.hpp"

namespace cltune {

TEST_CASE("a program's key changes with its text, options, device and driver") {
  const Program program{"#define A 1\n", "kernel", ""};
  const Target target{.name = "one", .driver = "1"};
  const std::set keys{ProgramCache::key_of(program, target),
                      ProgramCache::key_of({"#define A 2\n", "kernel", ""}, target),
                      ProgramCache::key_of({"#define A 1\n", "kernel", "-w"}, target),
                      ProgramCache::key_of(program, {.name = "two", .driver = "1"}),
                      ProgramCache::key_of(program, {.name = "one", .driver = "2"})};
  CHECK(keys.size() == 5);
}

TEST_CASE("a damaged or misplaced entry of the program cache is absent") {
  const TemporaryFolder folder;
  const ProgramCache cache(folder / "programs");
  cache.keep("a", "binary");
  CHECK(cache.find("a") == "binary");
  const std::string entry = read_file(folder / "programs/a.program");
  for (const std::string& contents : {entry, entry.substr(0, 9), std::string()}) {
    write_file(folder / "programs/b.program", contents);
    CHECK_FALSE(cache.find("b"));
  }
  write_file(folder / "programs/a.program", entry + "x");
  CHECK_FALSE(cache.find("a"));
}

TEST_CASE("a program cache that cannot be written keeps nothing") {
  const TemporaryFolder folder;
  write_file(folder / "file", "");
  const ProgramCache cache(folder / "file/programs");
  cache.keep("a", "binary");
  cache.trim();
  CHECK_FALSE(cache.find("a"));
}

TEST_CASE("the program cache drops what was used longest ago, and no other file") {
  const TemporaryFolder folder;
  const ProgramCache cache(folder.path(), 2500);
  write_file(folder / "notes.txt", std::string(5000, 'x'));
  auto time = std::filesystem::file_time_type::clock::now() - std::chrono::hours(9);
  for (const std::string key : {"a", "b", "c"}) {
    cache.keep(key, std::string(1000, 'x'));
    std::filesystem::last_write_time(folder / (key + ".program"), time += std::chrono::hours(1));
  }
  REQUIRE(cache.find("a"));
  cache.trim();
  CHECK(cache.find("a"));
  CHECK_FALSE(cache.find("b"));
  CHECK(cache.find("c"));
  CHECK(std::filesystem::exists(folder / "notes.txt"));
}

}  // namespace cltune

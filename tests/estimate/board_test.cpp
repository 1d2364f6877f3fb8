#include "tuner/estimate/board.hpp"

#include <set>

#include "tests/helpers/errors.hpp"
#include "tuner/support/embedded.hpp"
#include "tuner/support/files.hpp"
#include "tuner/support/json_document.hpp"

namespace cltune {
namespace {

Board board_from_text(std::string_view text) {
  const TemporaryFolder folder;
  write_file(folder / "mine.json", text);
  return load_board((folder / "mine.json").string());
}

}  // namespace

TEST_CASE("the built-in boards differ, and each gives its shell and its sources") {
  std::set<std::string> ids;
  std::set<std::string> fingerprints;
  for (const Board& board : builtin_boards()) {
    CAPTURE(board.id);
    ids.insert(board.id);
    fingerprints.insert(board.fingerprint);
    CHECK(board.shell.logic > 0.0);
    CHECK(board.shell.logic < board.usable().logic);
    CHECK(board.usable().logic < board.capacity.logic);
    CHECK_FALSE(board.packages.empty());
    CHECK(load_board(board.name).id == board.id);
    const JsonNode file =
        JsonNode::parse(embedded_files().at("spaces/boards/" + board.id + ".json"), board.id);
    for (const char* section : {"capacity", "shell", "usable_share", "memory", "fmax_mhz",
                                "compile", "fabric", "costs"}) {
      if (file.find(section) != nullptr) CHECK(file.at("sources").find(section) != nullptr);
    }
  }
  CHECK(ids == std::set<std::string>{"agilex7", "arria10", "cyclone5", "stratix10", "stratix5",
                                     "u250", "u280"});
  CHECK(fingerprints.size() == ids.size());
}

TEST_CASE("a board is found by an unambiguous part of its name") {
  CHECK(load_board("").name == "Arria 10 GX 1150");
  CHECK(load_board("ARRIA").id == "arria10");
  CHECK(load_board("Stratix-V").id == "stratix5");
  CHECK(load_board("stratix 10").id == "stratix10");
  const std::string ambiguous = testing::error_of([] { return load_board("stratix"); });
  testing::check_contains(ambiguous, "stratix10 (Stratix 10 GX 2800) or stratix5");
  testing::check_contains(testing::error_of([] { return load_board("aria10"); }),
                          "did you mean \"arria10\"");
  testing::check_contains(testing::error_of([] { return load_board("absent.json"); }),
                          "absent.json");
}

TEST_CASE("problem files see a board as an FPGA of its vendor") {
  const Target target = load_board("u280").target();
  CHECK(target.type == "fpga");
  CHECK(target.vendor == "xilinx");
  CHECK(target.fp16);
  CHECK(target.global_bytes == std::int64_t{8} << 30);
  CHECK(target.max_buffer_bytes == 256 << 20);
  CHECK(load_board("cyclone5").target().local_bytes == (553 - 20) * 1280);
}

TEST_CASE("a user's board overrides single figures of the one that it is like") {
  const Board arria = load_board("arria10");
  const Board faster = board_from_text(
      R"({"like": "arria10", "memory": {"bandwidth_gb_per_s": 38.4},
          "costs": {"fp16": {"add": {"luts": 7}}}})");
  CHECK(faster.name == "mine");
  CHECK(faster.bandwidth_gb_per_s == 38.4);
  CHECK(faster.memory_banks == arria.memory_banks);
  CHECK(faster.costs.fp16.add.luts == 7);
  CHECK(faster.costs.fp16.add.registers == arria.costs.fp16.add.registers);
  CHECK(faster.packages == arria.packages);
  CHECK(faster.fingerprint != arria.fingerprint);

  CHECK(board_from_text(R"({"like": "arria10", "capacity": {"dsps": 900}})").packages.empty());
  CHECK(board_from_text(R"({"like": "arria10", "compile": {"hours": 1}})").fingerprint ==
        arria.fingerprint);
  const std::string whole(embedded_files().at("spaces/boards/arria10.json"));
  CHECK(board_from_text("\xEF\xBB\xBF// A copy.\r\n" + whole).fingerprint == arria.fingerprint);
}

TEST_CASE("a bad board file is refused with the place and the cause") {
  const std::vector<std::pair<std::string, std::string>> files{
      {R"({"name": "x"})", "\"capacity\" is missing"},
      {R"({"capacity": {"logic": 5}})", "capacity: \"registers\" is missing"},
      {R"({"like": "stratix"})", "like: board \"stratix\" is ambiguous"},
      {R"({"like": ""})", "like: cannot be empty"},
      {R"({"like": "u250", "capacity": {"dsps": 0}})", "capacity.dsps: must be from 1"},
      {R"({"like": "u250", "shell": {"dsps": -1}})", "shell.dsps: must be from 0"},
      {R"({"like": "u250", "capacity": {"logic": 1000}})", "shell.logic (225000) leaves no room"},
      {R"({"like": "u250", "capacity": {"dsp": 9}})", "did you mean \"dsps\""},
      {R"({"lke": "u250"})", "did you mean \"like\""},
      {R"({"like": "u250", "capacity": {"dsps": "many"}})", "capacity.dsps"},
      {R"({"like": "u250", "capacity": 5})", "capacity"},
      {R"({"like": "u250", "usable_share": {"logic": 80}})", "to 1, not 80"},
      {R"({"like": "u250", "fmax_mhz": {"empty": 3e8}})", "to 5000"},
      {R"({"like": "u250", "fmax_mhz": {"empty": 100}})", "cannot be above fmax_mhz.empty"},
      {R"({"like": "u250", "vendor": "lattice"})", R"("intel" or "xilinx")"},
      {"[]", "object"},
      {"", "mine.json"}};
  for (const auto& file : files) {
    const std::string message = testing::error_of([&] { return board_from_text(file.first); });
    testing::check_contains(message, "mine.json");
    testing::check_contains(message, file.second);
  }
}

}  // namespace cltune

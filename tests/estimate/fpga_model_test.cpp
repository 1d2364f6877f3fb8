#include "tuner/estimate/fpga_model.hpp"

#include <doctest/doctest.h>

#include <random>

#include "tests/bench/spector_errors.hpp"

namespace cltune {
namespace {

Hardware bare_pipeline() {
  Hardware hardware{};
  hardware.copies = 1;
  hardware.simd_lanes = 1;
  hardware.single_work_item = 1;
  hardware.cycles = 1e6;
  return hardware;
}

/// What the design takes of a resource beyond an empty pipeline.
double added_by(const Hardware& hardware, const Board& board,
                std::optional<double> FpgaFigures::*resource) {
  return (model_design(hardware, board).*resource).value_or(0) -
         (model_design(bare_pipeline(), board).*resource).value_or(0);
}

Hardware random_pipeline(std::mt19937& random) {
  const auto below = [&](unsigned end) { return static_cast<double>(random() % end); };
  Hardware hardware = bare_pipeline();
  hardware.copies = 1 + below(8);
  hardware.single_work_item = below(2);
  hardware.multiply_adds = below(500);
  hardware.memories = {{below(3), below(9000), below(9), below(40), below(4)}};
  hardware.ports = {{below(9), below(200), 0, below(2)}, {below(3), below(70), 1, below(2)}};
  hardware.cycles = 1 + below(1'000'000);
  hardware.traffic_bytes = below(100'000'000);
  return hardware;
}

}  // namespace

TEST_CASE("operators cost DSPs by family and precision, in every copy") {
  Hardware hardware = bare_pipeline();
  hardware.multiply_adds = 100;
  hardware.copies = 2;
  const Board arria = load_board("arria10");
  CHECK(added_by(hardware, arria, &FpgaFigures::dsps) == 200);
  CHECK(added_by(hardware, load_board("u280"), &FpgaFigures::dsps) == 1000);
  const double single_logic = added_by(hardware, arria, &FpgaFigures::logic);
  hardware.arithmetic = ElementType::fp16;
  CHECK(added_by(hardware, arria, &FpgaFigures::logic) > single_logic);
  CHECK(added_by(hardware, load_board("agilex7"), &FpgaFigures::dsps) == 100);
  hardware.arithmetic = ElementType::fp64;
  CHECK(added_by(hardware, arria, &FpgaFigures::dsps) == 800);
  hardware.arithmetic = ElementType::u8;
  CHECK(added_by(hardware, arria, &FpgaFigures::dsps) == 100);
}

TEST_CASE("memories are banked for writes and replicated for reads") {
  const Board arria = load_board("arria10");
  const auto blocks = [](const MemoryOf<double>& memory, const Board& board) {
    Hardware hardware = bare_pipeline();
    hardware.memories = {memory};
    return added_by(hardware, board, &FpgaFigures::ram_blocks);
  };
  CHECK(blocks({1, 2048, 4, 1, 1}, arria) == 1);
  CHECK(blocks({1, 2048, 2, 1, 1}, arria) == 1);
  CHECK(blocks({1, 2048, 4, 1, 1}, load_board("cyclone5")) == 2);
  CHECK(blocks({1, 2048, 4, 4, 4}, arria) == 4);
  CHECK(blocks({1, 2048, 4, 9, 1}, arria) == 3);
  CHECK(blocks({1, 2048, 4, 9, 1}, load_board("stratix10")) == 9);
  // Registers, then logic RAM.
  CHECK(blocks({1, 32, 4, 9, 1}, arria) == 0);
  CHECK(blocks({1, 128, 4, 1, 1}, arria) == 0);
  // aoc 17.1 reports 13 blocks for the first of these, and 19.4 reports 104 for the second.
  CHECK(std::abs(blocks({1, 32768, 8, 2, 2}, arria) - 13) <= 1);
  CHECK(blocks({1, 49152, 64, 8, 8}, arria) == 104);
}

TEST_CASE("the clock falls as the chip fills, and double pumping caps it") {
  Board board = load_board("stratix10");
  Hardware hardware = bare_pipeline();
  const FpgaFigures empty = model_design(hardware, board);
  hardware.multiply_adds = 3000;
  CHECK(model_design(hardware, board).fmax_mhz < empty.fmax_mhz);
  hardware.multiply_adds = 1e6;
  CHECK(model_design(hardware, board).fmax_mhz == board.fmax_full_mhz);

  board.fabric.double_pump_mhz = 100;
  hardware.memories = {{1, 2048, 4, 3, 1}};
  CHECK(model_design(hardware, board).fmax_mhz == 100.0);
}

TEST_CASE("narrow, unaligned and competing accesses waste bandwidth") {
  const Board board = load_board("arria10");
  Hardware hardware = bare_pipeline();
  hardware.traffic_bytes = 1e9;
  const auto time_with = [&](const PortOf<double>& port) {
    hardware.ports = {port};
    const ModelledTime time = model_time(hardware, board, 280);
    CHECK(time.memory_bound);
    return time.time_ms;
  };
  const double wide = time_with({4, 64, 0, 1});
  CHECK(wide < 1.3 * least_time_ms(hardware, board, 280));
  CHECK(time_with({4, 32, 0, 1}) > wide);
  CHECK(time_with({4, 64, 0, 0}) > wide);
  hardware.copies = 4;
  CHECK(time_with({4, 64, 0, 1}) > wide);
  hardware.traffic_bytes = 1000;
  CHECK_FALSE(model_time(hardware, board, 280).memory_bound);
}

TEST_CASE("no design outruns its pipeline or its memory, and another copy is never free") {
  std::mt19937 random(1);  // NOLINT(cert-msc32-c,cert-msc51-cpp)
  for (const Board& board : builtin_boards()) {
    for (int design = 0; design < 200; ++design) {
      Hardware hardware = random_pipeline(random);
      const FpgaFigures figures = model_design(hardware, board);
      const double fmax_mhz = figures.fmax_mhz.value_or(0);
      const double seconds = figures.time_ms.value_or(0) / 1e3;
      REQUIRE(std::isfinite(seconds));
      CHECK(hardware.cycles / seconds <= fmax_mhz * 1e6);
      CHECK(hardware.traffic_bytes / seconds <= board.bandwidth_gb_per_s * 1e9);
      CHECK(figures.time_ms >= least_time_ms(hardware, board, fmax_mhz));
      hardware.copies += 1;
      const FpgaFigures larger = model_design(hardware, board);
      CHECK(larger.logic > figures.logic);
      for (const FpgaFigure& resource : kFpgaResources) {
        CHECK(figures.*resource.member >= board.shell.*resource.member);
        CHECK(larger.*resource.member >= figures.*resource.member);
      }
    }
  }
}

TEST_CASE("the untrained range covers the error on real designs, and is not much wider") {
  const std::filesystem::path folder = CLTUNE_SOURCE_DIR "/../shared/data/spector";
  if (!std::filesystem::exists(folder)) {
    MESSAGE("skipped: Spector's designs are not here");
    return;
  }
  FpgaFigures worst;
  for (const auto& benchmark : spector::kBenchmarks) {
    for (const auto& error : spector::errors_of(benchmark, folder)) {
      CHECK(error.designs > 1000);
      std::optional<double>& factor = worst.*error.figure.member;
      factor = std::max(factor.value_or(1), error.factor);
    }
  }
  worst.registers = worst.logic;
  const FpgaFigures shown = untrained_error();
  for (const FpgaFigure& figure : kFpgaFigures) {
    CAPTURE(std::string(figure.name));
    CHECK(shown.*figure.member >= worst.*figure.member);
    CHECK(shown.*figure.member <= 1.1 * (worst.*figure.member).value_or(0));
  }
}

}  // namespace cltune

#include "tuner/estimate/fpga_correction.hpp"

#include <doctest/doctest.h>

#include <cmath>
#include <limits>
#include <ostream>

namespace cltune {
namespace {

constexpr FpgaFigures kErrorFactors{1.5, 1.5, 2, 1.3, 1.3, 2};

DesignRecord modelled_design(double lanes, double units = 1, double filter = 3) {
  const double size = lanes * units * filter * filter;
  return {.knobs = {{"LANES", lanes}, {"UNITS", units}, {"FILTER_W", filter}},
          .modelled = {.logic = 40000 + 300 * size,
                       .registers = 90000 + 700 * size,
                       .ram_blocks = 200 + 20 * units * filter,
                       .dsps = size,
                       .fmax_mhz = 250,
                       .time_ms = 64 / (lanes * units)}};
}

std::vector<DesignRecord> modelled_grid() {
  std::vector<DesignRecord> designs;
  for (const double lanes : {1, 2, 4, 8, 16}) {
    for (const double units : {1, 2, 4, 8}) designs.push_back(modelled_design(lanes, units));
  }
  return designs;
}

/// The model is wrong by a smooth factor.
double true_logic(const DesignRecord& design) {
  return *design.modelled.logic * 1.2 * std::pow(design.knobs.at("LANES"), 0.1) *
         std::pow(design.knobs.at("UNITS"), -0.05);
}

double logic_range(const FpgaPrediction& prediction) {
  return *prediction.high.logic / *prediction.low.logic;
}

doctest::Approx within(double share, double value) {
  return doctest::Approx(value).epsilon(share);
}

}  // namespace

TEST_CASE("with nothing known, the correction gives the model and its untrained range") {
  const FpgaCorrection correction({}, kErrorFactors);
  const DesignRecord design = modelled_design(4);
  const auto [value, low, high] = correction.predict(design);
  for (const FpgaFigure& figure : kFpgaFigures) {
    CAPTURE(figure.name);
    const auto member = figure.member;
    CHECK(value.*member == design.modelled.*member);
    CHECK(*(low.*member) == within(1e-9, *(value.*member) / *(kErrorFactors.*member)));
    CHECK(*(high.*member) == within(1e-9, *(value.*member) * *(kErrorFactors.*member)));
  }
  CHECK_FALSE(correction.predict({.knobs = design.knobs}).value.logic);
}

TEST_CASE("one compiled design shifts the others and narrows their range a little") {
  const DesignRecord other = modelled_design(8, 2);
  const double untrained = logic_range(FpgaCorrection({}, kErrorFactors).predict(other));
  DesignRecord known = modelled_design(2);
  known.actual = {.logic = 1.3 * *known.modelled.logic, .fmax_mhz = 200};
  const FpgaPrediction prediction = FpgaCorrection({known}, kErrorFactors).predict(other);
  CHECK(*prediction.value.logic > 1.1 * *other.modelled.logic);
  CHECK(*prediction.value.logic < 1.3 * *other.modelled.logic);
  CHECK(logic_range(prediction) < untrained);
  CHECK(logic_range(prediction) > std::sqrt(untrained));
  CHECK(*prediction.value.fmax_mhz < 235);
  CHECK(prediction.value.time_ms == other.modelled.time_ms);

  SUBCASE("a design of another problem does so less") {
    known.knobs.clear();
    const FpgaPrediction foreign = FpgaCorrection({known}, kErrorFactors).predict(other);
    CHECK(*foreign.value.logic > 1.03 * *other.modelled.logic);
    CHECK(*foreign.value.logic < *prediction.value.logic);
  }
}

TEST_CASE("a design leans on its own quick estimate, and never on its own truth") {
  DesignRecord design = modelled_design(4);
  const FpgaCorrection untrained({}, kErrorFactors);
  const double model_range = logic_range(untrained.predict(design));
  design.quick.logic = 99000;
  design.actual.logic = 1;
  CHECK(untrained.predict(design).value.logic == 99000);
  CHECK(logic_range(untrained.predict(design)) < model_range);

  std::vector<DesignRecord> known = modelled_grid();
  for (DesignRecord& record : known) {
    record.quick.logic = true_logic(record);
    record.actual.logic = 0.9 * true_logic(record);
  }
  CHECK(*FpgaCorrection(known, kErrorFactors).predict(design).value.logic == within(0.02, 89100));
}

TEST_CASE("quick estimates teach the model, and a few compiles correct both") {
  std::vector<DesignRecord> known = modelled_grid();
  for (DesignRecord& record : known) record.quick.logic = true_logic(record);
  const DesignRecord design = modelled_design(12, 3);
  const FpgaPrediction taught = FpgaCorrection(known, kErrorFactors).predict(design);
  CHECK(*taught.value.logic == within(0.02, true_logic(design)));

  for (const std::size_t i : {1, 10, 19}) known[i].actual.logic = 0.85 * true_logic(known[i]);
  const FpgaPrediction compiled = FpgaCorrection(known, kErrorFactors).predict(design);
  CHECK(*compiled.value.logic == within(0.03, 0.85 * true_logic(design)));
  CHECK(*compiled.low.logic < 0.85 * true_logic(design));
  CHECK(*compiled.high.logic > 0.85 * true_logic(design));
  CHECK(logic_range(compiled) < logic_range(taught));
}

TEST_CASE("exact quick estimates do not narrow the range of a design that has none") {
  std::vector<DesignRecord> known = modelled_grid();
  for (DesignRecord& record : known) {
    record.actual.logic = record.quick.logic = true_logic(record);
    record.modelled = {};
  }
  CHECK(logic_range(FpgaCorrection(known, kErrorFactors).predict(modelled_design(4))) > 2);
}

TEST_CASE("far from the known designs, the correction scales the model and widens its range") {
  std::vector<DesignRecord> known = modelled_grid();
  for (DesignRecord& record : known) {
    record.actual = {.logic = true_logic(record), .dsps = 2 * *record.modelled.dsps};
  }
  const FpgaCorrection correction(known, kErrorFactors);
  const DesignRecord far = modelled_design(1024, 1, 11);
  const FpgaPrediction prediction = correction.predict(far);
  CHECK(*prediction.value.logic > 1.2 * *far.modelled.logic);
  CHECK(*prediction.value.logic < 2 * *far.modelled.logic);
  CHECK(*prediction.value.dsps == within(0.1, 2 * *far.modelled.dsps));
  CHECK(*correction.predict(modelled_design(2048, 1, 11)).value.dsps ==
        within(0.02, 2 * *prediction.value.dsps));

  DesignRecord near = modelled_design(4, 2);
  const double near_range = logic_range(correction.predict(near));
  CHECK(logic_range(prediction) > 1.3 * near_range);
  near.knobs["STAGING=local"] = 1;
  CHECK(logic_range(correction.predict(near)) > near_range);
}

TEST_CASE("zero counts and impossible figures do not disturb the correction") {
  std::vector<DesignRecord> known = modelled_grid();
  for (DesignRecord& record : known) record.actual.dsps = 2 * *record.modelled.dsps;
  DesignRecord zero = modelled_design(3);
  zero.modelled.dsps = 0;
  CHECK(FpgaCorrection(known, kErrorFactors).predict(zero).value.dsps == 0);

  zero.actual = {
      .logic = std::numeric_limits<double>::quiet_NaN(), .registers = -1, .dsps = 0, .fmax_mhz = 0};
  known.insert(known.end(), 5, zero);
  const FpgaCorrection correction(known, kErrorFactors);
  const FpgaFigures value = correction.predict(zero).value;
  CHECK(value.dsps == 0);
  CHECK(value.logic == zero.modelled.logic);
  CHECK(value.registers == zero.modelled.registers);
  CHECK(value.fmax_mhz == zero.modelled.fmax_mhz);
  CHECK(*correction.predict(modelled_design(6)).value.dsps == within(0.05, 108));
}

TEST_CASE("with no model, a figure is learned from the knobs") {
  std::vector<DesignRecord> known = modelled_grid();
  for (DesignRecord& record : known) {
    record = {.knobs = record.knobs, .actual = {.time_ms = record.modelled.time_ms}};
  }
  const FpgaFigures value =
      FpgaCorrection(known, kErrorFactors).predict({.knobs = modelled_design(8, 3).knobs}).value;
  CHECK(*value.time_ms == within(0.05, 64.0 / 24));
  CHECK_FALSE(value.logic);
}

TEST_CASE("a crowd of repeated designs does not hide a lone one, and refitting repeats") {
  DesignRecord common = modelled_design(1);
  common.actual.logic = common.modelled.logic;
  std::vector<DesignRecord> known(2000, common);
  DesignRecord& lone = known[1001] = modelled_design(16, 4, 7);
  lone.actual.logic = 1.5 * *lone.modelled.logic;
  const auto logic = FpgaCorrection(known, kErrorFactors).predict(lone).value.logic;
  CHECK(*logic == within(0.05, *lone.actual.logic));
  CHECK(FpgaCorrection(known, kErrorFactors).predict(lone).value.logic == logic);
}

}  // namespace cltune

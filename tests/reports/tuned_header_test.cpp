#include "reports/tuned_header.hpp"

#include "tests/helpers/errors.hpp"
#include "tests/helpers/problems.hpp"
#include "tests/reports/c_program.hpp"
#include "tuner/estimate/board.hpp"
#include "tuner/space/catalogue.hpp"
#include "tuner/support/random.hpp"

namespace cltune::testing {
namespace {

Result winner_on(const Target& target, const Case& the_case, const NamedValues& config,
                 Source source = Source::measured) {
  return {.study = {.target = target, .the_case = the_case},
          .winner = Trial{.config = config},
          .time_ms = 1,
          .source = source};
}

std::string shown_argument(const Argument& argument) {
  std::string text = fmt::format(" {}:", static_cast<int>(argument.kind));
  if (argument.kind == Argument::Kind::buffer) text += std::to_string(argument.buffer);
  if (argument.kind == Argument::Kind::local) text += std::to_string(argument.local_bytes);
  if (argument.kind == Argument::Kind::sampler) {
    text += fmt::format("{}{:d}{:d}", static_cast<int>(argument.sampler.addressing),
                        argument.sampler.linear, argument.sampler.normalised);
  }
  for (const std::uint8_t byte : argument.scalar) text += fmt::format("{:02x}", byte);
  return text;
}

/// As show_plan.h prints it.
std::string shown_plan(const Space& space, const NamedValues& values) {
  const auto config = space.refusal() == nullptr ? config_of(space.axes(), values) : std::nullopt;
  if (!config || space.broken_by(*config) != nullptr) return "fails";
  Plan plan;
  if (!error_of([&] { plan = plan_of(space, *config); }).empty()) return "fails";
  std::string text = plan.program.macros + plan.program.options + "\n";
  for (const BufferPlan& buffer : plan.buffers) {
    text += fmt::format("{} {}", name_of(buffer.type), buffer.bytes());
    for (const std::size_t side : buffer.shape) text += fmt::format(" {}", side);
    text += "\n";
  }
  for (const Launch& launch : plan.launches) {
    text += (launch.is_setup ? "setup " : "") + launch.kernel;
    for (std::size_t i = 0; i < launch.global.size(); ++i) {
      text += fmt::format(" {}/{}", launch.global[i], launch.local.empty() ? 0 : launch.local[i]);
    }
    for (const Argument& argument : launch.arguments) text += shown_argument(argument);
    text += "\n";
  }
  return std::string(trim(text));
}

Case drawn_case(const Problem& problem, Random& random) {
  Case drawn;
  for (const CaseField& field : problem.case_fields) {
    std::vector<Value> parts;
    parts.reserve(field.variables.size());
    for (std::size_t i = 0; i < field.variables.size(); ++i) {
      const std::size_t span = std::min<std::size_t>(field.most - field.least + 1, 3000);
      parts.push_back(field.kind == CaseField::Kind::choice
                          ? field.choices[random.below(field.choices.size())]
                          : field.least + static_cast<std::int64_t>(random.below(span)));
    }
    drawn.push_back({field.name, field.pack(parts)});
  }
  return drawn;
}

/// A random config in a random case, on each of many devices.
std::vector<Result> drawn_winners(const Problem& problem, Random& random) {
  std::vector<Result> winners;
  while (winners.size() < 60) {
    Target target = winners.size() % 5 == 0 ? load_board("").target() : described_gpu();
    if (winners.size() % 5 > 2) target.type = "cpu";
    target.name = fmt::format("device {}", 100 + winners.size());
    target.emulated = target.type == "fpga";
    target.fp16 = random.below(2) == 0;
    const Space space(problem, drawn_case(problem, random), target);
    for (int attempt = 0; attempt < 500 && space.refusal() == nullptr; ++attempt) {
      Config config;
      for (const Axis& axis : space.axes()) {
        config.push_back(static_cast<std::uint16_t>(random.below(axis.values.size())));
      }
      if (shown_plan(space, values_of(space.axes(), config)) == "fails") continue;
      winners.push_back(winner_on(target, space.the_case(), values_of(space.axes(), config)));
      break;
    }
  }
  return winners;
}

/// Each entry in its own case, and with the next entry's run-time values, which `move` copies.
void check_plans(const Problem& problem, const std::string& move) {
  Random random(2);
  std::vector<Result> winners = drawn_winners(problem, random);
  const std::string header = tuned_header(problem, winners, {.prefix = "t"}).text;
  const auto printed = printed_by(header, R"(#include "show_plan.h"
int main(void) {
  for (int i = 0; i + 1 < T_ENTRY_COUNT; ++i) {
    const t_case next = t_entries[i + 1].values;
    t_case values = t_entries[i].values;
    t_choice choice;
    if (t_select_for(&choice, &t_entries[i].device, &values) || choice.entry != &t_entries[i]) {
      return printf("entry %d is not chosen", i), 1;
    }
    show_plan(&choice, NULL);
    )" + move + R"(
    show_plan(&choice, &values);
  }
})");
  REQUIRE(printed.size() == 2 * (winners.size() - 1));
  for (std::size_t i = 0; i + 1 < winners.size(); ++i) {
    const Study& study = winners[i].study;
    const NamedValues& config = winners[i].winner->config;
    CHECK(printed[2 * i] == shown_plan(Space(problem, study.the_case, study.target), config));
    Case moved = study.the_case;
    for (std::size_t field = 0; field < moved.size(); ++field) {
      if (!problem.case_fields[field].known_at_run_time) continue;
      moved[field] = winners[i + 1].study.the_case[field];
    }
    CHECK(printed[2 * i + 1] == shown_plan(Space(problem, moved, study.target), config));
  }
  random.shuffle(winners);
  CHECK((tuned_header(problem, winners, {.prefix = "t"}).text == header));
}

TEST_CASE("a header plans conv2d as the tuner does") {
  check_plans(load_problem("conv2d"), "values.width = next.width; values.height = next.height;");
}

TEST_CASE("a header plans every kind of case, macro, launch and argument as the tuner does") {
  check_plans(doubling_problem(R"json({
    "case": {"type": {"values": ["half", "float3", "uchar16", "I64", "fp64"]},
             "gain": {"values": [1, 0.25, 1e-7, 1e20]}, "mixed": {"values": ["x y", 2, true]},
             "depth": {"range": [-3, 3], "default": 0}},
    "parameters": {"GROUP": "powers_of_two(1, length)[-1] > 512 ? [8, 16] : [16, 32]",
                   "SCALE": [0.5, 3.0, 1e16], "FLAG": [false, true], "NAME": ["a_b", "1 + 2"]},
    "derived": {"TAPS": "[i * SCALE for i in range(depth, 2) if i]", "JOINED": "NAME + '_' + type",
                "SPINS": "device.forward_progress", "CHIP": "'is_' + device.architecture",
                "share": "length // (length % 7)"},
    "constraints": ["length % 7 != 0", "share >= PER_ITEM * 100"],
    "options": ["-w", {"when": "FLAG", "add": "-cl-mad-enable"}],
    "buffers": {"spare": {"role": "scratch", "type": "type", "shape": ["GROUP", "share"]},
                "picture": {"role": "input", "type": "u8", "shape": [2, "length"], "image": "rg"},
                "pairs": {"role": "input", "when": "depth != 0", "complex": "depth > 0",
                          "type": "i16", "shape": ["length", "6 // abs(depth)"]},
                "extra": {"role": "scratch", "when": "FLAG", "type": "u8", "shape": ["GROUP"]}},
    "launches": [
      {"kernel": "first", "when": "FLAG or length > 1000", "repeat": "PER_ITEM",
       "setup": "FLAG and (step < 2 or depth == 0)",
       "global": ["share * step", 3], "local": ["GROUP", 2],
       "arguments": ["spare", null, {"local": "step * 8 - 8"}, {"type": "PER_ITEM + step"},
                     {"sampler": {"addressing": "repeat", "filter": "linear", "normalised": true}}]},
      {"kernel": "second", "global": ["length", 1, 2],
       "arguments": ["picture", {"half4": ["length / 7", "-gain", "length * 33", "length * 1e-8"]},
                     {"struct": [{"char": "depth"}, {"float3": "gain"}, {"short": "length * 12"},
                                 {"uchar": 255}]}, {"ulong": "length << 40"}]}]})json"),
              "values.length = next.length;");
}

TEST_CASE("lookup falls back level by level, and never to a model or an emulator") {
  const Problem problem = doubling_problem(R"({"baseline": {"GROUP": 64, "PER_ITEM": 2},
    "constraints": ["PER_ITEM <= length"]})");
  const auto entry = [](const char* name, const char* vendor, const char* architecture, int length,
                        int group) {
    Target target = described_gpu();
    target.name = name;
    target.vendor = vendor;
    target.architecture = architecture;
    target.max_work_group = 32;
    return winner_on(target, {{"length", length}}, {{"GROUP", group}, {"PER_ITEM", 4}});
  };
  std::vector<Result> winners{
      entry("A", "nvidia", "sm_90", 100, 8),  entry("A", "nvidia", "sm_90", 100000, 64),
      entry("B", "nvidia", "sm_80", 100, 16), entry("C", "amd", "gfx90a", 5000, 32),
      entry("Emulator", "arm", "", 100, 8),   entry("Model", "arm", "", 100, 8),
      entry("Board", "intel", "", 100, 16)};
  winners[4].study.target.emulated = true;
  winners[5].source = winners[6].source = Source::modelled;
  winners[6].study.target = load_board("").target();
  winners[6].study.target.platform = "model";
  const auto printed = printed_by(tuned_header(problem, winners, {.prefix = "t"}).text, R"(
#include "header.h"
static void ask(const char* name, const char* type, const char* vendor, const char* architecture,
                int length, int max_work_group) {
  t_device device = t_entries[0].device;
  const t_case values = {length};
  t_choice choice;
  strcpy(device.name, name), strcpy(device.type, type), strcpy(device.vendor, vendor);
  strcpy(device.architecture, architecture);
  device.max_work_group = max_work_group;
  device.is_emulated = strstr(name, "Emul") != NULL;
  const cl_int status = t_select_for(&choice, &device, &values);
  if (status) printf("%d %s@", status, choice.reason);
  else printf("%s %s %s %s %d@", t_level_name(choice.level),
              choice.entry ? choice.entry->device.name : "-", choice.config.group.text,
              choice.config.per_item.text, choice.is_same_case);
}
int main(void) {
  ask("A", "gpu", "nvidia", "sm_90", 100, 32);
  ask("A", "gpu", "nvidia", "sm_90", 9000, 32);
  ask("N", "gpu", "nvidia", "sm_90", 9000, 32);
  ask("N", "gpu", "nvidia", "sm_80", 9000, 32);
  ask("N", "gpu", "amd", "gfx1100", 100, 32);
  ask("N", "gpu", "arm", "", 5000, 32);
  ask("Emulator", "gpu", "arm", "", 100, 32);
  ask("A", "gpu", "nvidia", "sm_90", 1, 1024);
  ask("N", "cpu", "intel", "", 100, 20);
  ask("a10gx : Reference", "fpga", "intel", "", 100, 64);
  ask("s10gx : Reference", "fpga", "intel", "", 100, 64);
  ask("a10gx Emulator", "fpga", "intel", "", 100, 64);
  ask("N", "cpu", "intel", "", 100, 4);
  ask("A", "gpu", "nvidia", "sm_90", 0, 32);
})");
  CHECK(join(printed, "\n") == R"(device A 8 4 1
device A 64 4 0
architecture A 8 4 0
architecture B 16 4 0
vendor C 32 4 0
type C 32 4 1
device Emulator 8 4 1
baseline - 64 1 0
baseline - 16 2 0
device Arria 10 GX 1150 16 4 1
baseline - 64 2 0
baseline - 64 2 0
-9002 the work-group is too large for the device
-9001 length takes 1 or more)");
}

TEST_CASE("conv2d's baseline shrinks to a small device, and its header needs no libm") {
  const TunedHeader header =
      tuned_header(load_problem("conv2d"), {}, {.prefix = "t", .parameters_only = true});
  CHECK(header.text.find("math.h") == std::string::npos);
  CHECK(header.text.find("clEnqueue") == std::string::npos);
  CHECK(header.text.find("kernel void") == std::string::npos);
  const auto printed = printed_by(header.text, R"(#include "header.h"
int main(void) {
  t_device device = {"", "", "gpu", "arm", "arm", "", 0, 0, 0, 1, 1, 0, {1024, 1024, 64}, 0, 65536, 0, 0, 1, 0, 0};
  t_case values = t_default_case();
  for (int items = 1024; items >= 64; items /= 4) {
    t_choice choice;
    t_plan plan;
    device.max_work_group = items;
    device.local_bytes = 16 * items;
    if (t_select_for(&choice, &device, &values) || t_make_plan(&plan, &choice, NULL)) return 1;
    printf("%zu %d@", plan.launches[0].local[0] * plan.launches[0].local[1],
           (int64_t)plan.launches[0].local_bytes <= device.local_bytes);
    t_release_plan(&plan);
  }
})");
  CHECK(join(printed) == "1024 1, 256 1, 64 1");
}

TEST_CASE("a bad prefix and a winner outside the space are refused") {
  const Problem problem = doubling_problem();
  for (const char* prefix : {"2d", "a-b", "_x", "CL_"}) {
    CHECK(error_of([&] {
            (void)tuned_header(problem, {}, {.prefix = prefix});
          }).starts_with("the prefix"));
  }
  const Result stray =
      winner_on(described_gpu(), {{"length", 5}}, {{"GROUP", 64}, {"PER_ITEM", 4}});
  CHECK(error_of([&] { (void)tuned_header(problem, {stray}, {}); }).ends_with("sweep it again"));
}

TEST_CASE("an AMD design's commands keep the platform, the seed and the flags") {
  Target target = load_board("").target();
  target.vendor = "xilinx";
  target.platform = "Xilinx, xilinx_u280, seed 1, --note=a,b c";
  target.driver = "2.14, v++ 2022.2, board file 0";
  const Result result = winner_on(target, {{"length", 5}}, {{"GROUP", 8}, {"PER_ITEM", 4}});
  const TunedHeader header = tuned_header(doubling_problem(), {result}, {.stem = "x"});
  const std::string& script = header.texts.at("x-arria-10-gx-1150-length-5.sh");
  for (const char* part :
       {"--platform xilinx_u280", "'--note=a,b c' x-arria-10-gx-1150-length-5.cl",
        "DIRECTIVE=Explore", "-o x-arria-10-gx-1150-length-5.xclbin"}) {
    CHECK_MESSAGE(script.find(part) != std::string::npos, script);
  }
}

}  // namespace
}  // namespace cltune::testing

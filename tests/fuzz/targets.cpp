// libFuzzer's entry point for every parser; CLTUNE_FUZZ_TARGET picks one. A parser may accept an
// input or throw InputError. Anything else is a finding.

#include <algorithm>
#include <cstdint>
#include <functional>
#include <map>
#include <string>
#include <string_view>

#include "results/results_file.hpp"
#include "results/t4.hpp"
#include "tuner/draft/draft.hpp"
#include "tuner/estimate/board_file.hpp"
#include "tuner/fpga/report.hpp"
#include "tuner/io/exif.hpp"
#include "tuner/io/formats.hpp"
#include "tuner/io/text_matrix.hpp"
#include "tuner/search/recorded_space.hpp"
#include "tuner/space/enumerate.hpp"
#include "tuner/space/hardware_counts.hpp"
#include "tuner/space/planner.hpp"
#include "tuner/space/problem_file.hpp"
#include "tuner/space/source.hpp"
#include "tuner/support/error.hpp"
#include "tuner/support/files.hpp"
#include "tuner/support/text.hpp"

namespace cltune {
namespace {

void require(bool holds, const char* promise) {
  if (!holds) throw std::logic_error(promise);
}

void fuzz_json(std::string_view bytes) {
  (void)JsonNode::parse(normalise_text(bytes), "fuzz.json");
}

void fuzz_expression(std::string_view bytes) {
  const std::vector<Value> slots{8, 0, "gpu", 2.5, std::vector<Value>{1, 2, 4}};
  const Expression expression =
      Expression::parse(std::string(bytes), {"X", "Y", "device.type", "R", "L"}, "fuzz");
  const Expression folded = expression.specialised(slots, {true, false, true, false, true});
  const Value value = expression.evaluate(slots);
  try {
    require(folded.evaluate(slots) == value, "specialising keeps the value");
  } catch (const InputError&) {
    require(false, "specialising adds no error");
  }
}

ProblemFiles imagined_files() {
  return {[](const std::string& name, const std::vector<std::string>&) {
            if (!name.ends_with(".cl")) throw InputError("there is no file {}", name);
            return std::string("kernel_tuner grid_size_x block_size_y");
          },
          [](const std::string& name, bool is_raw) {
            return DataFile::holding(name, is_raw ? Array::zeros(ElementType::u8, {64})
                                                  : Array::zeros(ElementType::fp32, {4, 4}));
          }};
}

void make_small_contents(const Plan& plan) {
  for (const BufferPlan& buffer : plan.buffers) {
    for (const Contents* contents : {&buffer.initial, &buffer.expected}) {
      if (*contents && buffer.count() <= 64) {
        require(contents->make().bytes.size() == buffer.bytes(), "contents fill their buffer");
      }
    }
  }
}

/// A problem file or a T1 file, as far as a sweep takes it without a device.
void fuzz_problem(std::string_view bytes) {
  const Problem problem = parse_problem(normalise_text(bytes), "fuzz.json", imagined_files());
  const Target target{.name = "Imagined", .type = "gpu", .max_work_group = 256};
  const Space space(problem, select_cases(problem.case_fields, {}).front(), target);
  double combinations = 1;
  for (const Axis& axis : space.axes()) combinations *= static_cast<double>(axis.values.size());
  // Listing a large space is slow under the sanitisers, and runs no other code.
  Config config(space.axes().size());
  if (combinations <= 500) config = find_configs(space, Narrowing(space, {})).listed.at(0);
  if (space.broken_by(config) != nullptr) return;
  (void)work_of(space);
  const std::vector<Plan> plans = TrialPlanner(space).candidate(config);
  (void)fingerprint_of(plans);
  make_small_contents(plans.front());
  if (problem.hardware) (void)hardware_of(space, config);
}

/// Form feeds part the input into main.cl, a.h, b.h and so on.
void fuzz_source(std::string_view bytes) {
  const std::vector<std::string> texts = split(normalise_text(bytes), '\f');
  const FileReader read = [&](const std::filesystem::path& path) -> std::optional<std::string> {
    for (std::size_t i = 0; i < std::min<std::size_t>(texts.size(), 5); ++i) {
      const std::string name = i == 0 ? "main.cl" : fmt::format("{:c}.h", 'a' + i - 1);
      if (path.lexically_normal() == (i % 2 == 0 ? name : "include/" + name)) return texts[i];
    }
    return std::nullopt;
  };
  (void)flatten_source("main.cl", read, {"include", "."});
}

void fuzz_draft(std::string_view bytes) {
  const Draft draft = draft_problem(bytes, {.defines = {"SETTLED=2"}});
  try {
    (void)parse_problem(draft.text, "fuzz.json", imagined_files());
  } catch (const InputError& error) {
    throw std::logic_error(fmt::format("a draft must parse: {}\n{}", error.what(), draft.text));
  }
}

void check_whole(const Array& array) {
  std::size_t count = 1;
  for (const std::size_t side : array.shape) count *= side;
  require(array.bytes.size() == count * size_of(array.type), "an array has its shape's bytes");
}

void fuzz_npy(std::string_view bytes) {
  if (!bytes.starts_with(detail::kNpySignature)) return;
  const ArrayFile file = detail::decode_npy(bytes);
  check_whole(file.array);
  require(detail::decode_npy(detail::encode_npy(file)).array.bytes == file.array.bytes,
          "an NPY file reads back as written");
}

void fuzz_pnm(std::string_view bytes) {
  if (const auto start = bytes.substr(0, 2);
      start == "P2" || start == "P3" || start == "P5" || start == "P6") {
    check_whole(detail::decode_pnm(bytes).array);
  }
}

void fuzz_exif(std::string_view bytes) {
  if (const auto orientation = detail::exif_orientation(bytes)) {
    check_whole(detail::turned_upright(Array::zeros(ElementType::u8, {2, 3}), *orientation));
  }
}

void fuzz_weights(std::string_view bytes) {
  check_whole(detail::parse_text_matrix(normalise_text(bytes), "fuzz.csv"));
}

void fuzz_replay(std::string_view bytes) {
  const RecordedSpace space = parse_recorded_space(normalise_text(bytes), "fuzz.csv");
  require(space.optimum() > 0, "the optimum is a time");
  (void)prior_from(space, space);
}

Board builtin_board(const std::string& name) {
  static const std::vector<Board> boards = builtin_boards();
  if (name.empty()) throw InputError("there is no such board");
  return boards[name.size() % boards.size()];
}

void fuzz_board(std::string_view bytes) {
  const Board board = parse_board(normalise_text(bytes), "fuzz.json", builtin_board);
  (void)board.usable();
  (void)board.target();
}

void fuzz_report(std::string_view bytes) {
  (void)on_board(parse_report(normalise_text(bytes)), builtin_board("any"));
}

void fuzz_t4(std::string_view bytes) {
  T4File file = read_t4(normalise_text(bytes), "fuzz.json");
  if (!file.names_study) name_foreign_study(file.record.study, "fuzz", "Imagined", "gpu", {});
  (void)write_t4(file.record);
}

void fuzz_results(std::string_view bytes) {
  (void)write_results_file(read_results_file(normalise_text(bytes), "fuzz.json"), 3);
}

const std::map<std::string, std::function<void(std::string_view)>> kFuzzTargets{
    {"json", fuzz_json},       {"expression", fuzz_expression},
    {"problem", fuzz_problem}, {"t1", fuzz_problem},
    {"source", fuzz_source},   {"npy", fuzz_npy},
    {"pnm", fuzz_pnm},         {"exif", fuzz_exif},
    {"weights", fuzz_weights}, {"replay", fuzz_replay},
    {"board", fuzz_board},     {"report", fuzz_report},
    {"t4", fuzz_t4},           {"draft", fuzz_draft},
    {"results", fuzz_results}};

}  // namespace
}  // namespace cltune

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer's name.
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  static const auto target =
      cltune::kFuzzTargets.at(cltune::environment_variable("CLTUNE_FUZZ_TARGET"));
  try {
    target({reinterpret_cast<const char*>(data), size});
  } catch (const cltune::InputError&) {
    return 0;
  }
  return 0;
}

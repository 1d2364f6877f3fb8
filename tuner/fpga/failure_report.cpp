// Why a compile failed, from the compiler's output.

#include <algorithm>

#include "tuner/fpga/report_formats.hpp"
#include "tuner/support/text.hpp"

namespace cltune {
namespace report_formats {
namespace {

/// Phrases are in lower case.
struct FailureSign {
  CompileFailure failure;
  Words phrases;
  std::string resource;
};

const Words& machine_phrases() {
  static const Words kPhrases{"no space left on device", "disk quota exceeded", "out of memory",
                              "cannot allocate memory", "std::bad_alloc"};
  return kPhrases;
}

/// The most telling first: a driver ends with its general messages whatever the cause was, and
/// Quartus says that it cannot fit a design when it cannot route it.
const std::vector<FailureSign>& failure_signs() {
  using enum CompileFailure;
  static const std::vector<FailureSign> kSigns{
      {does_not_fit, {"(170012)", "labs to implement the design"}, "logic"},
      {does_not_fit, {"(184036)"}, "dsps"},
      {does_not_fit, {"(170040)", "(170048)", "can't place all ram cells"}, "ram_blocks"},
      {does_not_fit,
       {"(170011)", "utlz-1", "over-utilized", " 30-640]", " 30-487]", "design requires more",
        "required but only"}},
      {machine_fault, machine_phrases()},
      {machine_fault,
       {"license", "licence", "licensing", "flexlm", "flexnet", "(293007)", "(114016)",
        "insufficient memory", "not enough memory", "disk space", "disk full", "disk is full"}},
      {failed_timing,
       {"kernel fit error", "vpl 101-2]", "not meet timing", "failed to meet timing",
        "timing violation", "timing requirements not met", "(170143)", "(16618)", "can't route",
        "routing congestion", "not routable", "not legally routed", "partially-conflicted",
        "routing results verification failed"}},
      {does_not_fit,
       {"cannot fit kernel", "can't fit design", "(11802)", " 30-99]", " 30-4]",
        "placer could not place", "placer failed", "place_design error"}}};
  return kSigns;
}

bool mentions_any(std::string_view text, const Words& phrases) {
  return std::ranges::any_of(phrases,
                             [&](const std::string& phrase) { return mentions(text, phrase); });
}

/// In lower case, without a leading time stamp, and without paths, whose names could say anything.
std::string bare_log_line(std::string_view line) {
  if (line.starts_with('[')) line.remove_prefix(line.find(']') + 1);
  Words words = split(to_lower(trim(line)), ' ');
  std::erase_if(words, [](const std::string& word) {
    if (word.starts_with("//")) return false;
    return word.starts_with('/') || word.starts_with("'/") || word.starts_with("\"/");
  });
  return join(words, " ");
}

/// "k.cl:3:7: error: ...", which quotes the user's own words.
bool is_source_error(std::string_view line) {
  const std::size_t place = std::min(line.find(": error:"), line.find(": fatal error:"));
  return place != std::string_view::npos && place > 0 && line[place - 1] >= '0' &&
         line[place - 1] <= '9';
}

bool is_error_line(std::string_view bare) {
  for (const std::string_view start : {"aoc: ", "internal ", "fatal ", "compiler ", "llvm "}) {
    if (bare.starts_with(start)) bare.remove_prefix(start.size());
  }
  return bare.starts_with("error:") || (bare.starts_with("error (") && mentions(bare, "):"));
}

/// The system's complaints come through the compiler's helpers with no prefix.
bool is_system_complaint(std::string_view bare) {
  if (bare.starts_with("info") || bare.starts_with("warning") || mentions(bare, "//")) return false;
  if (bare.ends_with('.')) bare.remove_suffix(1);
  return bare == "killed" || std::ranges::any_of(machine_phrases(), [&](const std::string& phrase) {
           return bare.starts_with(phrase) || bare.ends_with(phrase);
         });
}

/// Looks only where the message names the resource: the advice after that names others.
std::string resource_named_in(std::string_view bare) {
  bare = bare.substr(0, std::min(bare.find("over-utilized"), bare.find(" than ")));
  if (mentions_any(bare, {" lut", " clb", " carry", " muxes", "combinational"})) return "logic";
  if (mentions(bare, " dsp")) return "dsps";
  if (mentions_any(bare, {" ramb", " bram", " uram", "block ram"})) return "ram_blocks";
  if (mentions_any(bare, {" register", " fdre", "flip flop"})) return "registers";
  return {};
}

}  // namespace

std::optional<Report> read_failed_log(const Text& text) {
  // Any program's log may have errors in it.
  if (!mentions_any(text.whole,
                    {"aoc: ", "Quartus", "Error (", "Cannot fit kernel", "Kernel fit error",
                     "not able to generate hardware", "OpenCL parser", "[v++ ", "[V++ ", "[XOCC ",
                     "[VPL ", "[HLS ", "[DRC ", "[Place ", "[Route ", "[Common "})) {
    return std::nullopt;
  }
  return find_failure(std::string(text.whole));
}

}  // namespace report_formats

std::optional<Report> find_failure(const std::string& log) {
  using namespace report_formats;
  const std::vector<FailureSign>& signs = failure_signs();
  std::optional<Report> report;
  std::size_t best_rank = 0;
  for (const std::string& line : split(log, '\n')) {
    const std::string bare = bare_log_line(line);
    Report found{.kind = Report::Kind::failed,
                 .format = "compiler log",
                 .failure = CompileFailure::compiler_error};
    std::size_t rank = signs.size();
    if (!is_source_error(line)) {
      const bool complaint = is_system_complaint(bare);
      if (!complaint && !is_error_line(bare)) continue;
      const auto sign = std::ranges::find_if(signs, [&](const FailureSign& candidate) {
        return complaint ? candidate.failure == CompileFailure::machine_fault
                         : mentions_any(bare, candidate.phrases);
      });
      rank = sign - signs.begin();
      if (sign != signs.end()) found.failure = sign->failure;
      if (found.failure == CompileFailure::does_not_fit) {
        found.exhausted_resource =
            sign->resource.empty() ? resource_named_in(bare) : sign->resource;
      }
    }
    if (report && rank >= best_rank) continue;
    found.message = line;
    report = std::move(found);
    best_rank = rank;
  }
  return report;
}

}  // namespace cltune

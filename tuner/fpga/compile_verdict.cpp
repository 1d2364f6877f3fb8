#include "tuner/fpga/compile_verdict.hpp"

#include <algorithm>
#include <array>
#include <csignal>
#include <fstream>
#include <sstream>

#include "tuner/support/child_process.hpp"
#include "tuner/support/error.hpp"
#include "tuner/support/text.hpp"

namespace cltune {
namespace fs = std::filesystem;
namespace {

constexpr int kShellSignalBase = 128;
constexpr int kShellCannotRun = 126;
constexpr int kShellNotFound = 127;
/// Signals that come from outside, and so say nothing about the design.
constexpr std::array kOutsideSignals{SIGKILL, SIGTERM, SIGHUP, SIGINT, SIGXCPU, SIGXFSZ};

/// Logs of place and route can be huge, and their errors come last.
std::string end_of_log(const fs::path& path) {
  constexpr std::streamoff kMostBytes = 4 << 20;
  std::ifstream file(path, std::ios::binary | std::ios::ate);
  if (!file) return {};
  file.seekg(std::max<std::streamoff>(0, file.tellg() - kMostBytes));
  std::ostringstream text;
  text << file.rdbuf();
  return text.str();
}

bool says_quartus_is_missing(const std::string& line) {
  constexpr std::array kPhrases{"not on the path", "not found",  "not installed", "not set",
                                "cannot find",     "can't find", "unable to find"};
  return contains_ignoring_case(line, "quartus") && !contains_ignoring_case(line, "licen") &&
         std::ranges::any_of(
             kPhrases, [&](const char* phrase) { return contains_ignoring_case(line, phrase); });
}

bool is_disk_nearly_full(const fs::path& folder) {
  constexpr std::uintmax_t kLeastBytes = 16 << 20;
  std::error_code error;
  const fs::space_info space = fs::space(folder, error);
  return !error && space.capacity > 0 && space.available < kLeastBytes;
}

CompileVerdict verdict_of(CompileFailure failure, std::string message, bool may_pass = false) {
  return {.result = {.failure = failure, .message = std::move(message)},
          .worth_retrying = may_pass};
}

/// `ending` is what to say if the logs do not tell more.
CompileVerdict explain_compile_failure(const fs::path& folder, const CompileFlow& flow,
                                       const std::string& ending) {
  const std::string printed = end_of_log(folder / kCompileLog);
  const std::vector<std::string> lines = split(trim(printed), '\n');
  std::string logs = printed;
  for (const fs::path& log : flow.logs) logs += "\n" + end_of_log(folder / log);
  const std::optional<Report> told = find_failure(logs);
  const CompileFailure failure = told ? told->failure.value_or(CompileFailure::compiler_error)
                                      : CompileFailure::compiler_error;

  if (failure != CompileFailure::does_not_fit && failure != CompileFailure::failed_timing) {
    if (const auto line = std::ranges::find_if(lines, says_quartus_is_missing);
        line != lines.end()) {
      return verdict_of(CompileFailure::machine_fault,
                        fmt::format("Quartus Prime is missing ({:.200}); install it and set "
                                    "QUARTUS_ROOTDIR_OVERRIDE to its quartus folder",
                                    *line));
    }
    // A compiler on a full disk may be unable to say so.
    if (is_disk_nearly_full(folder) || contains_ignoring_case(logs, "no space left") ||
        contains_ignoring_case(logs, "quota exceeded")) {
      return verdict_of(CompileFailure::machine_fault,
                        "the disk is full; make room, or choose another with --compile-cache");
    }
  }
  if (!told) {
    return verdict_of(failure, lines.back().empty()
                                   ? ending
                                   : fmt::format("{}, after \"{:.300}\"", ending, lines.back()));
  }
  CompileVerdict verdict =
      verdict_of(failure, told->message, failure == CompileFailure::machine_fault);
  verdict.result.exhausted_resource = told->exhausted_resource;
  return verdict;
}

CompileVerdict judge_compile_ending(const fs::path& folder, int status, const CompileFlow& flow,
                                    const CompileRequest& request, const Board& board) {
  const std::string& name = flow.commands.front().front();
  if (status == 0) {
    try {
      CompileResult result{.figures = flow.read_figures(folder, request, board)};
      if (!flow.bitstream.empty()) {
        result.bitstream = folder / flow.bitstream;
        if (!fs::is_regular_file(result.bitstream) || fs::is_empty(result.bitstream)) {
          throw Error("it made no {}", flow.bitstream.string());
        }
      }
      return {.result = std::move(result)};
    } catch (const Error& error) {
      return explain_compile_failure(
          folder, flow, fmt::format("{} exited with code 0, but {}", name, error.what()));
    }
  }
  const bool signalled = status > kShellSignalBase && status < kShellSignalBase + NSIG;
  const ExitStatus exit =
      signalled ? ExitStatus{.signal = status - kShellSignalBase} : ExitStatus{.code = status};
  const std::string ending = fmt::format("{} {}", name, exit.describe());
  if (std::ranges::count(kOutsideSignals, exit.signal) > 0) {
    return verdict_of(CompileFailure::machine_fault,
                      exit.signal == SIGKILL ? ending + ", perhaps for lack of memory" : ending,
                      true);
  }
  if (status == kShellCannotRun || status == kShellNotFound) {
    return verdict_of(CompileFailure::machine_fault,
                      fmt::format("{}: it or one of its tools cannot be run", ending));
  }
  return explain_compile_failure(folder, flow, ending);
}

}  // namespace

CompileVerdict judge_compile(const fs::path& folder, std::optional<int> status,
                             const CompileFlow& flow, const CompileRequest& request,
                             const Board& board) {
  if (!status) {
    return verdict_of(CompileFailure::machine_fault,
                      "the compile was ended from outside, or the disk is full", true);
  }
  CompileVerdict verdict = judge_compile_ending(folder, *status, flow, request, board);
  std::string& message = verdict.result.message;
  for (const fs::path& spelling : {fs::weakly_canonical(folder), folder}) {
    const std::string prefix = spelling.string() + "/";
    for (auto at = message.find(prefix); at != std::string::npos; at = message.find(prefix, at)) {
      message.erase(at, prefix.size());
    }
  }
  return verdict;
}

}  // namespace cltune

#include "tuner/cli/progress_display.hpp"

#include <fmt/core.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "tuner/cli/console.hpp"
#include "tuner/support/files.hpp"

namespace cltune::cli {
namespace {

std::string status_of(const Progress& progress) {
  std::string text = fmt::format("{} {}", progress.activity, progress.trials_done);
  if (progress.trials_planned) text += fmt::format("/{}", *progress.trials_planned);
  if (progress.activity == "probing") text = "measuring the device's limits";
  if (progress.best_ms) text += ", best " + format_figure(progress.best_ms, " ms");
  if (progress.seconds_left)
    text += fmt::format(", {} left", format_duration(*progress.seconds_left));
  return text;
}

std::string bar_of(const Progress& progress) {
  constexpr std::size_t kCells = 20;
  const auto filled = static_cast<std::size_t>(progress.fraction_done * kCells);
  const std::string bar = fmt::format("[{:.<{}}] {:3.0f}%  {}", std::string(filled, '#'), kCells,
                                      100 * progress.fraction_done, status_of(progress));
  winsize window{};
  ::ioctl(STDERR_FILENO, TIOCGWINSZ, &window);
  // A line that wraps could not be erased.
  return bar.substr(0, window.ws_col > 0 ? window.ws_col - 1 : 79);
}

}  // namespace

ProgressDisplay::ProgressDisplay()
    : on_terminal_(::isatty(STDERR_FILENO) != 0 && environment_variable("TERM") != "dumb") {}

void ProgressDisplay::erase_bar() {
  if (std::exchange(bar_is_shown_, false)) std::fputs("\r\x1B[K", stderr);
}

void ProgressDisplay::on_note(const std::string& text) {
  erase_bar();
  print_note(text);
}

void ProgressDisplay::on_progress(const Progress& progress) {
  const auto now = std::chrono::steady_clock::now();
  if (std::exchange(case_number_, progress.case_number) != progress.case_number) {
    erase_bar();
    fmt::print(stderr, "case {} of {}: {}\n", progress.case_number, progress.case_count,
               printable(progress.subject));
    if (!on_terminal_) last_shown_ = now;
  }
  if (now - last_shown_ < std::chrono::milliseconds(on_terminal_ ? 100 : 5000)) return;
  last_shown_ = now;
  if (on_terminal_) {
    fmt::print(stderr, "\r{}\x1B[K", bar_of(progress));
    bar_is_shown_ = true;
  } else {
    fmt::print(stderr, "  {}\n", status_of(progress));
  }
}

}  // namespace cltune::cli

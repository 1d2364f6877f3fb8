#include "tuner/cli/progress_display.hpp"

#include <fmt/core.h>
#include <poll.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <iostream>
#include <utility>

#include "tuner/cli/console.hpp"
#include "tuner/support/files.hpp"
#include "tuner/support/text.hpp"

namespace cltune::cli {
namespace {

std::string status_of(const Progress& progress) {
  std::string text = progress.activity;
  if (progress.trials_planned || progress.trials_done > 0)
    text += fmt::format(" {}", progress.trials_done);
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

ProgressDisplay::ProgressDisplay(bool yes, const std::atomic<bool>* stop)
    : yes_(yes),
      stop_(stop),
      on_terminal_(::isatty(STDERR_FILENO) != 0 && environment_variable("TERM") != "dumb") {}

void ProgressDisplay::erase_bar() {
  if (std::exchange(bar_is_shown_, false)) std::fputs("\r\x1B[K", stderr);
}

void ProgressDisplay::on_note(const std::string& text) {
  erase_bar();
  print_note(text);
}

bool ProgressDisplay::approves(const std::string& plan) {
  on_note("due: " + plan);
  if (yes_ || ::isatty(STDIN_FILENO) == 0) return yes_;
  std::fputs("Start them? [y/N] ", stderr);
  for (pollfd input{STDIN_FILENO, POLLIN, 0}; ::poll(&input, 1, 200) <= 0;) {
    if (*stop_) return false;
  }
  std::string answer;
  std::getline(std::cin, answer);
  answer = to_lower(trim(answer));
  return answer == "y" || answer == "yes";
}

void ProgressDisplay::on_progress(const Progress& progress) {
  using namespace std::chrono_literals;
  const auto now = std::chrono::steady_clock::now();
  std::string subject = printable(progress.subject);
  if (progress.case_number > 0) {
    subject = fmt::format("case {} of {}: {}", progress.case_number, progress.case_count, subject);
  }
  if (std::exchange(subject_, subject) != subject) {
    erase_bar();
    fmt::print(stderr, "{}\n", subject);
    subject_start_ = now;
    if (!on_terminal_) last_shown_ = now;
  }
  // Lines come more and more rarely, so that a compile of hours does not fill a log.
  const auto interval = on_terminal_ ? 100ms : 5s + (now - subject_start_) / 10;
  if (now - last_shown_ < interval) return;
  last_shown_ = now;
  if (on_terminal_) {
    fmt::print(stderr, "\r{}\x1B[K", bar_of(progress));
    bar_is_shown_ = true;
  } else {
    fmt::print(stderr, "  {}\n", status_of(progress));
  }
}

}  // namespace cltune::cli

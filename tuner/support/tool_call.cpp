#include "tuner/support/tool_call.hpp"

#include <fcntl.h>

#include <thread>

#include "tuner/support/child_process.hpp"
#include "tuner/support/descriptor.hpp"
#include "tuner/support/error.hpp"
#include "tuner/support/files.hpp"
#include "tuner/support/text.hpp"

namespace cltune {

ToolAnswer ask_tool(const std::vector<std::string>& arguments, std::chrono::milliseconds patience) {
  const TemporaryFolder folder;
  const std::filesystem::path printed = folder / "printed";
  const Descriptor file(::open(printed.c_str(), O_WRONLY | O_CREAT | O_CLOEXEC, 0600));
  const std::string command = fmt::format("`{}`", join(arguments, " "));
  try {
    ChildProcess tool({.arguments = arguments,
                       .descriptors = {{file.get(), STDOUT_FILENO}, {file.get(), STDERR_FILENO}},
                       .folder = folder.path()});
    const auto deadline = std::chrono::steady_clock::now() + patience;
    while (!tool.poll()) {
      if (std::chrono::steady_clock::now() > deadline) {
        return {.trouble = fmt::format("{} gave no answer in {:g} s", command,
                                       std::chrono::duration<double>(patience).count()),
                .hung = true};
      }
      std::this_thread::sleep_for(std::chrono::milliseconds(5));
    }
    const ExitStatus status = tool.kill();
    ToolAnswer answer{.output = read_file(printed)};
    if (status.code != 0 || status.signal != 0) {
      const std::string last_line = split(trim(answer.output), '\n').back();
      answer.trouble = fmt::format("{} {}{}{:.300}", command, status.describe(),
                                   last_line.empty() ? "" : ": ", last_line);
    }
    return answer;
  } catch (const Error& error) {
    return {.trouble = error.what()};
  }
}

}  // namespace cltune

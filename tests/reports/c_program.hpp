#pragma once

#include <doctest/doctest.h>
#include <fmt/core.h>

#include <cstdlib>
#include <string>
#include <vector>

#include "tuner/support/files.hpp"
#include "tuner/support/text.hpp"

namespace cltune::testing {

/// Compiles `program`, which may include "header.h", and gives what it prints between the "@"s.
/// The sanitisers make a leak, a stray access or an overflow fail the test.
inline std::vector<std::string> printed_by(const std::string& header, const std::string& program,
                                           const std::string& libraries = "") {
  const TemporaryFolder folder;
  write_file(folder / "header.h", header);
  write_file(folder / "main.c", program);
  const std::string command = fmt::format(
      "cd '{}' && (gcc -std=c99 -Wall -Wextra -Wpedantic -Wshadow -Werror -I. "
      "-I'{}/tests/reports' -fsanitize=address,undefined -fno-sanitize-recover=all main.c {} "
      "&& ./a.out) > printed 2>&1",
      folder.path().string(), CLTUNE_SOURCE_DIR, libraries);
  const int status = std::system(command.c_str());  // NOLINT: the command is the test's own.
  const std::string printed = read_file(folder / "printed");
  REQUIRE_MESSAGE(status == 0, printed.substr(printed.size() > 4000 ? printed.size() - 4000 : 0));
  std::vector<std::string> pieces = split(printed, '@');
  pieces.pop_back();
  return pieces;
}

}  // namespace cltune::testing

#include "tuner/runtime/kernel_usage.hpp"

#include <algorithm>

#include "tuner/support/text.hpp"

namespace cltune {
namespace {

std::optional<double> number_before(std::string_view text, std::string_view words) {
  const std::size_t end = text.find(words);
  if (end == std::string_view::npos) return std::nullopt;
  const std::string_view head = text.substr(0, end);
  const auto number = parse_integer(head.substr(head.find_last_not_of("0123456789") + 1));
  return number ? std::optional(static_cast<double>(*number)) : std::nullopt;
}

}  // namespace

void KernelUsage::include(const KernelUsage& other) {
  for (const auto figure : {&KernelUsage::registers, &KernelUsage::spilled_bytes,
                            &KernelUsage::private_bytes, &KernelUsage::local_bytes}) {
    this->*figure = std::max(this->*figure, other.*figure);
  }
}

KernelUsage read_nvidia_usage(std::string_view log, const std::string& kernel) {
  const std::string heading = "entry function '";
  const std::size_t start = log.find(heading + kernel + "'");
  if (start == std::string_view::npos) return {};
  log.remove_prefix(start + heading.size());
  log = log.substr(0, log.find(heading));
  return {.registers = number_before(log, " registers"),
          .spilled_bytes = number_before(log, " bytes spill stores"),
          .private_bytes = number_before(log, " bytes stack frame")};
}

}  // namespace cltune

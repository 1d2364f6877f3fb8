#pragma once

#include <functional>
#include <map>
#include <string>
#include <vector>

#include "results/records.hpp"

namespace cltune {

/// The bytes of the program of a winner that is not an FPGA's.
using BinarySource = std::function<std::string(const Result&)>;

struct HeaderOptions {
  /// Starts every name in the header; empty for one made from the problem's name.
  std::string prefix;
  /// Leaves the source and the launch code out.
  bool parameters_only = false;
  /// The header's file name without its extension, which also starts those of the files beside it.
  std::string stem;
  /// If it is given, the binaries go beside the header, which can then load them.
  BinarySource binary_of;
};

struct TunedHeader {
  std::string text;
  /// What goes beside the header by file name: texts and binaries, and bitstreams to copy.
  std::map<std::string, std::string> texts;
  std::map<std::string, std::string> copies;
  std::vector<std::string> notes;
};

/// `winners` are current results of `problem`, at most one for each device and case, in any order.
/// Throws InputError.
[[nodiscard]] TunedHeader tuned_header(const Problem& problem, const std::vector<Result>& winners,
                                       const HeaderOptions& options);

}  // namespace cltune

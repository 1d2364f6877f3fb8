#pragma once

#include <filesystem>
#include <optional>
#include <vector>

#include "tuner/fpga/compile.hpp"
#include "tuner/fpga/toolchain.hpp"

namespace cltune {

/// `$CLTUNE_FPGA_CACHE`, else fpga-cache in the user's data folder.
[[nodiscard]] std::filesystem::path default_compile_cache();

/// A folder of finished compiles, failed ones too, that can be carried to another machine.
class CompileCache {
 public:
  /// Creates nothing until something is added.
  explicit CompileCache(std::filesystem::path folder);

  [[nodiscard]] const std::filesystem::path& folder() const { return folder_; }

  /// The result of this very request by this version of the compiler.
  [[nodiscard]] std::optional<CompileResult> find(const CompileRequest& request,
                                                  const Toolchain& toolchain) const;

  /// For a machine without the compiler: the working bitstream with the highest clock that any
  /// version, seed and flags made of the request's source, options and copies for its package.
  [[nodiscard]] std::optional<CompileResult> find_bitstream(const CompileRequest& request) const;

 private:
  std::filesystem::path folder_;
};

}  // namespace cltune

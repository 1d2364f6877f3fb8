#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "tuner/fpga/compile.hpp"
#include "tuner/fpga/toolchain.hpp"

namespace cltune {

/// `$CLTUNE_FPGA_CACHE`, else fpga-cache in the user's data folder.
[[nodiscard]] std::filesystem::path default_compile_cache();

/// Equal for requests that make the same compile. The seed counts only in a full one.
[[nodiscard]] std::string compile_key(const CompileRequest& request, const Toolchain& toolchain);

/// A folder of finished compiles, failed ones too, that can be carried to another machine.
class CompileCache {
 public:
  /// Creates nothing until something is added.
  explicit CompileCache(std::filesystem::path folder);

  [[nodiscard]] const std::filesystem::path& folder() const { return folder_; }

  /// The result of this very request by this version of the compiler. A damaged entry is none.
  [[nodiscard]] std::optional<CompileResult> find(const CompileRequest& request,
                                                  const Toolchain& toolchain) const;

  /// For a machine without the compiler: the working bitstream with the highest clock that any
  /// version, seed and flags made of the request's source, options and copies for its package.
  /// Throws InputError if there are only damaged ones.
  [[nodiscard]] std::optional<CompileResult> find_bitstream(const CompileRequest& request) const;

  /// The packages that it has bitstreams for, sorted.
  [[nodiscard]] std::vector<std::string> packages() const;

  /// Adds or replaces an entry in one step, and returns it as find() would. It keeps copies of the
  /// result's bitstream and of those `files` that exist in `work`, a folder inside the cache that
  /// the caller has to itself. Throws InputError if it cannot write.
  [[nodiscard]] CompileResult add(const CompileRequest& request, const Toolchain& toolchain,
                                  const CompileResult& result, const std::filesystem::path& work,
                                  const std::vector<std::filesystem::path>& files) const;

 private:
  std::filesystem::path folder_;
};

}  // namespace cltune

#pragma once

#include <string>

#include "tuner/support/error.hpp"

namespace cltune {

/// "clEnqueueNDRangeKernel failed with CL_OUT_OF_RESOURCES (-5)".
class OpenClError : public Error {
 public:
  OpenClError(const std::string& call, int code);

  /// The machine ran out of memory, which says nothing about the kernel.
  [[nodiscard]] bool is_lack_of_memory() const;

 private:
  int code_;
};

}  // namespace cltune

#pragma once

#include <memory>
#include <vector>

#include "tuner/space/plan.hpp"
#include "tuner/support/descriptor.hpp"

namespace cltune {

/// Plans for other processes. Their buffers' Contents are made once, into a file in memory that
/// all workers read, since messages of that size would be slow.
class PackedPlans {
 public:
  /// Throws InputError if some contents cannot be made.
  explicit PackedPlans(std::vector<Plan> plans);

  /// For unpack_plans(), whose plans can make their contents while this object lives.
  [[nodiscard]] const Json& message() const { return *message_; }

 private:
  std::shared_ptr<const Json> message_;
  std::vector<Descriptor> files_;
};

[[nodiscard]] std::vector<Plan> unpack_plans(const Json& message);

}  // namespace cltune

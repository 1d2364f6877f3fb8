#pragma once

#include <map>
#include <memory>
#include <span>
#include <vector>

#include "tuner/space/plan.hpp"
#include "tuner/support/descriptor.hpp"

namespace cltune {

/// A file in memory.
class MemoryFile {
 public:
  /// These throw Error.
  MemoryFile();
  void append(std::span<const std::byte> bytes);

  /// By which other processes of this user can read it while it lives.
  [[nodiscard]] std::string path() const;

 private:
  Descriptor file_;
};

/// By the keys of their Contents.
using MemoryFiles = std::map<std::string, MemoryFile>;

/// Plans for other processes. Their buffers' Contents are made once, into a file in memory that
/// all workers read, since messages of that size would be slow.
class PackedPlans {
 public:
  /// Throws InputError if some contents cannot be made.
  explicit PackedPlans(std::vector<Plan> plans);
  /// From the "plans" of another machine's message(), and copies of its files.
  PackedPlans(Json plans, MemoryFiles files);

  [[nodiscard]] const MemoryFiles& files() const { return files_; }
  /// For unpack_plans(), whose plans can make their contents while this object lives.
  [[nodiscard]] const Json& message() const { return *message_; }

 private:
  void compose(Json plans);

  std::shared_ptr<const Json> message_;
  MemoryFiles files_;
};

[[nodiscard]] std::vector<Plan> unpack_plans(const Json& message);

}  // namespace cltune

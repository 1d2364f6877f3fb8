#pragma once

#include <functional>
#include <map>
#include <string>
#include <vector>

#include "tuner/runtime/program_cache.hpp"
#include "tuner/runtime/runtime.hpp"

namespace cltune {

/// A network's programs, each built once, and taken from the cache where that has them.
class LayerPrograms {
 public:
  using Progress = std::function<void(std::size_t number, std::size_t count)>;

  /// The runtime must outlive it.
  LayerPrograms(Runtime& runtime, Progress on_compile);

  /// Builds those that are new. A failure is kept for get().
  void build(const std::vector<const Program*>& programs);
  /// Throws what building it threw.
  [[nodiscard]] BuiltProgram get(const Program& program) const;

  /// For a program that failed to run. Says whether it came from the cache.
  bool recompile_if_cached(const Program& program);

  /// Puts what was compiled into the cache. Call it once the programs have run: PoCL compiles a
  /// kernel for its work-group size at the first launch, and only a later binary holds that.
  void save();

 private:
  struct Entry {
    BuiltProgram built;
    std::exception_ptr failure;
    bool is_cached = false;
  };

  [[nodiscard]] std::string key_of(const Program& program) const;
  [[nodiscard]] Entry compile(const Program& program);

  Runtime& runtime_;
  Progress on_compile_;
  ProgramCache cache_;
  std::map<std::string, Entry> entries_;
};

}  // namespace cltune

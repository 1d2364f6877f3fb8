#include "tuner/network/layer_programs.hpp"

#include <algorithm>
#include <atomic>
#include <thread>

namespace cltune {
namespace {

std::size_t compiler_threads(const Target& target) {
  // PoCL compiles under one lock. Each compiler takes a few hundred MiB.
  if (target.emulated || target.runtime == "pocl") return 1;
  return std::clamp(std::thread::hardware_concurrency(), 1U, 8U);
}

}  // namespace

LayerPrograms::LayerPrograms(Runtime& runtime, Progress on_compile)
    : runtime_(runtime),
      on_compile_(std::move(on_compile)),
      cache_(runtime.target().emulated ? "" : ProgramCache::default_folder()) {}

std::string LayerPrograms::key_of(const Program& program) const {
  return ProgramCache::key_of(program, runtime_.target());
}

LayerPrograms::Entry LayerPrograms::compile(const Program& program) {
  try {
    // Some drivers print warnings, which are of no use to whoever runs a model.
    return {.built = runtime_.build({program.macros, program.source, program.options + " -w"})};
  } catch (...) {
    return {.failure = std::current_exception()};
  }
}

void LayerPrograms::build(const std::vector<const Program*>& programs) {
  std::vector<std::pair<const Program*, Entry*>> missing;
  for (const Program* program : programs) {
    const auto [found, is_new] = entries_.try_emplace(key_of(*program));
    if (!is_new) continue;
    Entry& entry = found->second;
    entry.built = cache_.load(runtime_, *program);
    entry.is_cached = entry.built != nullptr;
    if (!entry.is_cached) missing.emplace_back(program, &entry);
  }
  std::atomic<std::size_t> next = 0;
  const auto compile_the_rest = [&](const Progress& progress) {
    for (std::size_t i = next++; i < missing.size(); i = next++) {
      if (progress) progress(i + 1, missing.size());
      *missing[i].second = compile(*missing[i].first);
    }
  };
  std::vector<std::jthread> helpers(
      std::clamp<std::size_t>(missing.size(), 1, compiler_threads(runtime_.target())) - 1);
  for (std::jthread& helper : helpers) helper = std::jthread(compile_the_rest, nullptr);
  compile_the_rest(on_compile_);
}

BuiltProgram LayerPrograms::get(const Program& program) const {
  const Entry& entry = entries_.at(key_of(program));
  if (entry.failure) std::rethrow_exception(entry.failure);
  return entry.built;
}

bool LayerPrograms::recompile_if_cached(const Program& program) {
  const auto found = entries_.find(key_of(program));
  if (found == entries_.end() || !found->second.is_cached) return false;
  cache_.forget(found->first);
  found->second = compile(program);
  return true;
}

void LayerPrograms::save() {
  bool has_grown = false;
  for (auto& [key, entry] : entries_) {
    if (entry.is_cached || !entry.built || !cache_.can_keep()) continue;
    try {
      cache_.keep(key, Runtime::binary_of(entry.built));
      has_grown = true;
    } catch (const Error&) {
      // It is compiled again next time.
    }
  }
  if (has_grown) cache_.trim();
}

}  // namespace cltune

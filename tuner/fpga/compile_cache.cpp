#include "tuner/fpga/compile_cache.hpp"

#include <unistd.h>

#include <algorithm>
#include <array>
#include <set>

#include "tuner/fpga/compile_flow.hpp"
#include "tuner/support/error.hpp"
#include "tuner/support/files.hpp"
#include "tuner/support/hash.hpp"
#include "tuner/support/json.hpp"

// An entry is the folder <stage>/<design>/<compile key>/. Its manifest names only files beside it.

namespace cltune {
namespace fs = std::filesystem;
namespace {

constexpr const char* kManifestFile = "manifest.json";
/// In the order of CompileFailure.
constexpr std::array<std::string_view, 4> kManifestFailures{"does_not_fit", "failed_timing",
                                                            "compiler_error", "machine_fault"};

/// What makes two bitstreams do the same on the same card. Caches outlive releases: never change
/// it.
std::string design_key(const CompileRequest& request) {
  const std::set<std::string> kernels(request.kernels.begin(), request.kernels.end());
  return fingerprint(to_text(Json::array(
      {fingerprint(request.source), request.options, kernels, request.copies, request.package})));
}

const char* stage_folder(CompileStage stage) {
  return stage == CompileStage::full ? "full" : "estimate";
}

fs::path design_folder(const fs::path& cache, const CompileRequest& request) {
  return cache / stage_folder(request.stage) / design_key(request);
}

/// Sorted; none if the folder cannot be read.
std::set<fs::path> cache_subfolders(const fs::path& folder) {
  std::error_code ignored;
  return {fs::directory_iterator(folder, ignored), fs::directory_iterator()};
}

Json manifest_of(const CompileRequest& request, const CompileResult& result) {
  Json manifest{{"label", request.label},
                {"package", request.package},
                {"kernels", request.kernels},
                {"copies", request.copies},
                {"seed", json_or_null(request.seed)},
                {"compiler", result.compiler},
                {"commands", result.commands},
                {"seconds", result.seconds},
                {"timed_out", result.timed_out},
                {"exhausted_resource", result.exhausted_resource},
                {"message", result.message},
                {"figures", Json::object()}};
  if (result.failure) {
    manifest["failure"] = kManifestFailures.at(static_cast<std::size_t>(*result.failure));
  }
  for (const FpgaFigure& figure : kFpgaFigures) {
    if (const auto& value = result.figures.*figure.member) {
      manifest["figures"][std::string(figure.name)] = *value;
    }
  }
  return manifest;
}

/// Throws Error if any of it is missing or changed.
CompileResult read_cache_entry(const fs::path& entry) {
  try {
    const Json manifest = Json::parse(read_file(entry / kManifestFile));
    CompileResult result;
    manifest.at("compiler").get_to(result.compiler);
    manifest.at("commands").get_to(result.commands);
    manifest.at("seconds").get_to(result.seconds);
    manifest.at("timed_out").get_to(result.timed_out);
    manifest.at("exhausted_resource").get_to(result.exhausted_resource);
    manifest.at("message").get_to(result.message);
    if (manifest.contains("failure")) {
      const auto* known =
          std::ranges::find(kManifestFailures, manifest.at("failure").get<std::string>());
      result.failure = known == kManifestFailures.end()
                           ? CompileFailure::compiler_error
                           : static_cast<CompileFailure>(known - kManifestFailures.begin());
    }
    for (const FpgaFigure& figure : kFpgaFigures) {
      const Json value = manifest.at("figures").value(std::string(figure.name), Json());
      if (!value.is_null()) result.figures.*figure.member = value.get<double>();
    }
    if (!result.worked()) {
      result.message += fmt::format("; the log is {}", (entry / kCompileLog).string());
    }
    if (manifest.contains("bitstream")) {
      const Json& bitstream = manifest.at("bitstream");
      result.bitstream = entry / fs::path(bitstream.at("file").get<std::string>()).filename();
      const std::string bytes = read_file(result.bitstream);
      if (fingerprint(bytes) != bitstream.at("fingerprint").get<std::string>()) {
        throw Error("{} ({} bytes) is not the bitstream that was compiled ({} bytes)",
                    result.bitstream.string(), bytes.size(),
                    bitstream.at("bytes").get<std::size_t>());
      }
    }
    return result;
  } catch (const Json::exception&) {
    throw Error("{} is incomplete", (entry / kManifestFile).string());
  }
}

}  // namespace

fs::path default_compile_cache() {
  const fs::path chosen = environment_variable("CLTUNE_FPGA_CACHE");
  return chosen.empty() ? user_data_folder() / "fpga-cache" : chosen;
}

std::string compile_key(const CompileRequest& request, const Toolchain& toolchain) {
  const Json seed = request.stage == CompileStage::full ? json_or_null(request.seed) : Json();
  return fingerprint(
      to_text(Json::array({design_key(request), stage_folder(request.stage), toolchain.name,
                           toolchain.version, seed, request.flags})));
}

CompileCache::CompileCache(fs::path folder) : folder_(std::move(folder)) {
  if (folder_.empty()) throw InputError("the compile cache needs the name of a folder");
  folder_ = fs::absolute(folder_);
}

std::optional<CompileResult> CompileCache::find(const CompileRequest& request,
                                                const Toolchain& toolchain) const {
  try {
    return read_cache_entry(design_folder(folder_, request) / compile_key(request, toolchain));
  } catch (const Error&) {
    return std::nullopt;
  }
}

std::optional<CompileResult> CompileCache::find_bitstream(const CompileRequest& request) const {
  std::optional<CompileResult> best;
  std::string damage;
  for (const fs::path& entry :
       cache_subfolders(folder_ / stage_folder(CompileStage::full) / design_key(request))) {
    if (std::error_code ignored; !fs::is_directory(entry, ignored)) continue;
    try {
      CompileResult result = read_cache_entry(entry);
      if (!result.bitstream.empty() &&
          (!best || result.figures.fmax_mhz > best->figures.fmax_mhz)) {
        best = std::move(result);
      }
    } catch (const Error& error) {
      damage = fmt::format("{}; copy or delete {}", error.what(), entry.string());
    }
  }
  if (!best && !damage.empty()) throw InputError("the compile cache is damaged: {}", damage);
  return best;
}

std::vector<std::string> CompileCache::packages() const {
  std::set<std::string> names;
  for (const fs::path& design : cache_subfolders(folder_ / stage_folder(CompileStage::full))) {
    for (const fs::path& entry : cache_subfolders(design)) {
      if (::access((entry / kManifestFile).c_str(), R_OK) != 0) continue;
      const Json manifest = Json::parse(read_file(entry / kManifestFile), nullptr, false);
      if (manifest.contains("bitstream") && manifest.value("package", Json()).is_string()) {
        names.insert(manifest.at("package").get<std::string>());
      }
    }
  }
  return {names.begin(), names.end()};
}

CompileResult CompileCache::add(const CompileRequest& request, const Toolchain& toolchain,
                                const CompileResult& result, const fs::path& work,
                                const std::vector<fs::path>& files) const {
  const fs::path entry = design_folder(folder_, request) / compile_key(request, toolchain);
  const fs::path draft = work / "entry";
  try {
    fs::remove_all(draft);
    fs::create_directories(draft);
    for (const fs::path& file : files) {
      if (fs::is_regular_file(work / file)) fs::copy_file(work / file, draft / file.filename());
    }
    Json manifest = manifest_of(request, result);
    if (!result.bitstream.empty()) {
      const std::string bytes = read_file(result.bitstream);
      write_file(draft / result.bitstream.filename(), bytes);
      manifest["bitstream"] = {{"file", result.bitstream.filename().string()},
                               {"bytes", bytes.size()},
                               {"fingerprint", fingerprint(bytes)}};
    }
    write_file(draft / kManifestFile, to_text(manifest, 2) + "\n");
    fs::create_directories(entry.parent_path());
    fs::remove_all(entry);
    fs::rename(draft, entry);
  } catch (const fs::filesystem_error& error) {
    throw InputError("cannot add to the compile cache {}: {}; the compile is kept for the next run",
                     folder_.string(), error.code().message());
  }
  return read_cache_entry(entry);
}

}  // namespace cltune

#pragma once

#include <filesystem>
#include <memory>
#include <string>

#include "tuner/fpga/compile_cache.hpp"
#include "tuner/fpga/compile_verdict.hpp"
#include "tuner/support/descriptor.hpp"

namespace cltune {

/// The working folder of one compile, which one process at a time looks after. All progress is in
/// it, so a process that claims it can carry on where another stopped.
class CompileFolder {
 public:
  /// Empty while another has it. Throws InputError if the cache cannot be written.
  [[nodiscard]] static std::unique_ptr<CompileFolder> claim(const CompileCache& cache,
                                                            const CompileRequest& request,
                                                            const Toolchain& toolchain);
  /// It exists if any process has begun this compile and not cleared it away.
  [[nodiscard]] static std::filesystem::path path_of(const CompileCache& cache,
                                                     const std::string& key);

  CompileFolder(CompileCache cache, CompileRequest request, Toolchain toolchain, Descriptor claim);
  ~CompileFolder();
  CompileFolder(const CompileFolder&) = delete;
  CompileFolder& operator=(const CompileFolder&) = delete;

  [[nodiscard]] const std::filesystem::path& path() const { return path_; }
  [[nodiscard]] const CompileRequest& request() const { return request_; }
  [[nodiscard]] std::size_t step_count() const { return flow_.commands.size(); }
  /// With the compiler's full path.
  [[nodiscard]] std::vector<std::string> command(std::size_t step) const;

  /// Leaves only the design in it.
  void renew() const;
  [[noreturn]] void refuse(const std::string& cause) const;

  /// `status` is as judge_compile() takes it.
  [[nodiscard]] CompileVerdict judge(std::optional<int> status, const Board& board) const;
  [[nodiscard]] CompileVerdict out_of_time(double timeout_s) const;
  /// Puts the outcome into the cache, unless the machine was at fault, and removes the folder.
  [[nodiscard]] CompileVerdict conclude(CompileVerdict verdict) const;

 private:
  CompileCache cache_;
  CompileRequest request_;
  Toolchain toolchain_;
  Descriptor claim_;
  CompileFlow flow_;
  std::filesystem::path path_;
};

/// A compile in its folder, wherever it runs.
class CompileJob {
 public:
  CompileJob() = default;
  virtual ~CompileJob() = default;
  CompileJob(const CompileJob&) = delete;
  CompileJob& operator=(const CompileJob&) = delete;

  /// Takes over what an earlier process left running or finished, if it did.
  [[nodiscard]] virtual bool adopt() = 0;
  virtual void start() = 0;
  /// Empty while it runs. By then the folder is concluded.
  [[nodiscard]] virtual std::optional<CompileVerdict> poll(const Board& board) = 0;
};

/// Empty unless the file has a whole line.
[[nodiscard]] std::string whole_line_of(const std::filesystem::path& path);
/// By when they were last written. A second file that is not there counts as now.
[[nodiscard]] double seconds_between_files(const std::filesystem::path& first,
                                           const std::filesystem::path& second);

}  // namespace cltune

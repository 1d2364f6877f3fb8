#pragma once

#include "tuner/fpga/compile_folder.hpp"
#include "tuner/fpga/slurm.hpp"

namespace cltune {

/// A compile as a batch job. It goes on whatever becomes of this object.
class SlurmCompile final : public CompileJob {
 public:
  struct Terms {
    double gibibytes = 0;
    double timeout_s = 0;
    /// Whether a job that is lost may be submitted again.
    bool may_submit = true;
  };

  [[nodiscard]] static bool was_submitted(const std::filesystem::path& folder);

  /// The folder and Slurm must outlive it.
  SlurmCompile(const CompileFolder& folder, Slurm& slurm, Terms terms);
  ~SlurmCompile() override { slurm_.forget(name_); }

  [[nodiscard]] bool adopt() override;
  void start() override;
  [[nodiscard]] std::optional<CompileVerdict> poll(const Board& board) override;

  /// Whether it has ended and left no status. Makes a note of that.
  [[nodiscard]] bool is_lost();
  /// Empty if it is known to have ended.
  [[nodiscard]] std::optional<Slurm::Sighting> in_queue();

 private:
  void submit(double delay_s);
  void write_record() const;
  [[nodiscard]] std::optional<int> status() const;
  /// Empty while there is none yet.
  [[nodiscard]] std::optional<CompileVerdict> find_verdict(const Board& board);
  [[nodiscard]] CompileVerdict loss(const Slurm::Sighting& sighting) const;
  void submit_if_due();

  const CompileFolder& folder_;
  Slurm& slurm_;
  Terms terms_;
  std::string name_;
  // What the folder's record holds.
  std::string id_;
  int attempt_ = 1;
  double submitted_timeout_s_ = 0;

  std::chrono::steady_clock::time_point last_poll_;
  std::optional<std::chrono::steady_clock::time_point> completed_at_;
  /// Set while sbatch has not taken the job.
  std::optional<std::chrono::steady_clock::time_point> put_off_at_;
};

}  // namespace cltune

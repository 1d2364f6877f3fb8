#pragma once

#include <filesystem>
#include <functional>
#include <list>
#include <optional>
#include <vector>

#include "reports/report.hpp"
#include "tuner/sweep/winner_query.hpp"

namespace cltune {

struct ReportOptions {
  /// Databases, results files or "shipped".
  std::vector<std::filesystem::path> databases;
  WinnerQuery query;
  /// One of those that holds earlier results.
  std::optional<std::filesystem::path> against;
  /// A model file's name, to report its networks alone, whatever the query's problem is.
  std::string model;
  /// Which networks those are. Needed with `model`.
  std::function<bool(const NetworkResult&)> is_of_model;
};

/// The winners that a report is about, and the open stores that hold their trials.
class ReportSources {
 public:
  /// Throws InputError for a problem, device or setting that none of the stores knows.
  explicit ReportSources(const ReportOptions& options);

  [[nodiscard]] ReportInput& input() { return input_; }

  /// Throws InputError if the file is one of the stores, or a problem file that they name.
  void check_output(const std::filesystem::path& output) const;

  struct Opened {
    Store store;
    std::vector<Study> studies;
  };

 private:
  /// A list, since entries point to the stores. The one to compare against is the last.
  std::list<Opened> opened_;
  ReportInput input_;
};

}  // namespace cltune

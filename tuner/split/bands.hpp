#pragma once

#include <cstddef>
#include <vector>

#include "tuner/space/space.hpp"

namespace cltune {

/// One device's part in a job.
struct Portion {
  /// Of the output.
  std::size_t rows = 0;
  NamedValues config;

  friend bool operator==(const Portion&, const Portion&) = default;
};

/// A portion for each device, from the top down. Unless they add up, the last rows are left undone.
using Division = std::vector<Portion>;

/// A portion resolved to plain data.
struct Band {
  std::size_t device = 0;
  /// The output rows that are kept.
  std::size_t first_row = 0;
  std::size_t rows = 0;
  /// The row at which the plan's outputs start, halo included, and that at which its inputs do.
  std::size_t output_row = 0;
  std::size_t input_row = 0;
  Plan plan;
};

void to_json(Json& json, const Band& band);
void from_json(const Json& json, Band& band);

/// Throws InputError if the problem has no "split" key.
void require_split_key(const Problem& problem);

/// Cuts one case of a problem into bands for some targets. Throws InputError if the problem's
/// "split" key does not describe its buffers.
class BandCutter {
 public:
  BandCutter(Problem problem, Case the_case, std::vector<Target> targets);

  /// The output's.
  [[nodiscard]] std::size_t rows() const { return rows_; }
  /// The whole job's, with the problem's own data and the loosest tolerance of any target.
  [[nodiscard]] const std::vector<BufferPlan>& buffers() const { return buffers_; }
  /// The places of those of them that are cut.
  [[nodiscard]] const std::vector<std::size_t>& banded() const { return banded_; }
  [[nodiscard]] std::string describe_halo() const;

  /// One for each portion that has rows.
  [[nodiscard]] std::vector<Band> cut(const Division& division) const;

 private:
  [[nodiscard]] Band plan_band(std::size_t device, std::size_t first_row,
                               const Portion& portion) const;
  [[nodiscard]] bool is_aligned(std::size_t row) const;
  void check_shapes(const Band& band) const;

  Problem problem_;
  Case case_;
  std::vector<Target> targets_;
  SplitSpec spec_;
  std::vector<BufferPlan> buffers_;
  std::vector<std::size_t> banded_;
  std::size_t rows_ = 0;
  /// The rows that a band with its halo lies within.
  std::size_t extent_ = 0;
  std::size_t above_ = 0;
  std::size_t below_ = 0;
  bool has_whole_input_ = false;
};

/// The bytes in one step of the buffer's first dimension.
[[nodiscard]] std::size_t row_bytes(const BufferPlan& buffer);

}  // namespace cltune

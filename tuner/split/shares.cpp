#include "tuner/split/shares.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace cltune {

std::vector<std::size_t> apportion(const std::vector<double>& weights, std::size_t rows) {
  const double total = std::accumulate(weights.begin(), weights.end(), 0.0);
  std::vector<std::size_t> shares;
  shares.reserve(weights.size());
  double so_far = 0;
  std::size_t given = 0;
  for (const double weight : weights) {
    so_far += weight;
    const auto end =
        static_cast<std::size_t>(std::llround(so_far / total * static_cast<double>(rows)));
    shares.push_back(end - given);
    given = end;
  }
  return shares;
}

RowModel RowModel::fit(std::size_t few_rows, double few_ms, std::size_t rows, double time_ms) {
  constexpr double kLeastShareOfRows = 0.05;
  const double mean_ms = time_ms / static_cast<double>(rows);
  const double slope_ms =
      few_rows < rows ? (time_ms - few_ms) / static_cast<double>(rows - few_rows) : mean_ms;
  const double row_ms = std::clamp(slope_ms, kLeastShareOfRows * mean_ms, mean_ms);
  return {time_ms - row_ms * static_cast<double>(rows), row_ms};
}

std::vector<std::size_t> balance(const std::vector<RowModel>& models, std::size_t rows) {
  std::vector<RowModel> by_start = models;
  std::ranges::sort(by_start, {}, &RowModel::fixed_ms);
  double end_ms = HUGE_VAL;
  double rate = 0;
  auto work = static_cast<double>(rows);
  for (const RowModel& model : by_start) {
    if (model.fixed_ms >= end_ms) break;
    rate += 1 / model.row_ms;
    work += model.fixed_ms / model.row_ms;
    end_ms = work / rate;
  }
  std::vector<double> weights;
  weights.reserve(models.size());
  for (const RowModel& model : models) {
    weights.push_back(std::max(0.0, end_ms - model.fixed_ms) / model.row_ms);
  }
  return apportion(weights, rows);
}

}  // namespace cltune

#include "tuner/estimate/banks.hpp"

#include <algorithm>
#include <vector>

namespace cltune {
namespace {

constexpr std::int64_t kBankBytes = 4;

/// The distinct words that the group's first work-items touch.
std::vector<std::int64_t> touched_words(const AccessPattern& access, std::int64_t work_items) {
  const auto& [width, height, depth] = access.group_sides;
  std::vector<std::int64_t> words;
  for (std::int64_t item = 0; item < work_items; ++item) {
    const std::int64_t column = item % access.row_items;
    const std::int64_t row = item / access.row_items;
    if (column >= width || row >= height * depth) continue;
    const std::int64_t address = column * access.strides[0] + row % height * access.strides[1] +
                                 row / height * access.strides[2];
    for (std::int64_t word = address / kBankBytes; word * kBankBytes < address + access.bytes;
         ++word) {
      words.push_back(word);
    }
  }
  std::ranges::sort(words);
  words.erase(std::unique(words.begin(), words.end()), words.end());
  return words;
}

double busiest_bank(const std::vector<std::int64_t>& words, std::int64_t banks) {
  std::vector<double> counts(banks);
  for (const std::int64_t word : words) ++counts[word % banks];
  return std::ranges::max(counts);
}

}  // namespace

double bank_cycles(const Architecture& architecture, const AccessPattern& access) {
  if (architecture.banks == 0) return 0;
  const std::vector<std::int64_t> words = touched_words(access, architecture.lanes);
  if (access.is_local) return busiest_bank(words, architecture.banks);
  const double spread =
      std::max(1.0, static_cast<double>(words.size()) / static_cast<double>(architecture.banks));
  if (!architecture.has_unified_cache) return spread;
  // Where a cache puts lines that are far apart is not documented, so only a row's conflicts count.
  const std::int64_t row = std::min(architecture.lanes, access.group_sides[0]);
  return std::max(spread, busiest_bank(touched_words(access, row), architecture.banks));
}

}  // namespace cltune

#pragma once

#include <optional>
#include <string>
#include <vector>

#include "tuner/cli/flags.hpp"
#include "tuner/split/split_run.hpp"

namespace cltune::cli {

struct SplitFlags {
  std::optional<std::string> words;
  std::optional<std::string> share_list;

  /// After the common flags. Only `run` takes shares.
  void add_to(CLI::App& parser, bool takes_shares);

  /// Those that --split names. Throws InputError if the problem cannot be split.
  [[nodiscard]] std::vector<Device> devices(const Problem& problem,
                                            const CommonFlags& common) const;
  /// What `run` is to share, if anything: with --split always, else only a stored winner.
  [[nodiscard]] std::optional<SplitChoice> choose(const SplitRequest& request,
                                                  const Store& store) const;
  /// Loads the drivers, and runs the choice. If one that was not asked for fails, it says so and
  /// returns nothing.
  [[nodiscard]] std::optional<Executed> execute(const SplitRequest& request,
                                                SplitChoice& choice) const;
};

}  // namespace cltune::cli

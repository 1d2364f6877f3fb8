#include "tuner/cli/split_flags.hpp"

#include <algorithm>

#include "tuner/cli/console.hpp"
#include "tuner/cli/device_flags.hpp"
#include "tuner/split/split_devices.hpp"
#include "tuner/split/team.hpp"
#include "tuner/support/text.hpp"

namespace cltune::cli {
namespace {

std::vector<double> parse_shares(const std::string& list, std::size_t device_count) {
  constexpr double kLargestShare = 1e12;
  std::vector<double> shares;
  for (std::string word : split(list, ',')) {
    if (word.ends_with('%')) word.pop_back();
    shares.push_back(parse_real(word).value_or(-1));
  }
  const auto is_share = [&](double share) { return share >= 0 && share <= kLargestShare; };
  if (shares.size() != device_count || !std::ranges::all_of(shares, is_share) ||
      std::ranges::max(shares) == 0) {
    throw InputError(
        "--shares takes a number for each of the {} devices, none negative and not all 0, as in "
        "30,70; it was given \"{}\"",
        device_count, list);
  }
  return shares;
}

}  // namespace

void SplitFlags::add_to(CLI::App& parser, bool takes_shares) {
  CLI::Option* option =
      parser.add_option("--split", words, "Share each job between these devices, as in cpu,gpu")
          ->type_name("LIST")
          ->excludes("--device");
  if (!takes_shares) return;
  parser.add_option("--shares", share_list, "The proportions of their rows, as in 30,70")
      ->type_name("LIST")
      ->needs(option);
}

std::vector<Device> SplitFlags::devices(const Problem& problem, const CommonFlags& common) const {
  require_split_key(problem);
  const SplitDevices chosen =
      select_split_devices(as_flagged(find_devices(), common), words.value());
  std::ranges::for_each(chosen.notes, print_note);
  return chosen.devices;
}

std::optional<SplitChoice> SplitFlags::choose(const SplitRequest& request,
                                              const Store& store) const {
  if (!words) return winning_split(request, store);
  return choose_split(
      request,
      share_list ? parse_shares(*share_list, request.devices.size()) : std::vector<double>(),
      store);
}

std::optional<Executed> SplitFlags::execute(const SplitRequest& request,
                                            SplitChoice& choice) const {
  std::ranges::for_each(choice.devices, restart_if_needed_by);
  load_only_drivers_of(choice.devices);
  try {
    return execute_split(request, choice);
  } catch (const Error& error) {
    if (!words) {
      print_note(fmt::format("the stored split failed, so one device is used: {}", error.what()));
      return std::nullopt;
    }
    if (dynamic_cast<const InputError*>(&error) != nullptr || !choice.fall_back()) throw;
    print_note(fmt::format("a config failed, so defaults are used: {}", error.what()));
  }
  return execute_split(request, choice);
}

}  // namespace cltune::cli

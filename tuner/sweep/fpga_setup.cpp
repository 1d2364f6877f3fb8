#include "tuner/sweep/fpga_setup.hpp"

#include <algorithm>

#include "tuner/fpga/compile_cache.hpp"
#include "tuner/support/error.hpp"
#include "tuner/support/text.hpp"

namespace cltune {
namespace {

const std::vector<std::string> kLevelNames{"model", "estimate", "compile", "board"};

bool is_package_of(const std::string& package, const Board& board) {
  return std::ranges::any_of(board.packages, [&](const std::string& part) {
    return contains_ignoring_case(package, part);
  });
}

/// Intel's runtime names a card "package : description"; AMD's gives the platform's name alone.
std::string package_of(const Device& card) {
  return split(card.target.name, ':').front();
}

std::vector<Board> boards_of(const std::vector<std::string>& packages) {
  std::vector<Board> boards = builtin_boards();
  std::erase_if(boards, [&](const Board& board) {
    return std::ranges::none_of(packages,
                                [&](const auto& one) { return is_package_of(one, board); });
  });
  return boards;
}

Board choose_board(const FpgaOptions& options, const std::vector<Device>& cards) {
  if (!options.board.empty()) return load_board(options.board);
  std::vector<std::string> named;
  named.reserve(cards.size());
  for (const Device& card : cards) named.push_back(package_of(card));
  if (!options.package.empty()) named = {options.package};
  if (!named.empty()) {
    const std::vector<Board> boards = boards_of(named);
    if (boards.size() == 1) return boards.front();
    throw InputError("cannot tell which board {} is; name it, or its board file, with --board",
                     join(named, " or "));
  }
  Board usual = load_board("");
  if (options.level == FpgaLevel::model) return usual;
  std::vector<std::string> installed;
  for (const char* vendor : {"intel", "xilinx"}) {
    const std::optional<Toolchain> toolchain = find_toolchain(vendor).toolchain;
    if (!toolchain) continue;
    installed.insert(installed.end(), toolchain->packages.begin(), toolchain->packages.end());
  }
  const std::vector<Board> boards = boards_of(installed);
  return boards.size() == 1 ? boards.front() : usual;
}

std::optional<Device> choose_card(const FpgaSetup& setup, std::vector<Device> cards) {
  const std::string& wanted = setup.options.package;
  std::erase_if(cards, [&](const Device& card) {
    return wanted.empty() ? !is_package_of(package_of(card), setup.board)
                          : !contains_ignoring_case(wanted, package_of(card));
  });
  if (cards.empty()) return std::nullopt;
  for (const Device& card : cards) {
    if (package_of(card) == package_of(cards.front())) continue;
    throw InputError("the cards \"{}\" and \"{}\" both match {}; choose one with --device",
                     cards.front().target.name, card.target.name, setup.board.name);
  }
  return cards.front();
}

/// The compiler's package for the card, or with no card for the board; empty if it has none.
std::string choose_package(const FpgaSetup& setup, const Toolchain& toolchain) {
  const std::string wanted =
      setup.card && setup.options.package.empty() ? package_of(*setup.card) : setup.options.package;
  std::vector<std::string> matches;
  for (const std::string& package : toolchain.packages) {
    if (to_lower(package) == to_lower(wanted)) return package;
    if (wanted.empty() ? is_package_of(package, setup.board)
                       : contains_ignoring_case(package, wanted)) {
      matches.push_back(package);
    }
  }
  if (matches.size() > 1) {
    throw InputError("{} has several packages for {}: {}; choose one with --board-package",
                     toolchain.name, wanted.empty() ? setup.board.name : wanted, join(matches));
  }
  if (matches.empty() && !setup.options.package.empty()) {
    throw InputError("{} has no package \"{}\"{}", toolchain.name, wanted,
                     suggest(wanted, toolchain.packages));
  }
  return matches.empty() ? "" : matches.front();
}

std::optional<Device> choose_verifier(const std::vector<Device>& devices) {
  std::optional<Device> best;
  const auto rank = [](const Target& target) {
    return target.type == "fpga" ? 0 : target.emulated ? 3 : target.type == "cpu" ? 1 : 2;
  };
  for (const Device& device : devices) {
    const Target& target = device.target;
    if (!target.has_compiler || (target.type == "fpga" && !target.emulated)) continue;
    if (!best || rank(target) < rank(best->target)) best = device;
  }
  return best;
}

/// Sets the compiler and its package, or else the obstacle.
void find_compiler(FpgaSetup& setup) {
  ToolchainSearch search = find_toolchain(setup.board.vendor);
  setup.obstacle = search.obstacle;
  if (!search.toolchain) return;
  setup.package = choose_package(setup, *search.toolchain);
  if (setup.package.empty()) {
    setup.obstacle =
        fmt::format("{} has no package for {}, only {}; install one, or name another with --board",
                    search.toolchain->name, setup.card ? setup.card->target.name : setup.board.name,
                    join(search.toolchain->packages));
    return;
  }
  setup.toolchain = std::move(search.toolchain);
  setup.level = FpgaLevel::compile;
}

void find_highest_level(FpgaSetup& setup) {
  find_compiler(setup);
  std::error_code missing;
  const bool has_bitstreams = !std::filesystem::is_empty(setup.options.cache, missing) && !missing;
  if (!setup.card) {
    if (setup.toolchain) setup.obstacle = "OpenCL shows no such card";
  } else if (!setup.verifier) {
    setup.obstacle = "the card's results need a reference from another OpenCL device; install PoCL";
  } else if (setup.toolchain || has_bitstreams) {
    setup.level = FpgaLevel::board;
    setup.obstacle.clear();
    if (setup.toolchain) return;
    setup.package = setup.options.package.empty() ? package_of(*setup.card) : setup.options.package;
  } else {
    setup.obstacle += fmt::format(", and {} holds no bitstream", setup.options.cache.string());
  }
}

}  // namespace

std::string name_of(FpgaLevel level) {
  return kLevelNames.at(static_cast<std::size_t>(level));
}

FpgaLevel parse_fpga_level(const std::string& name) {
  const auto found = std::ranges::find(kLevelNames, to_lower(name));
  if (found == kLevelNames.end()) {
    throw InputError("unknown FPGA level \"{}\"{}", name, suggest(name, kLevelNames));
  }
  return static_cast<FpgaLevel>(found - kLevelNames.begin());
}

Target FpgaSetup::target() const {
  Target result = board.target();
  std::vector<std::string> platform;
  std::vector<std::string> driver;
  if (level == FpgaLevel::board) {
    platform.push_back(card->target.platform);
    driver.push_back(card->target.driver);
  }
  if (level == FpgaLevel::model) {
    platform.emplace_back("model");
  } else {
    platform.push_back(package);
    if (options.seed) platform.push_back(fmt::format("seed {}", *options.seed));
    platform.insert(platform.end(), options.flags.begin(), options.flags.end());
    if (toolchain) driver.push_back(toolchain->name + " " + toolchain->version);
  }
  driver.push_back("board file " + board.fingerprint.substr(0, 8));
  result.platform = join(platform);
  result.driver = join(driver);
  return result;
}

std::string FpgaSetup::describe() const {
  std::string what = "every figure is modelled";
  if (level == FpgaLevel::board) {
    what = fmt::format("designs are timed on {}{}", card->target.name,
                       toolchain ? "" : ", from the bitstreams in " + options.cache.string());
  } else if (level != FpgaLevel::model) {
    what = fmt::format("resources come from {} {} for {}, and times from the model",
                       toolchain->name, toolchain->version, package);
  }
  return fmt::format("{} at FPGA level \"{}\": {}{}{}", board.name, name_of(level), what,
                     obstacle.empty() ? "" : "\nno higher level, because ", obstacle);
}

FpgaSetup choose_fpga_setup(const FpgaOptions& options, const std::vector<Device>& cards,
                            const std::vector<Device>& all_devices) {
  std::vector<Device> real_cards = cards;
  const bool wants_card = options.level.value_or(FpgaLevel::board) != FpgaLevel::model;
  std::erase_if(real_cards,
                [&](const Device& card) { return card.target.emulated || !wants_card; });
  FpgaSetup setup{options, choose_board(options, real_cards)};
  if (options.cache.empty()) setup.options.cache = default_compile_cache();
  setup.verifier = choose_verifier(all_devices);
  if (options.level == FpgaLevel::model) return setup;

  setup.card = choose_card(setup, real_cards);
  find_highest_level(setup);
  if (options.sbatch_options && !setup.toolchain) {
    throw Error(
        "--launcher slurm needs the compiler here too, to learn its version: {}",
        setup.obstacle.empty() ? find_toolchain(setup.board.vendor).obstacle : setup.obstacle);
  }
  if (!options.level) return setup;
  if (setup.level < *options.level || (*options.level < FpgaLevel::board && !setup.toolchain)) {
    throw Error(
        "cannot reach FPGA level \"{}\" for {}: {}", name_of(*options.level), setup.board.name,
        setup.obstacle.empty() ? find_toolchain(setup.board.vendor).obstacle : setup.obstacle);
  }
  setup.level = *options.level;
  setup.obstacle.clear();
  return setup;
}

}  // namespace cltune

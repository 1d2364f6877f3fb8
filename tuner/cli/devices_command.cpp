#include "tuner/cli/command.hpp"
#include "tuner/cli/console.hpp"
#include "tuner/cli/device_flags.hpp"
#include "tuner/cli/flags.hpp"
#include "tuner/energy/meter.hpp"
#include "tuner/estimate/board.hpp"
#include "tuner/space/profile.hpp"
#include "tuner/support/json.hpp"
#include "tuner/support/text.hpp"
#include "tuner/sweep/device_selection.hpp"

namespace cltune::cli {
namespace {

void print_device(std::size_t index, const Target& target) {
  fmt::print("{}", printable(fmt::format(
                       "{}: {} ({}{})\n"
                       "   platform    {}, driver {}\n"
                       "   compute     {} at {} MHz; work-groups up to {}\n"
                       "   memory      {} global (buffers up to {}), {} local, {} constant\n"
                       "   precisions  {}, fp32{}\n",
                       index, target.name, target.type, target.emulated ? ", emulated" : "",
                       target.platform, target.driver, count_of(target.compute_units, "unit"),
                       target.clock_mhz, target.max_work_group, format_bytes(target.global_bytes),
                       format_bytes(target.max_buffer_bytes), format_bytes(target.local_bytes),
                       format_bytes(target.constant_bytes),
                       target.fp16 ? "fp16" : "fp16 (storage only)", target.fp64 ? ", fp64" : "")));
  if (target.embedded) fmt::print("   profile     {}\n", describe_profile(target));
}

Json describe_meter(const Device& device, const FoundMeter& found) {
  const auto or_null = [](const std::string& text) { return text.empty() ? Json() : Json(text); };
  return {{"pci_address", or_null(device.pci_address)},
          {"uuid", or_null(device.uuid)},
          {"meter", found.meter ? Json(found.meter->name()) : Json()},
          {"no_meter", or_null(found.why_not)}};
}

void print_meter(const FoundMeter& found) {
  const std::string text = found.meter ? found.meter->name() : "none: " + found.why_not;
  fmt::print("   meter       {}\n", printable(text));
}

ExitCode run_devices(bool as_json, const std::string& profile) {
  std::vector<Device> devices = find_devices();
  for (Device& device : devices) {
    if (device.target.type != "fpga") device.target = with_profile(device.target, profile);
  }
  Json list = Json::array();
  for (std::size_t index = 0; index < devices.size(); ++index) {
    list.push_back({{"index", index}});
    list.back().update(devices[index].target);
    if (!as_json) print_device(index, devices[index].target);
    const FoundMeter found = find_meter(devices[index], {});
    list.back().update(describe_meter(devices[index], found));
    if (!as_json) print_meter(found);
  }
  Json boards = Json::array();
  Table table({"--board", "name", ">logic", ">RAM blocks", ">DSPs", ">GB/s"});
  for (const Board& board : builtin_boards()) {
    Json& entry =
        boards.emplace_back(Json{{"id", board.id}, {"name", board.name}, {"vendor", board.vendor}});
    for (const auto& [name, member] : kFpgaResources) {
      entry[std::string(name)] = std::llround((board.capacity.*member).value());
    }
    entry.update({{"logic_unit", board.logic_unit}, {"gb_per_s", board.bandwidth_gb_per_s}});
    table.add_row({board.id, board.name, to_text(entry["logic"]) + " " + board.logic_unit,
                   to_text(entry["ram_blocks"]), to_text(entry["dsps"]),
                   format_figure(board.bandwidth_gb_per_s)});
  }
  if (as_json) {
    print_json({{"devices", list}, {"boards", boards}});
  } else {
    fmt::print("\nFPGA boards that can be modelled, with --device fpga:\n");
    table.print("   ");
  }
  require_a_device(devices);
  return exit_done;
}

}  // namespace

Command add_devices_command(CLI::App& app) {
  const auto as_json = std::make_shared<bool>(false);
  CLI::App* parser = app.add_subcommand("devices", "List the devices, with their reported limits");
  parser->add_flag("--json", *as_json, "Print one JSON document");
  const auto profile = std::make_shared<std::string>();
  add_profile_flag(*parser, *profile);
  return {parser, [as_json, profile] { return run_devices(*as_json, *profile); }};
}

}  // namespace cltune::cli

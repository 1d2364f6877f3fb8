#include <algorithm>
#include <optional>

#include "tuner/cli/command.hpp"
#include "tuner/cli/console.hpp"
#include "tuner/cli/device_flags.hpp"
#include "tuner/runtime/prebuilt.hpp"
#include "tuner/runtime/runtime.hpp"
#include "tuner/support/json.hpp"
#include "tuner/support/text.hpp"

namespace cltune::cli {
namespace {

struct CompileFlags {
  CommonFlags common;
  bool retry_failed = false;
};

std::vector<PrebuiltProgram> waiting_programs(const CompileFlags& flags) {
  std::vector<PrebuiltProgram> programs = programs_in(flags.common.binaries);
  std::erase_if(programs, [&](const PrebuiltProgram& program) {
    return flags.retry_failed ? program.is_built() : program.is_settled();
  });
  for (const PrebuiltProgram& program : programs) {
    if (program.folder() == programs.front().folder()) continue;
    throw InputError("{} and {} are for different devices; give one of these folders at a time",
                     programs.front().folder().string(), program.folder().string());
  }
  return programs;
}

Device compiling_device(const CommonFlags& flags) {
  std::vector<Device> devices = chosen_devices(flags);
  std::erase_if(devices, [](const Device& device) { return !device.target.has_compiler; });
  if (devices.size() != 1) {
    throw InputError(
        "{} selected devices have a compiler; give --offline-compiler, or one --device",
        devices.size());
  }
  restart_if_needed_by(devices.front());
  load_only_driver(devices.front().library);
  return devices.front();
}

ExitCode run_compile(const CompileFlags& flags) {
  const std::string& command = flags.common.offline_compiler;
  const std::vector<PrebuiltProgram> programs = waiting_programs(flags);
  std::optional<Runtime> runtime;
  if (command.empty() && !programs.empty()) runtime.emplace(compiling_device(flags.common));
  std::size_t failed = 0;
  for (const PrebuiltProgram& entry : programs) {
    try {
      const Program program = entry.program();
      entry.keep(runtime ? Runtime::binary_of(runtime->compile(program))
                         : compile_offline(command, program, entry.folder().filename()));
    } catch (const BuildError& error) {
      // Some configs do not build, and the sweep will record that.
      entry.keep_failure(error.what());
      print_note(fmt::format("a program does not build; see {}", entry.file(".failed").string()));
      ++failed;
    }
  }
  if (flags.common.json) {
    print_json({{"built", programs.size() - failed}, {"failed", failed}});
  } else {
    fmt::print("built {}; {} failed\n", count_of(programs.size() - failed, "program"), failed);
  }
  return exit_done;
}

}  // namespace

Command add_compile_command(CLI::App& app) {
  const auto flags = std::make_shared<CompileFlags>();
  CLI::App* parser =
      app.add_subcommand("compile", "Build the programs that a device with no compiler waits for");
  parser->add_option("folder", flags->common.binaries, "What was given to --binaries")->required();
  CLI::Option* offline =
      parser
          ->add_option("--offline-compiler", flags->common.offline_compiler,
                       "Builds $CLTUNE_SOURCE with $CLTUNE_OPTIONS into $CLTUNE_BINARY")
          ->type_name("COMMAND");
  parser->add_option("--device", flags->common.devices, "Or a device here with the same driver")
      ->type_name("DEVICE")
      ->allow_extra_args(false)
      ->excludes(offline);
  parser->add_flag("--retry-failed", flags->retry_failed, "Also build those that have failed");
  parser->add_flag("--json", flags->common.json, "Print one JSON document");
  return {parser, [flags] { return run_compile(*flags); }};
}

}  // namespace cltune::cli

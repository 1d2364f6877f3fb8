#include "tuner/cli/command.hpp"
#include "tuner/io/sample_image.hpp"
#include "tuner/space/case.hpp"

namespace cltune::cli {
namespace {

struct SampleFlags {
  std::string output;
  std::string size = "1920x1080";
};

ExitCode run_sample(const SampleFlags& flags) {
  check_output_path(flags.output);
  const CaseField size{.name = "size",
                       .kind = CaseField::Kind::extent,
                       .variables = {"width", "height"},
                       .most = 16384};
  const std::vector<Value> sides = size.unpack(flags.size);
  write_array_file(flags.output, make_sample_image(sides[0].as_integer(), sides[1].as_integer()));
  return exit_done;
}

}  // namespace

Command add_sample_command(CLI::App& app) {
  const auto flags = std::make_shared<SampleFlags>();
  CLI::App* parser = app.add_subcommand("sample", "Write a test picture to try \"run\" on");
  parser->add_option("file", flags->output, "Its extension gives the format")->required();
  parser->add_option("--size", flags->size, "Width by height (default: 1920x1080)");
  return {parser, [flags] { return run_sample(*flags); }};
}

}  // namespace cltune::cli

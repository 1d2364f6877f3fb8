#include "tuner/cli/model_selection.hpp"

#include <algorithm>

#include "tuner/cli/console.hpp"
#include "tuner/cli/device_flags.hpp"
#include "tuner/cli/stored_winners.hpp"
#include "tuner/network/model_inputs.hpp"
#include "tuner/network/model_match.hpp"
#include "tuner/support/error.hpp"
#include "tuner/support/text.hpp"
#include "tuner/sweep/device_selection.hpp"

namespace cltune::cli {
namespace {

LoweringOptions lowering_of_settings(const std::vector<Setting>& settings) {
  const std::vector<CaseField> fields{
      {.name = "precision", .choices = {Value(std::string("fp16")), Value(std::string("fp32"))}},
      {.name = "batch", .kind = CaseField::Kind::integer, .variables = {"batch"}},
      {.name = "size", .kind = CaseField::Kind::extent, .variables = {"width", "height"}}};
  LoweringOptions options;
  for (const Setting& setting : settings) {
    const auto field = std::ranges::find(fields, setting.name, &CaseField::name);
    if (field == fields.end()) {
      throw InputError("a model takes precision, batch and size, and has no \"{}\" to set",
                       setting.name);
    }
    const std::vector<Value> values = field->parse(setting.values.front());
    if (setting.values.size() * values.size() > 1 ||
        std::ranges::count(settings, setting.name, &Setting::name) > 1) {
      throw InputError("a model takes one {} at a time", setting.name);
    }
    const Value& value = values.front();
    if (setting.name == "precision") options.precision = parse_element_type(value.to_string());
    if (setting.name == "batch") options.batch = value.as_integer();
    if (setting.name != "size") continue;
    const std::vector<Value> sides = field->unpack(value);
    options.width_and_height = {sides[0].as_integer(), sides[1].as_integer()};
  }
  return options;
}

}  // namespace

bool names_a_model(const std::string& problem) {
  return to_lower(std::filesystem::path(problem).extension().string()) == ".onnx";
}

void refuse_flags_for_model(const CLI::App& parser, const std::vector<std::string>& allowed) {
  const std::vector<std::string> common{
      "--device", "--precision", "--size",    "--batch",    "--set",
      "--db",     "--json",      "--profile", "--binaries", "--offline-compiler"};
  for (const CLI::Option* option : parser.get_options()) {
    const std::string name = option->get_name();
    if (option->count() == 0 || option->get_positional() || std::ranges::count(common, name) > 0 ||
        std::ranges::count(allowed, name) > 0) {
      continue;
    }
    throw InputError("{} does not go with a model{}", name,
                     option->get_group() == "FPGA" ? ": networks run on CPUs and GPUs" : "");
  }
}

Network selected_network(const std::string& path, const CommonFlags& flags,
                         const std::vector<std::string>& inputs) {
  const LoweringOptions options = lowering_of_settings(flags.settings());
  const Model model(path);
  Network network =
      inputs.empty()
          ? model.lower(options)
          : lower_for_inputs(model, read_model_inputs(model.inputs(), inputs), options, {}).network;
  std::ranges::for_each(network.notes, print_note);
  return network;
}

std::vector<Device> devices_for_model(const CommonFlags& flags) {
  for (const std::string& word : split(flags.device_words(), ',')) {
    if (to_lower(word) == "fpga") throw InputError("networks run on CPUs and GPUs, not on FPGAs");
  }
  return chosen_devices(flags);
}

std::vector<NetworkResult> stored_networks(const Store& store, const std::string& path,
                                           const CommonFlags& flags) {
  const LoweringOptions wanted = lowering_of_settings(flags.settings());
  const std::vector<std::string> devices = device_names(flags.device_words());
  ModelMatch is_of_model(path);
  std::vector<NetworkResult> networks = store.networks();
  std::erase_if(networks, [&](const NetworkResult& network) {
    const auto is_device = [&](const auto& word) { return names_target(word, network.target); };
    const auto& size = wanted.width_and_height;
    return std::ranges::none_of(devices, is_device) ||
           (!flags.profile.empty() && flags.profile != network.target.imposed_profile) ||
           (wanted.precision && name_of(*wanted.precision) != network.precision) ||
           wanted.batch.value_or(network.batch) != network.batch ||
           (size && network.input.find(fmt::format("x{}x{}", size->second, size->first)) ==
                        std::string::npos) ||
           !is_of_model(network);
  });
  return networks;
}

void refuse_model(const std::string& problem, const std::string& command) {
  if (!names_a_model(problem)) return;
  throw InputError(
      "{0} takes a problem, and {1} is a model, whose layers are cases of several\n"
      "\"cltune best {1}\" names them; then {0} each, as in \"cltune {0} convolution\"",
      command, problem);
}

}  // namespace cltune::cli

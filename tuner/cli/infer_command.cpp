#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <thread>

#include "tuner/cli/command.hpp"
#include "tuner/cli/console.hpp"
#include "tuner/cli/device_flags.hpp"
#include "tuner/cli/flags.hpp"
#include "tuner/cli/infer_output.hpp"
#include "tuner/measure/device_lock.hpp"
#include "tuner/measure/statistics.hpp"
#include "tuner/network/layer_configs.hpp"
#include "tuner/network/model_inputs.hpp"
#include "tuner/network/session.hpp"
#include "tuner/support/clock.hpp"
#include "tuner/support/error.hpp"
#include "tuner/support/json.hpp"
#include "tuner/support/text.hpp"
#include "tuner/sweep/device_selection.hpp"

namespace cltune::cli {
namespace {

struct InferFlags {
  CommonFlags common;
  std::string model;
  std::vector<std::string> inputs;
  std::vector<std::string> outputs;
  std::string precision;
  std::string size;
  std::optional<std::size_t> batch;
  /// By the name of the metadata that each replaces.
  std::map<std::string, std::string> photo_settings;
  std::string labels;
  std::size_t top = 5;
  std::optional<std::size_t> runs;
  bool layers = false;
  bool baseline = false;
};

LoweringOptions lowering_for_inference(const InferFlags& flags) {
  LoweringOptions options{.batch = flags.batch};
  if (!flags.precision.empty()) {
    options.precision = parse_element_type(flags.precision);
    if (options.precision != ElementType::fp16 && options.precision != ElementType::fp32) {
      throw InputError("--precision takes fp16 or fp32; it was given \"{}\"", flags.precision);
    }
  }
  if (!flags.size.empty()) {
    const std::vector<std::string> sides = split(to_lower(flags.size), 'x');
    const std::int64_t width = parse_integer(sides.front()).value_or(0);
    const std::int64_t height = parse_integer(sides.back()).value_or(0);
    if (sides.size() > 2 || std::min(width, height) < 1 || std::max(width, height) > 65535) {
      throw InputError("--size takes a size such as 224 or 320x240; it was given \"{}\"",
                       flags.size);
    }
    options.width_and_height.emplace(width, height);
  }
  return options;
}

/// A path for each of the network's outputs; empty for one that is not written.
std::vector<std::string> paths_of_outputs(const InferFlags& flags, const Network& network) {
  std::vector<std::string> names(network.outputs.size());
  std::ranges::transform(network.outputs, names.begin(), &Port::name);
  std::vector<std::string> paths(names.size());
  const auto assign = [&](std::size_t place, const std::string& path) {
    if (!paths[place].empty()) throw InputError("the output \"{}\" is given twice", names[place]);
    if (!to_lower(path).ends_with(".npy")) {
      throw InputError("cannot write {}: a network's outputs go to .npy files", path);
    }
    check_output_path(path);
    const auto place_of = [](const std::string& file) {
      std::error_code ignored;
      return std::filesystem::weakly_canonical(std::filesystem::absolute(file), ignored);
    };
    for (const std::string& other : paths) {
      if (other.empty() || place_of(other) != place_of(path)) continue;
      throw InputError("two outputs would go to {}; give each its own file", path);
    }
    paths[place] = path;
  };
  std::vector<std::string> unnamed;
  for (const std::string& word : flags.outputs) {
    const auto name = std::ranges::find_if(
        names, [&](const std::string& each) { return word.starts_with(each + "="); });
    const std::string before = word.substr(0, word.find('='));
    if (name != names.end()) {
      assign(name - names.begin(), word.substr(name->size() + 1));
    } else if (before != word && before.find('/') == std::string::npos) {
      throw InputError("the model has no output \"{}\"{}", before, suggest(before, names));
    } else {
      unnamed.push_back(word);
    }
  }
  for (const std::string& path : unnamed) {
    const auto free = std::ranges::find(paths, "");
    if (free == paths.end()) {
      throw InputError("no output of the model is left for {}; it has {}", path, join(names));
    }
    assign(free - paths.begin(), path);
  }
  return paths;
}

std::vector<std::string> labels_for_inference(const InferFlags& flags, const Network& network) {
  if (!flags.labels.empty()) return read_labels(flags.labels, network);
  std::vector<std::string> notes;
  std::vector<std::string> labels = labels_in_metadata(network, notes);
  for (const std::string& note : notes) print_note(note);
  return labels;
}

void print_compile_progress(std::size_t number, std::size_t count) {
  if (::isatty(STDERR_FILENO) == 0) return;
  fmt::print(stderr, "compiling program {} of {}\r", number, count);
}

/// Whether the shapes depend on the user's data in more than the batch of a single input.
bool is_shaped_by_data(const std::vector<ModelInput>& declared, const Network& network) {
  if (declared.size() != 1 || network.inputs.size() != 1) return true;
  const auto& sides = declared.front().shape;
  return sides.empty() || std::count(sides.begin() + 1, sides.end(), std::nullopt) > 0;
}

void print_how_to_tune(const InferFlags& flags, const Model& model, const InferReport& report) {
  const std::size_t untuned = untuned_layer_count(report.choices);
  if (flags.baseline || report.target.emulated || untuned == 0) return;
  const Network& network = report.network;
  std::vector<std::string> words{"cltune", "sweep", flags.model};
  const auto add = [&](const std::string& flag, const std::string& value) {
    if (!value.empty()) words.insert(words.end(), {flag, value});
  };
  add("--precision", flags.precision);
  add("--size", flags.size);
  const std::vector<ModelInput> declared = model.inputs();
  if (is_shaped_by_data(declared, network)) {
    for (const std::string& input : flags.inputs) add("--input", input);
  } else if (const std::size_t batch = network.inputs.front().shape.front();
             batch != declared.front().shape.front().value_or(1)) {
    add("--batch", std::to_string(batch));
  }
  add("--device", join(flags.common.devices, ","));
  add("--db", flags.common.database);
  add("--profile", flags.common.profile);
  add("--binaries", flags.common.binaries);
  add("--offline-compiler", flags.common.offline_compiler);
  print_note(fmt::format("not tuned on {}: {} of {}; to tune the model:\n{}", report.target.name,
                         untuned, count_of(network.layers.size(), "layer"), shell_words(words)));
}

void time_inference(const InferFlags& flags, const Device& device, const FedNetwork& fed,
                    Session& session, InferReport& report) {
  // A sweep on the same device and this timing would spoil each other.
  DeviceLock lock(device.hardware);
  while (!lock.try_acquire()) std::this_thread::sleep_for(std::chrono::milliseconds(4));
  const Repeats repeats = flags.runs ? Repeats{*flags.runs, HUGE_VAL} : Repeats();
  report.runs_ms = time_runs(session, repeats);
  std::vector<double> transfers(std::min<std::size_t>(report.runs_ms.size(), 9));
  for (double& time_ms : transfers) {
    time_ms = milliseconds_of([&] {
      for (std::size_t i = 0; i < fed.inputs.size(); ++i) session.set_input(i, fed.inputs[i]);
      for (std::size_t i = 0; i < fed.network.outputs.size(); ++i) (void)session.output(i);
    });
  }
  report.transfer_ms = median(transfers);
  if (flags.layers) report.layers_ms = time_layers(session, repeats);
}

void take_outputs(const InferFlags& flags, Session& session, InferReport& report) {
  for (std::size_t place = 0; place < report.output_paths.size(); ++place) {
    const ArrayFile output{session.output(place)};
    if (place == 0) report.top = top_classes(report.network, output.array, flags.top);
    if (!report.output_paths[place].empty()) write_array_file(report.output_paths[place], output);
    bool is_finite = true;
    for (std::size_t i = 0; i < output.array.count() && is_finite; ++i) {
      is_finite = std::isfinite(output.array.get(i));
    }
    if (is_finite) continue;
    print_note(fmt::format(
        "the output \"{}\" has values that are not finite{}", report.network.outputs[place].name,
        report.network.precision == ElementType::fp16 ? "; fp16 ends at 65504, so try fp32" : ""));
  }
}

ExitCode run_inference(const InferFlags& flags) {
  const LoweringOptions lowering = lowering_for_inference(flags);
  const Model model(flags.model);
  std::vector<InputFiles> inputs = read_model_inputs(model.inputs(), flags.inputs);
  const auto photos = std::ranges::find_if(inputs, &InputFiles::are_photos);
  std::vector<std::string> photo_names;
  if (photos != inputs.end()) {
    photo_names = photos->labels;
  } else if (!flags.photo_settings.empty() || !flags.size.empty()) {
    print_note("no input is a photo, so nothing is resized or normalised");
  }
  const FedNetwork fed = lower_for_inputs(model, std::move(inputs), lowering, flags.photo_settings);
  const Network& network = fed.network;
  for (const std::string& note : network.notes) print_note(note);
  std::vector<std::string> output_paths = paths_of_outputs(flags, network);
  std::vector<std::string> labels = labels_for_inference(flags, network);

  const Store store(flags.common.database_path(), Store::Access::read);
  const Device device = choose_network_device(network, chosen_devices(flags.common), store);
  restart_if_needed_by(device);
  load_only_driver(device.library);
  Session session(network, device, store, {flags.baseline, print_compile_progress});
  for (std::size_t i = 0; i < fed.inputs.size(); ++i) session.set_input(i, fed.inputs[i]);
  session.run();
  if (::isatty(STDERR_FILENO) != 0) fmt::print(stderr, "{:40}\r", "");

  InferReport report{.network = network,
                     .target = device.target,
                     .choices = session.choices(),
                     .device_bytes = session.device_bytes(),
                     .output_paths = std::move(output_paths),
                     .labels = std::move(labels),
                     .shows_layers = flags.layers};
  for (const std::string& note : session.notes()) print_note(note);
  take_outputs(flags, session, report);
  if (photo_names.size() == report.top.size()) report.item_names = photo_names;
  if (flags.runs != 0U && !device.target.emulated)
    time_inference(flags, device, fed, session, report);
  print_how_to_tune(flags, model, report);
  flags.common.json ? print_json(json_of_inference(report)) : print_inference(report);
  return exit_done;
}

}  // namespace

Command add_infer_command(CLI::App& app) {
  const auto flags = std::make_shared<InferFlags>();
  CLI::App* parser = app.add_subcommand("infer", "Run an ONNX model on the best known kernels");
  const auto add = [&](const std::string& flag, auto& value, const std::string& type,
                       const std::string& help) {
    return parser->add_option(flag, value, help)->type_name(type)->allow_extra_args(false);
  };
  const auto add_photo_setting = [&](const std::string& flag, const std::string& name,
                                     const std::string& type, const std::string& help) {
    const auto set = [flags, flag, name](const std::string& text) {
      Preprocessing().set(name, text, flag);
      flags->photo_settings[name] = text;
    };
    parser->add_option_function<std::string>(flag, set, help)->type_name(type);
  };
  const CLI::Range count(0, 1'000'000, "");
  add("model", flags->model, "FILE", "An ONNX file")->required();
  add("--input", flags->inputs, "FILE",
      "A photo, an NPY or .pb file, or NAME=FILE; repeatable, and photos make a batch");
  add("-o,--output", flags->outputs, "FILE", "An NPY file, or NAME=FILE; repeatable");
  add("--top", flags->top, "N", "How many classes to show (default 5)")->check(count);
  add("--labels", flags->labels, "FILE", "Classes' names: one a line, or a JSON list or map");
  parser->add_flag("--layers", flags->layers, "Time each layer, and show its config");
  add("--runs", flags->runs, "N", "Timed runs (default: up to 100, for about a second)")
      ->check(count);
  add("--precision", flags->precision, "TYPE", "fp16 or fp32; the model's own by default");
  parser->add_flag("--baseline", flags->baseline, "Run every problem's baseline config");
  add("--batch", flags->batch, "N", "How many items the data must have (default: what they have)")
      ->check(CLI::Range(1, 1'000'000, ""));
  add("--size", flags->size, "SIZE", "What photos are cropped to, if not the model's own size");
  add_photo_setting("--mean", "mean", "NUMBERS", "Taken from a photo, whose white is 1");
  add_photo_setting("--std", "std", "NUMBERS", "What a photo is then divided by");
  add_photo_setting("--crop", "crop_pct", "SHARE", "How much of a photo is kept (default 0.875)");
  add_photo_setting("--interpolation", "interpolation", "NAME",
                    "bilinear (default), bicubic, lanczos or nearest");
  add("--device", flags->common.devices, "LIST",
      "all (default), cpu, gpu, an index or part of a name; one is picked");
  add("--db", flags->common.database, "FILE",
      "The database (default: $CLTUNE_DB, else in your data folder)");
  parser->add_flag("--json", flags->common.json, "Print one JSON document");
  add_profile_flag(*parser, flags->common.profile);
  add_binary_flags(*parser, flags->common);
  return {parser, [flags] { return run_inference(*flags); }};
}

}  // namespace cltune::cli

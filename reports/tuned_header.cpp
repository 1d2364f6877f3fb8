#include "reports/tuned_header.hpp"

#include <algorithm>
#include <filesystem>
#include <tuple>

#include "reports/c_problem.hpp"
#include "reports/fpga_design.hpp"
#include "tuner/estimate/needs.hpp"
#include "tuner/support/error.hpp"
#include "tuner/support/text.hpp"

namespace cltune {
namespace {

/// Letters and digits, with one `separator` for each run of anything else between them.
std::string plain_name(std::string_view text, char separator) {
  std::string name;
  for (const char c : to_lower(text)) {
    if (std::isalnum(static_cast<unsigned char>(c)) != 0) {
      name += c;
    } else if (!name.empty() && name.back() != separator) {
      name += separator;
    }
  }
  if (name.ends_with(separator)) name.pop_back();
  return name;
}

std::string header_prefix(const Problem& problem, std::string prefix) {
  if (prefix.empty()) {
    prefix = plain_name(problem.name, '_');
    if (prefix.empty()) return "kernel";
    return is_identifier(prefix) && prefix != "cl" ? prefix : "kernel_" + prefix;
  }
  if (!is_identifier(prefix) || prefix.starts_with('_')) {
    throw InputError("the prefix \"{}\" must start with a letter, and hold letters, digits and _",
                     prefix);
  }
  while (prefix.ends_with('_')) prefix.pop_back();
  if (to_lower(prefix) == "cl") throw InputError("the prefix \"{}\" is OpenCL's own", prefix);
  return prefix;
}

/// Numbers in a case ascend as numbers.
std::vector<const Result*> in_table_order(const Problem& problem,
                                          const std::vector<Result>& winners) {
  using CaseKey = std::vector<std::pair<double, std::string>>;
  std::multimap<std::tuple<std::string, std::string, std::string, std::string, CaseKey>,
                const Result*>
      sorted;
  for (const Result& result : winners) {
    if (!result.winner) continue;
    CaseKey key;
    for (const CaseField& field : problem.case_fields) {
      const Value* value = find_value(result.study.the_case, field.name);
      if (value == nullptr) throw InputError("a result has no value for {}", field.name);
      for (const Value& part : field.unpack(*value)) {
        key.emplace_back(part.is_number() ? part.as_real() : 0, part.to_string());
      }
    }
    const Target& target = result.study.target;
    sorted.emplace(std::tuple(target.name, target.platform, target.driver, target.key(), key),
                   &result);
  }
  std::vector<const Result*> order;
  order.reserve(sorted.size());
  for (const auto& [key, result] : sorted) order.push_back(result);
  return order;
}

std::string device_initialiser(const Target& target) {
  // The sizes of tuned_device's arrays, which cut what a driver says in the same way.
  const auto name = [](const std::string& text) { return c_literal(text.substr(0, 255)); };
  const auto word = [](const std::string& text) { return c_literal(text.substr(0, 31)); };
  std::vector<std::int64_t> sides = target.max_work_items;
  sides.resize(3, target.max_work_group);
  return fmt::format(
      "{{{}, {},\n      {}, {}, {}, {}, {:d}, {:d}, {:d}, {}, {}, {}, {{{}, {}, {}}}, {}, {}, {}, "
      "{:d}, {:d}, {:d}, {:d}}}",
      name(target.name), name(target.driver), word(target.type), word(target.vendor),
      word(target.runtime), word(target.architecture), target.emulated, target.fp16, target.fp64,
      target.compute_units, target.vector_width, target.max_work_group, sides[0], sides[1],
      sides[2], target.local_bytes, target.constant_bytes, target.max_buffer_bytes, target.embedded,
      target.int64, target.images, !target.imposed_profile.empty());
}

bool is_fpga_design(const Result* result) {
  return result->study.target.type == "fpga" && !result->study.target.emulated;
}

std::set<std::string> header_features(const Problem& problem,
                                      const std::vector<const Result*>& results,
                                      const HeaderOptions& options) {
  std::set<std::string> features{options.parameters_only ? "PARAMETERS_ONLY" : "LAUNCHES"};
  if (std::ranges::any_of(results, is_fpga_design)) features.insert("FPGA");
  if (options.binary_of || features.contains("FPGA")) features.insert("BINARIES");
  for (const BufferSpec& buffer : problem.buffers) {
    if (buffer.role == BufferRole::scratch && buffer.image.channels > 0) {
      features.insert("SCRATCH_IMAGES");
    }
  }
  for (const LaunchSpec& launch : problem.candidate.launches) {
    if (std::ranges::count(launch.arguments, Argument::Kind::sampler, &ArgumentSpec::kind) > 0) {
      features.insert("SAMPLERS");
    }
  }
  return features;
}

class HeaderWriter {
 public:
  HeaderWriter(const Problem& problem, const HeaderOptions& options)
      : problem_(problem),
        options_(options),
        prefix_(header_prefix(problem, options.prefix)),
        printer_(problem, text_, !options.parameters_only) {}

  TunedHeader write(const std::vector<const Result*>& results) {
    const std::set<std::string> features = header_features(problem_, results, options_);
    const auto add_templates = [&](std::initializer_list<const char*> names) {
      for (const char* name : names) text_.add_template(name, features);
    };
    std::size_t longest_value = 0;
    for (const Result* result : results) {
      for (const NamedValue& value : result->winner->config) {
        longest_value = std::max(longest_value, value.value.to_string().size());
      }
    }
    add_templates({"head"});
    printer_.add_constants(longest_value);
    add_templates({"value", "setting"});
    printer_.add_structs();
    add_templates({"types"});
    add_entries(results);
    printer_.add_tables();
    add_templates({"operators", "functions", "macros", "planning", "device"});
    printer_.add_space();
    printer_.add_planners();
    add_templates({"plan", "lookup"});
    if (!options_.parameters_only) {
      printer_.add_source();
      add_templates({"build", "enqueue"});
    }
    text_.add("#endif");
    CText::Finished finished = text_.finish(prefix_);
    header_.text = std::move(finished.text);
    if (finished.needs_libm) {
      header_.notes.emplace_back("the problem uses **, sqrt or log2, so link C programs with -lm");
    }
    return std::move(header_);
  }

 private:
  void add_entries(const std::vector<const Result*>& results) {
    std::string rows;
    for (const Result* result : results) rows += entry(*result);
    text_.add(fmt::format(
        "#define TUNED_ENTRY_COUNT {}\n"
        "// The last row only ends the table.\n"
        "static const tuned_entry tuned_entries[] = {{\n{}"
        "    {{{},\n     {}, 0, NULL, 0, 0, NULL, NULL, NULL, NULL, {{IMPL_NO_VALUE}}}}}};",
        results.size(), rows, device_initialiser({}),
        printer_.case_initialiser(select_cases(problem_.case_fields, {}).front())));
  }

  std::string entry(const Result& result) {
    const Study& study = result.study;
    const Space space(problem_, study.the_case, study.target);
    const std::optional<Config> config =
        space.refusal() == nullptr ? config_of(space.axes(), result.winner->config) : std::nullopt;
    if (!config || space.broken_by(*config) != nullptr) {
      throw InputError("the winner for {} on {} is not a config of {}; sweep it again",
                       describe(study.the_case), study.target.name, problem_.name);
    }
    const Needs needs = NeedsEstimator(space).of(*config);
    const std::string values = printer_.case_initialiser(study.the_case);
    const std::string files =
        is_fpga_design(&result) ? add_design(result, space, *config) : add_binary(result);
    const std::optional<double> error = result.winner->outcome.find("check", "error");
    const std::string remark =
        error ? fmt::format("    // Tuned within a limit on the error: off by {:.2g}.\n", *error)
              : "";
    return fmt::format("{}    {{{},\n     {},\n     {:.6g}, {}, {}, {},\n     {}, {}}},\n", remark,
                       device_initialiser(study.target), values, result.time_ms.value_or(0),
                       c_literal(name_of(result.source)), needs.work_group, needs.local_bytes,
                       files, printer_.config_initialiser(result.winner->config, "         "));
  }

  /// For the names of an entry's files.
  std::string new_stem(const Result& result) {
    constexpr std::size_t kLongestLabel = 100;
    const std::string label =
        fmt::format("{} {}", result.study.target.name, describe_values(result.study.the_case));
    const std::string wanted = fmt::format("{}-{}", options_.stem.empty() ? prefix_ : options_.stem,
                                           plain_name(label, '-').substr(0, kLongestLabel));
    std::string stem = wanted;
    for (int copy = 2; !stems_.insert(stem).second; ++copy) {
      stem = fmt::format("{}-{}", wanted, copy);
    }
    return stem;
  }

  // These two give the entry's members that describe its files.
  std::string add_binary(const Result& result) {
    if (!options_.binary_of || result.study.target.type == "fpga") return "NULL, NULL, NULL, NULL";
    const std::string file = new_stem(result) + ".bin";
    header_.texts[file] = options_.binary_of(result);
    return fmt::format("NULL, NULL, {}, NULL", text_.string(file));
  }

  std::string add_design(const Result& result, const Space& space, ConfigView config) {
    const std::string stem = new_stem(result);
    const ExportedDesign design = exported_design(space, config, stem);
    if (!options_.parameters_only) {
      header_.texts[design.source_file] = design.source;
      header_.texts[stem + ".sh"] =
          fmt::format("#!/bin/sh\ncd \"$(dirname \"$0\")\" && {}\n", design.command);
      add_bitstream(result, design);
    }
    std::vector<std::string> members;
    for (const std::string& member : {join(design.cards, " ") + " ", design.source_file,
                                      design.bitstream_file, design.command}) {
      members.push_back(text_.string(member));
    }
    return join(members, ",\n     ");
  }

  void add_bitstream(const Result& result, const ExportedDesign& design) {
    namespace fs = std::filesystem;
    const fs::path path = result.fpga ? result.fpga->bitstream : "";
    std::error_code ignored;
    // An imported result names a file of another machine.
    if (result.study.imported_from.empty() && fs::is_regular_file(path, ignored) &&
        path.extension() == fs::path(design.bitstream_file).extension()) {
      header_.copies[design.bitstream_file] = path.string();
    } else {
      header_.notes.push_back(
          fmt::format("{} is not at hand; {} compiles it", design.bitstream_file,
                      fs::path(design.source_file).replace_extension(".sh").string()));
    }
  }

  const Problem& problem_;
  const HeaderOptions& options_;
  std::string prefix_;
  CText text_;
  CProblem printer_;
  std::set<std::string> stems_;
  TunedHeader header_;
};

}  // namespace

TunedHeader tuned_header(const Problem& problem, const std::vector<Result>& winners,
                         const HeaderOptions& options) {
  if (!problem.obstacle.empty()) {
    throw InputError("{} cannot be exported: {}", problem.name, problem.obstacle);
  }
  return HeaderWriter(problem, options).write(in_table_order(problem, winners));
}

}  // namespace cltune

#include "tuner/cli/data_flags.hpp"

#include <cmath>
#include <utility>

#include "tuner/api/state.hpp"
#include "tuner/io/array_file.hpp"
#include "tuner/io/weights.hpp"
#include "tuner/support/error.hpp"
#include "tuner/support/text.hpp"

namespace cltune::cli {
namespace {

std::string input_name(const v1::Problem& problem, std::size_t place, const std::string& file) {
  const std::vector<std::string> buffers = problem.inputs();
  if (place >= buffers.size()) {
    throw InputError("{} takes {}, which leaves none for {}", problem.name(),
                     count_of(buffers.size(), "input"), file);
  }
  return buffers[place];
}

}  // namespace

void DataFlags::add_to(CLI::App& parser) {
  parser
      .add_option("--input", inputs, "Your own data for the next input, or NAME=FILE; repeatable")
      ->type_name("FILE")
      ->allow_extra_args(false);
  parser.add_option("--weights", weights, "Your own data for the second input, or a filter's name")
      ->type_name("FILE");
  parser
      .add_option("--max-error", max_error,
                  "The most that outputs may be off, as a share of the largest: 1e-3")
      ->type_name("NUMBER");
}

void DataFlags::supply(const v1::Problem& problem, v1::SweepOptions& options) const {
  if (!max_error.empty()) {
    const std::optional<double> limit = parse_real(max_error);
    if (!limit || !std::isfinite(*limit) || *limit <= 0) {
      throw InputError("--max-error takes a positive number such as 1e-3; it was given \"{}\"",
                       max_error);
    }
    options.max_error(*limit);
  }
  NamedInputs given;
  std::size_t unnamed = 0;
  for (const std::string& text : inputs) {
    const std::size_t equals = text.find('=');
    std::error_code ignored;
    const bool is_named = equals != std::string::npos && !std::filesystem::exists(text, ignored);
    const std::string file = is_named ? text.substr(equals + 1) : text;
    given.emplace_back(is_named ? text.substr(0, equals) : input_name(problem, unnamed++, file),
                       InputData{file, read_array_file(file).array});
  }
  if (!weights.empty()) {
    given.emplace_back(input_name(problem, 1, weights), InputData{weights, read_weights(weights)});
  }
  // Not through SweepOptions::input, so that messages name the files.
  auto& supplied = v1::detail::Access::edit(options).inputs;
  for (auto& [name, data] : given)
    supplied.emplace_back(name, std::make_shared<const InputData>(std::move(data)));
}

std::string take_filter_name(CommonFlags& flags) {
  std::vector<std::string>& filters = flags.case_values["filter"];
  return filters.size() == 1 && is_filter_name(filters[0]) ? std::exchange(filters, {})[0] : "";
}

}  // namespace cltune::cli

#include "tuner/cli/data_flags.hpp"

#include <charconv>
#include <cmath>
#include <cstring>
#include <utility>

#include "tuner/api/state.hpp"
#include "tuner/io/channels.hpp"
#include "tuner/io/weights.hpp"
#include "tuner/support/error.hpp"
#include "tuner/support/text.hpp"
#include "tuner/sweep/factors.hpp"

namespace cltune::cli {
namespace {

std::string second_input_name(const Problem& problem, const std::string& file) {
  const std::vector<const BufferSpec*> buffers = inputs_of(problem);
  if (buffers.size() > 1) return buffers[1]->name;
  throw InputError("{} takes {}, which leaves none for {}", problem.name,
                   count_of(buffers.size(), "input"), file);
}

template <typename Number>
std::optional<Array> numbers_as(ElementType type, const std::vector<std::string>& pieces) {
  Array array = Array::zeros(type, {pieces.size()});
  for (std::size_t i = 0; i < pieces.size(); ++i) {
    Number number{};
    const char* end = pieces[i].data() + pieces[i].size();
    const auto parsed = std::from_chars(pieces[i].data(), end, number);
    if (parsed.ec != std::errc() || parsed.ptr != end) return std::nullopt;
    std::memcpy(&array.bytes[i * sizeof number], &number, sizeof number);
  }
  return array;
}

/// "1,2.5" as an array, of integers if it can be, since a double would round long ones.
std::optional<Array> literal_numbers(const std::string& text) {
  const std::vector<std::string> pieces = split(text, ',');
  if (auto integers = numbers_as<std::int64_t>(ElementType::i64, pieces)) return integers;
  if (auto integers = numbers_as<std::uint64_t>(ElementType::u64, pieces)) return integers;
  return numbers_as<double>(ElementType::fp64, pieces);
}

bool is_existing_path(const std::string& text) {
  std::error_code ignored;
  return std::filesystem::exists(text, ignored);
}

/// A text file, or a filter's name.
bool is_written_as_weights(const std::string& text) {
  const std::string extension = to_lower(std::filesystem::path(text).extension().string());
  return extension == ".txt" || extension == ".csv" || extension == ".tsv" ||
         (!is_existing_path(text) && is_filter_name(text));
}

/// Whether the buffer is always a picture of 8-bit RGBA pixels.
bool holds_rgba(const BufferSpec& buffer) {
  if (buffer.shape.size() != 2 || !buffer.type.slots_read().empty()) return false;
  const auto type = parse_vector_type(buffer.type.evaluate_string({}));
  return type && type->element == ElementType::u8 &&
         (type->lanes == 4 || buffer.image.channels == 4);
}

InputData weights_data(const std::string& file_or_name) {
  Weights read = read_weights(file_or_name);
  return {file_or_name, std::move(read.array), read.is_complex, read.is_npy};
}

}  // namespace

GivenData read_given_data(const Problem& problem, const std::vector<std::string>& inputs,
                          const std::string& weights) {
  GivenData given;
  for (const std::string& text : inputs) {
    const std::size_t equals = is_existing_path(text) ? std::string::npos : text.find('=');
    const bool is_named = equals != std::string::npos;
    given.inputs.emplace_back(is_named ? text.substr(0, equals) : "",
                              InputData{is_named ? text.substr(equals + 1) : text});
  }
  const std::vector<const BufferSpec*> buffers = inputs_of(problem);
  const auto named = [&](const std::string& name) {
    return std::ranges::find(given.inputs, name, &NamedInputs::value_type::first);
  };
  auto first = named(buffers.empty() ? "" : buffers.front()->name);
  if (first == given.inputs.end()) first = named("");
  for (auto input = given.inputs.begin(); input != given.inputs.end(); ++input) {
    InputData& data = input->second;
    if (auto numbers = is_existing_path(data.label) ? std::nullopt : literal_numbers(data.label)) {
      data.array = std::move(*numbers);
      data.is_typed = false;
      continue;
    }
    if (input != first && is_written_as_weights(data.label)) {
      data = weights_data(data.label);
      continue;
    }
    ArrayFile file = read_array_file(data.label);
    data.is_complex = file.is_complex;
    data.is_image = file.is_image;
    if (file.is_image && input == first && !buffers.empty() && holds_rgba(*buffers[0])) {
      data.array = rgba_of(file);
      given.first_file = {std::move(file.array), true, false, 255};
      continue;
    }
    // A kernel that takes whole pixels sees their opacity too.
    file.has_alpha =
        file.has_alpha && input == first && !buffers.empty() && !has_lanes(*buffers[0]);
    data.array = file.has_alpha ? colours_of(file) : std::exchange(file.array, {});
    if (input == first) given.first_file = std::move(file);
  }
  if (!weights.empty()) {
    const std::string name = second_input_name(problem, weights);
    const auto numbers = is_existing_path(weights) ? std::nullopt : literal_numbers(weights);
    given.inputs.emplace_back(
        name, numbers ? InputData{weights, *numbers, false, false} : weights_data(weights));
  }
  add_columns(problem, given.inputs);
  return given;
}

void DataFlags::add_to(CLI::App& parser) {
  parser
      .add_option("--input", inputs,
                  "Your own data for the next input, NAME=FILE or NAME=1,2.5; repeatable")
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
  GivenData given = read_given_data(v1::detail::Access::state(problem)->problem, inputs, weights);
  // Not through SweepOptions::input, so that messages name the files.
  auto& supplied = v1::detail::Access::edit(options).inputs;
  for (auto& [name, data] : given.inputs)
    supplied.emplace_back(name, std::make_shared<const InputData>(std::move(data)));
}

std::string take_filter_name(CommonFlags& flags) {
  std::vector<std::string>& filters = flags.case_values["filter"];
  return filters.size() == 1 && is_filter_name(filters[0]) ? std::exchange(filters, {})[0] : "";
}

}  // namespace cltune::cli

#include "tuner/sweep/data_fit.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>
#include <set>
#include <utility>

#include "tuner/support/error.hpp"
#include "tuner/support/text.hpp"

namespace cltune {
namespace {

using Sides = std::vector<std::size_t>;

bool needs_users_data(const BufferSpec& buffer) {
  const bool is_fixed = buffer.data && (buffer.data->kind == DataKind::formula ||
                                        buffer.data->kind == DataKind::file);
  return !is_fixed && !buffer.default_data;
}

std::size_t product_of(const Sides& sides) {
  return std::reduce(sides.begin(), sides.end(), std::size_t{1}, std::multiplies());
}

class DataFitter {
 public:
  DataFitter(const Problem& problem, const NamedInputs& inputs,
             const std::vector<Setting>& settings, DataUse use, PartialCase known, DataFit& fit)
      : problem_(problem),
        inputs_(inputs),
        settings_(settings),
        use_(use),
        known_(std::move(known)),
        fit_(fit) {}

  /// Throws InputError at the first test that fails.
  void run() {
    assign_buffers();
    ++fit_.progress;
    weigh_types();
    sides_.resize(inputs_.size());
    for (const std::size_t input : order_) lay_out(input);
    ++fit_.progress;
    solve_sides();
    // What the user has set may leave one unknown in a side that had two.
    for (const CaseField& field : problem_.case_fields) {
      if (std::ranges::count(settings_, field.name, &Setting::name) > 0) settle(field);
    }
    solve_sides();
    for (const CaseField& field : problem_.case_fields) settle(field);
    ++fit_.progress;
    for (const std::size_t input : order_) check_size(input);
    ++fit_.progress;
    for (const std::size_t input : order_) {
      check_offsets(input);
      check_rising(input);
    }
  }

 private:
  [[nodiscard]] const BufferSpec& buffer_of(std::size_t input) const {
    return problem_.buffers[fit_.layouts[input].buffer];
  }

  [[nodiscard]] bool holds(const Expression& condition, bool if_unknown) const {
    const std::optional<Value> value = known_.value_of(condition);
    return value && value->is_number() ? value->as_bool() : if_unknown;
  }

  [[nodiscard]] std::size_t lanes_of(const BufferSpec& buffer) const {
    const std::optional<Value> name = known_.value_of(buffer.type);
    const auto type = parse_vector_type(name ? name->to_string() : "");
    return std::max(type ? type->stored_lanes() : 1, buffer.image.channels);
  }

  void assign_buffers() {
    fit_.layouts.resize(inputs_.size());
    const auto place_of = [&](const std::string& name, std::size_t from) {
      while (from < inputs_.size() && inputs_[from].first != name) ++from;
      return from;
    };
    std::size_t next = place_of("", 0);
    const BufferSpec* missing = nullptr;
    for (std::size_t place = 0; place < problem_.buffers.size(); ++place) {
      const BufferSpec& buffer = problem_.buffers[place];
      if (!has_input_role(buffer.role)) continue;
      std::size_t input = place_of(buffer.name, 0);
      if (!holds(buffer.when, true)) {
        if (input == inputs_.size()) continue;
        throw InputError("{} takes \"{}\" only where {}", problem_.name, buffer.name,
                         buffer.when.text());
      }
      if (input == inputs_.size()) input = std::exchange(next, place_of("", next + 1));
      if (input < inputs_.size()) {
        fit_.layouts[input].buffer = place;
        order_.push_back(input);
      } else if (missing == nullptr && needs_users_data(buffer)) {
        missing = &buffer;
      }
    }
    if (next < inputs_.size()) {
      throw InputError("{} takes {}, which leaves none for {}", problem_.name,
                       count_of(order_.size(), "input"), inputs_[next].second.label);
    }
    if (missing == nullptr || use_ == DataUse::sweep) return;
    if (missing->name == "weights" && inputs_of(problem_).front() != missing) {
      throw InputError("{} needs --weights: an NPY file, a text file, or a name such as gaussian5",
                       problem_.name);
    }
    throw InputError("{0} needs data for \"{1}\"; add --input {1}=FILE", problem_.name,
                     missing->name);
  }

  /// The first input whose type is just a field's name speaks for that field.
  void weigh_types() {
    std::set<std::string> decided;
    for (const std::size_t input : order_) {
      const InputData& data = inputs_[input].second;
      const Expression& type = buffer_of(input).type;
      const auto field = std::ranges::find(problem_.case_fields, type.text(), &CaseField::name);
      // Booleans, which are read as u8, go where such are wanted if there is a choice.
      const bool may_be_mask = input != order_.front() && data.array.type == ElementType::u8;
      if (may_be_mask && known_.value_of(type) != Value(name_of(ElementType::u8))) ++fit_.strain;
      if (field == problem_.case_fields.end() || !decided.insert(field->name).second) continue;
      const Value* own = match_value(field->choices, name_of(data.array.type));
      if (own == nullptr || !data.is_typed) continue;
      if (known_.value_of(type) == *own) {
        fit_.found.push_back({field->name, *own});
      } else {
        ++fit_.strain;
      }
    }
  }

  /// Gives the data as many dimensions as the buffer's shape has.
  void lay_out(std::size_t input) {
    const InputData& data = inputs_[input].second;
    const BufferSpec& buffer = buffer_of(input);
    InputLayout& layout = fit_.layouts[input];
    const std::size_t rank = buffer.shape.size();
    const std::size_t lanes = lanes_of(buffer);
    const bool is_complex = holds(buffer.complex, data.is_complex);
    if (data.is_complex && !is_complex && lanes != 2) {
      throw InputError("{} is complex, and \"{}\" of {} is real", data.label, buffer.name,
                       problem_.name);
    }
    layout.widens = is_complex && !data.is_complex;
    if (layout.widens) ++fit_.strain;

    Sides sides = data.array.shape;
    const bool has_parts = data.is_complex || (lanes > 1 && sides.size() > rank);
    if (has_parts) sides.pop_back();
    const bool is_one_row = rank == 1 && sides.size() == 2 && sides[0] == 1;
    const bool may_have_channels =
        lanes == 1 && data.is_typed && (use_ == DataUse::sweep || input == order_.front());
    // A picture's colours are never its columns.
    const bool has_channels = buffer.folds ? data.is_image && sides.size() == 3 && rank > 1
                                           : sides.size() == rank + 1 && !is_one_row;
    if (may_have_channels && has_channels) {
      layout.channels = sides.back();
      sides.pop_back();
    }
    if (buffer.folds && sides.size() + 1 >= rank) {
      const auto kept = sides.end() - static_cast<std::ptrdiff_t>(rank - 1);
      layout.folded = Sides(sides.begin(), kept);
      sides.insert(sides.erase(sides.begin(), kept), product_of(*layout.folded));
    }
    // Weights in text are a matrix, also where they are one row or column.
    while (sides.size() > rank && std::ranges::count(sides, 1) > 0) {
      sides.erase(std::ranges::find(sides, 1));
    }
    if (sides.size() > rank) {
      throw InputError("{} has {}, and \"{}\" of {} has {}", data.label,
                       count_of(sides.size(), "dimension"), buffer.name, problem_.name, rank);
    }
    sides.insert(sides.begin(), rank - sides.size(), 1);
    sides_[input] = sides;
  }

  void solve_sides() {
    for (const std::size_t input : order_) {
      for (std::size_t side = 0; side < sides_[input].size(); ++side) {
        const CaseField* field = known_.solve(buffer_of(input).shape[side],
                                              static_cast<std::int64_t>(sides_[input][side]));
        if (field != nullptr) label_of_field_.try_emplace(field->name, inputs_[input].second.label);
      }
    }
  }

  /// Completes the field from the settings or its default, and checks what the data gave it.
  void settle(const CaseField& field) {
    const auto label = label_of_field_.extract(field.name);
    if (!label && (known_.parts_of(field).front() || !known_.matters(field))) return;
    const std::vector<Case> wanted = select_cases({field}, settings_);
    known_.assume(field, wanted.front().front().value);
    if (!label) return;
    std::vector<Value> parts;
    parts.reserve(field.variables.size());
    for (const std::optional<Value>& part : known_.parts_of(field)) parts.push_back(part.value());
    try {
      fit_.found.push_back({field.name, field.pack(parts)});
    } catch (const InputError& error) {
      throw InputError("{}: {}", label.mapped(), error.what());
    }
    if (std::ranges::count(settings_, field.name, &Setting::name) == 0) return;
    for (const Case& set : wanted) {
      if (set[0].value == fit_.found.back().value) continue;
      throw InputError("{} is set to {}, but that of {} is {}", field.name,
                       set[0].value.to_string(), label.mapped(),
                       fit_.found.back().value.to_string());
    }
  }

  /// Another shape of the same size passes, since a buffer is flat.
  void check_size(std::size_t input) {
    const BufferSpec& buffer = buffer_of(input);
    Sides wanted;
    wanted.reserve(buffer.shape.size() + 1);
    for (const Expression& side : buffer.shape) {
      const std::optional<Value> value = known_.value_of(side);
      if (!value || value->kind() != Value::Kind::integer || value->as_integer() < 0) return;
      wanted.push_back(value->as_integer());
    }
    if (wanted == sides_[input]) return;
    ++fit_.strain;
    const InputData& data = inputs_[input].second;
    const std::size_t lanes = lanes_of(buffer);
    if (lanes > 1) wanted.push_back(lanes);
    const Sides& given = lanes > 1 ? data.array.shape : sides_[input];
    if (product_of(wanted) == product_of(given)) return;
    throw InputError("{} {} {}, and \"{}\" must be {}", data.label,
                     given.size() == 1 ? "has a length of" : "is", fmt::join(given, " by "),
                     buffer.name, fmt::join(wanted, " by "));
  }

  void check_rising(std::size_t input) const {
    const InputData& data = inputs_[input].second;
    // Doubles hold the order of long integers, but may make neighbours equal.
    const bool may_round = size_of(data.array.type) == 8 && !is_floating(data.array.type);
    for (std::size_t i = 1; buffer_of(input).rises && i < data.array.count(); ++i) {
      const double before = data.array.get(i - 1);
      const double value = data.array.get(i);
      if (value > before || (may_round && value == before && std::abs(value) >= 0x1p53)) continue;
      throw InputError("{}: \"{}\" must rise, and {} follows {}", data.label, buffer_of(input).name,
                       value, before);
    }
  }

  void check_offsets(std::size_t input) const {
    const std::optional<Expression>& limit = buffer_of(input).offsets_into;
    const std::optional<Value> end = limit ? known_.value_of(*limit) : std::nullopt;
    if (!end || !end->is_number()) return;
    const InputData& data = inputs_[input].second;
    double previous = 0;
    for (std::size_t i = 0; i < data.array.count(); previous = data.array.get(i++)) {
      const double offset = data.array.get(i);
      if (offset >= previous && offset <= end->as_real()) continue;
      throw InputError("{}: element {} is {}; offsets must never fall, and lie from 0 to {}",
                       data.label, i, offset, end->to_string());
    }
  }

  const Problem& problem_;
  const NamedInputs& inputs_;
  const std::vector<Setting>& settings_;
  DataUse use_;
  PartialCase known_;
  DataFit& fit_;
  /// The inputs, in the order of their buffers.
  std::vector<std::size_t> order_;
  std::vector<Sides> sides_;
  std::map<std::string, std::string> label_of_field_;
};

}  // namespace

DataFit fit_data(const Problem& problem, const NamedInputs& inputs,
                 const std::vector<Setting>& settings, DataUse use, PartialCase known) {
  DataFit fit;
  try {
    DataFitter(problem, inputs, settings, use, std::move(known), fit).run();
  } catch (const InputError& error) {
    fit.error = error.what();
  }
  return fit;
}

}  // namespace cltune

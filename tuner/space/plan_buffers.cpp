#include "tuner/space/plan_buffers.hpp"

#include <algorithm>
#include <cmath>
#include <map>

#include "tuner/space/buffer_data.hpp"
#include "tuner/space/plan_arguments.hpp"
#include "tuner/support/error.hpp"

namespace cltune {
namespace {

double default_tolerance(ElementType type) {
  if (!is_floating(type)) return 0;
  return type == ElementType::fp16 ? 1e-2 : type == ElementType::fp32 ? 1e-5 : 1e-12;
}

BufferPlan plan_layout(const BufferSpec& spec, const Slots& slots) {
  const VectorType type = evaluate_type(spec.type, slots);
  BufferPlan buffer{.name = spec.name,
                    .role = spec.role,
                    .type = type.element,
                    .shape = evaluate_sizes(spec.shape, slots, spec.image.channels > 0 ? 1 : 0),
                    .image = spec.image};
  if (spec.image.channels > 0) {
    const std::size_t widest = spec.image.normalised ? 2 : 4;
    if (type.lanes > 1 || size_of(type.element) > widest ||
        (spec.image.normalised && is_floating(type.element))) {
      spec.type.fail(spec.image.normalised
                         ? "a normalised image's channel is an integer of 8 or 16 bits"
                         : "an image's type is that of one channel, of at most 32 bits");
    }
  }
  const std::size_t lanes = std::max(type.stored_lanes(), spec.image.channels);
  if (lanes > 1) buffer.shape.push_back(lanes);
  if (spec.complex.evaluate_bool(slots)) {
    if (type.lanes > 1 || spec.image.channels > 0) {
      spec.complex.fail("neither a vector nor an image can be complex");
    }
    buffer.shape.push_back(2);
  }
  return buffer;
}

void check_counter(const BufferSpec& counted, const BufferSpec& counter, const Slots& slots) {
  if (counter.when.evaluate_bool(slots)) {
    const BufferPlan layout = plan_layout(counter, slots);
    if (layout.count() == 1 && !is_floating(layout.type) && counter.counter < 0) return;
  }
  counter.type.fail(fmt::format(R"("{}" says how much of "{}" is used, so it must be one integer)",
                                counter.name, counted.name));
}

std::vector<double> choices_of(const DataSpec& data, const Slots& slots, ElementType type) {
  static const std::map<std::string, double> kSpecial{
      {"nan", std::nan("")}, {"inf", HUGE_VAL}, {"-inf", -HUGE_VAL}, {"-0", -0.0}};
  std::vector<double> choices;
  for (const Expression& item : data.values) {
    const Value value = item.evaluate(slots);
    if (value.is_number()) {
      choices.push_back(value.as_real());
    } else if (!kSpecial.contains(value.to_string())) {
      item.fail(fmt::format("gives {}; a choice is a number, 'nan', 'inf', '-inf' or '-0'",
                            value.describe()));
    } else if (is_floating(type)) {
      choices.push_back(kSpecial.at(value.to_string()));
    }
  }
  if (choices.empty()) data.values.front().fail("no choice fits " + name_of(type));
  return choices;
}

Contents contents_of(const Problem& problem, const DataSpec& data, const Slots& slots,
                     const BufferPlan& buffer) {
  if (data.kind == DataKind::formula) {
    return formula_contents(data.values.front(), slots, data.index_slot, buffer);
  }
  try {
    return file_contents(problem.data_files.at(data.file), data.is_raw, buffer);
  } catch (const InputError& error) {
    throw InputError("{}: {}", data.where, error.what());
  }
}

void plan_data(const Problem& problem, const std::optional<DataSpec>& data, const Slots& slots,
               BufferPlan& buffer) {
  buffer.data_kind = data ? data->kind : DataKind::uniform;
  if (!data) {
    buffer.data = {0, is_floating(buffer.type) ? 1.0 : 100.0};
  } else if (data->kind == DataKind::formula || data->kind == DataKind::file) {
    buffer.initial = contents_of(problem, *data, slots, buffer);
  } else if (data->kind == DataKind::choice) {
    buffer.data = choices_of(*data, slots, buffer.type);
  } else {
    for (const Expression& value : data->values) buffer.data.push_back(value.evaluate_real(slots));
  }
}

void plan_tolerance(const BufferSpec& spec, const Slots& slots, BufferPlan& buffer) {
  if (!spec.absolute_tolerance && !spec.relative_tolerance && !spec.scaled_tolerance &&
      !spec.input_tolerance) {
    buffer.relative_tolerance = buffer.scaled_tolerance = default_tolerance(buffer.type);
    return;
  }
  const auto bound = [&](const std::optional<Expression>& stated) {
    const double value = stated ? stated->evaluate_real(slots) : 0;
    if (value < 0) stated->fail("a tolerance cannot be negative");
    return value;
  };
  buffer.absolute_tolerance = bound(spec.absolute_tolerance);
  buffer.relative_tolerance = bound(spec.relative_tolerance);
  buffer.scaled_tolerance = bound(spec.scaled_tolerance);
  buffer.input_tolerance = bound(spec.input_tolerance);
}

}  // namespace

BufferPlan empty_buffer(const BufferSpec& spec) {
  return {.name = spec.name, .role = BufferRole::scratch, .shape = {0}};
}

BufferPlan plan_buffer(const Problem& problem, const BufferSpec& spec, const Slots& slots,
                       Purpose purpose) {
  if (!spec.when.evaluate_bool(slots)) return empty_buffer(spec);
  BufferPlan buffer = plan_layout(spec, slots);
  buffer.counter = spec.counter;
  if (spec.counter >= 0) check_counter(spec, problem.buffers[spec.counter], slots);
  const bool is_exact = purpose == Purpose::exact_check;
  const auto supplied = problem.supplied.inputs.find(spec.name);
  if (!is_exact && supplied != problem.supplied.inputs.end()) {
    buffer.data_kind = DataKind::file;
    buffer.initial = file_contents(supplied->second, false, buffer);
  } else if (buffer.is_input()) {
    plan_data(problem, is_exact && spec.exact_data ? spec.exact_data : spec.data, slots, buffer);
  }
  if (!buffer.is_output() || is_exact) return buffer;
  plan_tolerance(spec, slots, buffer);
  if (problem.supplied.inputs.empty()) {
    if (spec.expected) buffer.expected = contents_of(problem, *spec.expected, slots, buffer);
  } else if (buffer.scaled_tolerance == 0) {
    // The tolerance was written for the file's own data. In the user's, terms may cancel, which
    // leaves an error in proportion to the terms and not to their sum.
    buffer.scaled_tolerance = buffer.relative_tolerance;
    buffer.scale_quantile = 0.99;
  }
  return buffer;
}

}  // namespace cltune

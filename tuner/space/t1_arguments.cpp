#include "tuner/space/t1_arguments.hpp"

#include <algorithm>
#include <array>
#include <limits>
#include <utility>

#include "tuner/space/problem_scope.hpp"
#include "tuner/support/error.hpp"
#include "tuner/support/text.hpp"

namespace cltune::t1 {
namespace {

struct ArgumentType {
  ElementType element = ElementType::fp32;
  std::int64_t lanes = 1;

  [[nodiscard]] std::int64_t bytes() const {
    return lanes * static_cast<std::int64_t>(size_of(element));
  }
  [[nodiscard]] std::string name() const {
    return lanes == 1 ? name_of(element) : fmt::format("{}{}", opencl_name_of(element), lanes);
  }
};

/// In T1, "int8" is a byte, while "float8" is a vector.
std::map<std::string, ArgumentType> argument_types() {
  using enum ElementType;
  std::map<std::string, ArgumentType> types{{"bool", {u8}},    {"int8", {i8}},    {"uint8", {u8}},
                                            {"int16", {i16}},  {"uint16", {u16}}, {"int32", {i32}},
                                            {"uint32", {u32}}, {"int64", {i64}},  {"uint64", {u64}},
                                            {"int", {i32}},    {"uint", {u32}}};
  for (const ElementType element : {fp16, fp32, fp64}) {
    types[opencl_name_of(element)] = {element};
    for (const int lanes : {2, 4, 8, 16}) {
      const ArgumentType vector{element, lanes};
      types[vector.name()] = vector;
    }
  }
  return types;
}

ArgumentType type_of_argument(const JsonNode& argument) {
  static const std::map<std::string, ArgumentType> types = argument_types();
  std::vector<std::string> names;
  names.reserve(types.size());
  for (const auto& [name, type] : types) names.push_back(name);
  const ArgumentType type = types.at(choice_of(argument.at("Type"), names));
  if (const JsonNode* size = field_of(argument, "TypeSize");
      size != nullptr && size->as_integer() != type.bytes()) {
    size->fail(fmt::format("a {} has {} bytes", argument.at("Type").as_string(), type.bytes()));
  }
  return type;
}

std::string fill_type_of(const JsonNode& argument) {
  const JsonNode* fill = field_of(argument, "FillType");
  return fill != nullptr ? choice_of(*fill, {"Constant", "Random", "Generator", "BinaryRaw"})
                         : "Constant";
}

class ArgumentReader {
 public:
  ArgumentReader(const JsonNode& kernel, const SpaceReader& space, const ProblemFiles& files,
                 Findings& findings)
      : space_(space), files_(files), findings_(findings), buffers_(JsonNode::object_at(kernel)) {}

  Arguments read(const JsonNode& kernel) {
    if (const JsonNode* references = field_of(kernel, "ReferenceArguments")) {
      for (const JsonNode& reference : references->as_array()) {
        const JsonNode& target = reference.at("TargetName");
        if (!references_.emplace(target.as_string(), &reference).second) {
          target.fail("this argument already has a reference");
        }
      }
    }
    const JsonNode& listed = kernel.at("Arguments");
    std::vector<JsonNode> arguments;
    for (const JsonNode& argument : listed.as_array()) {
      findings_.attempt([&] { arguments.push_back(read_argument(argument, arguments.size())); });
    }
    for (const auto& [name, reference] : references_) {
      if (arguments.size() == listed.as_array().size() && buffers_.find(name) == nullptr) {
        reference->at("TargetName").fail(fmt::format("no vector is named \"{}\"", name));
      }
    }
    return {std::move(buffers_), JsonNode::array_at(listed, std::move(arguments))};
  }

 private:
  JsonNode read_argument(const JsonNode& argument, std::size_t index) {
    findings_.pass_over_others(argument, {"Name", "Type", "TypeSize", "Size", "FillType", "Output",
                                          "FillValue", "DataSource", "AccessType", "MemoryType"});
    const std::string& memory = choice_of(argument.at("MemoryType"), {"Scalar", "Vector", "Local"});
    const ArgumentType type = type_of_argument(argument);
    if (memory == "Scalar") return read_scalar(argument, type);
    if (memory == "Local") return read_local(argument.at("Size"), type);
    const JsonNode* given = field_of(argument, "Name");
    std::string name = given != nullptr ? given->as_string() : "";
    if (name.empty() || buffers_.find(name) != nullptr) name = fmt::format("argument_{}", index);
    buffers_.add(name, read_vector(argument, name, type));
    return JsonNode::string_at(argument, name);
  }

  JsonNode read_scalar(const JsonNode& argument, ArgumentType type) {
    if (const std::string fill = fill_type_of(argument); fill != "Constant") {
      if (fill != "Random") argument.at("FillType").fail("a scalar takes a FillValue");
      findings_.pass_over(argument.at("FillType"));
    }
    const JsonNode& value = argument.at("FillValue");
    if (!is_floating(type.element) && !value.is(JsonNode::Kind::string)) {
      const double number = literal_of(value).as_real();
      std::array<std::byte, sizeof(double)> stored{};
      store_element(type.element, number, stored.data());
      if (load_element(type.element, stored.data()) != number) {
        value.fail(fmt::format("{} does not fit {}", number, type.name()));
      }
    }
    return object_with(type.name(), JsonNode::string_at(value, space_.formula(value)));
  }

  /// Unlike a buffer's, its size may depend on the config.
  [[nodiscard]] JsonNode read_local(const JsonNode& size, ArgumentType type) const {
    std::string count;
    try {
      count = std::to_string(space_.size(size));
    } catch (const InputError&) {
      count = space_.whole_formula(size, "int");
    }
    return object_with("local",
                       JsonNode::string_at(size, fmt::format("{} * {}", count, type.bytes())));
  }

  JsonNode read_vector(const JsonNode& argument, const std::string& name, ArgumentType type) {
    const auto reference = references_.find(name);
    const JsonNode* access = field_of(argument, "AccessType");
    const JsonNode* output = field_of(argument, "Output");
    const bool is_input =
        access != nullptr &&
        choice_of(*access, {"ReadOnly", "WriteOnly", "ReadWrite"}) == "ReadOnly" &&
        (output == nullptr || literal_of(*output) == Value(0)) && reference == references_.end();
    const std::int64_t count = count_of_vector(argument, type);
    JsonNode buffer = JsonNode::object_at(argument);
    // T1 fills its outputs too, and does not promise that the kernel writes every element.
    buffer.add("role", JsonNode::string_at(argument, is_input ? "input" : "inout"))
        .add("type", JsonNode::string_at(argument.at("Type"), type.name()))
        .add("shape", JsonNode::string_at(argument, std::to_string(count)));
    if (auto data = read_fill(argument, type, count)) buffer.add("data", std::move(*data));
    if (reference != references_.end()) {
      add_reference(*reference->second, type, count, buffer);
    } else if (!references_.empty() && !is_input) {
      findings_.note(argument, fmt::format("{} may be written and has no reference, so results "
                                           "are unverified; if it is only read, make it ReadOnly",
                                           name));
    }
    return buffer;
  }

  [[nodiscard]] std::int64_t bytes_in(const JsonNode& source) const {
    const std::string& name = source.as_string();
    try {
      return static_cast<std::int64_t>(files_.data(name, true).count());
    } catch (const InputError& error) {
      source.fail(error.what());
    }
  }

  [[nodiscard]] std::int64_t count_of_vector(const JsonNode& argument, ArgumentType type) const {
    const bool is_as_file =
        field_of(argument, "Size") == nullptr && fill_type_of(argument) == "BinaryRaw";
    const JsonNode& size = argument.at(is_as_file ? "DataSource" : "Size");
    const std::int64_t count = is_as_file ? bytes_in(size) / type.bytes() : space_.size(size);
    const std::int64_t most = std::numeric_limits<std::int32_t>::max() / type.lanes;
    if (count < 1 || count > most) {
      size.fail(fmt::format("gives {} elements; a buffer has 1 to {}", count, most));
    }
    return count;
  }

  /// Empty for the default, which is random.
  std::optional<JsonNode> read_fill(const JsonNode& argument, ArgumentType type,
                                    std::int64_t count) {
    const std::string fill = fill_type_of(argument);
    const JsonNode* value = field_of(argument, "FillValue");
    const bool has_source = fill == "Generator" || fill == "BinaryRaw";
    if (const JsonNode* unused = has_source ? value : field_of(argument, "DataSource")) {
      findings_.pass_over(*unused);
    }
    const JsonNode zero = JsonNode::string_at(argument, "0");
    if (fill == "Constant") return object_with("constant", value != nullptr ? *value : zero);
    if (fill == "Random") {
      if (value == nullptr || value->as_real() == 0) return std::nullopt;
      std::vector<JsonNode> ends{zero, *value};
      if (value->as_real() < 0) std::swap(ends[0], ends[1]);
      return object_with("uniform", JsonNode::array_at(*value, std::move(ends)));
    }
    const JsonNode& source = argument.at("DataSource");
    if (fill == "Generator") {
      if (type.lanes > 1) source.fail("a generator of vector types is not supported");
      return object_with("expression", source);
    }
    if (const std::int64_t bytes = bytes_in(source); bytes != count * type.bytes()) {
      source.fail(fmt::format("{} has {} bytes, but the argument has {}", source.as_string(), bytes,
                              count * type.bytes()));
    }
    return object_with("raw", source);
  }

  void add_reference(const JsonNode& reference, ArgumentType type, std::int64_t count,
                     JsonNode& buffer) {
    findings_.pass_over_others(
        reference, {"Name", "TargetName", "FillType", "FillValue", "DataSource", "ValidationMethod",
                    "ValidationThreshold"});
    std::optional<JsonNode> expected = read_fill(reference, type, count);
    if (!expected || fill_type_of(reference) == "Random") {
      reference.at("FillType").fail("random values cannot be what is expected");
    }
    buffer.add("expected", std::move(*expected));

    const JsonNode* method = field_of(reference, "ValidationMethod");
    const JsonNode* threshold = field_of(reference, "ValidationThreshold");
    if (threshold == nullptr || !is_floating(type.element)) {
      for (const JsonNode* unused : {method, threshold}) {
        if (unused != nullptr) findings_.pass_over(*unused);
      }
      return;
    }
    const std::string way = method == nullptr
                                ? ""
                                : choice_of(*method, {"AbsoluteDifference", "SideBySideComparison",
                                                      "SideBySideRelativeComparison"});
    if (way == "AbsoluteDifference") {
      findings_.note(*method, "the threshold bounds each element's error here, not their sum");
    }
    const bool is_relative = way == "SideBySideRelativeComparison";
    JsonNode tolerance = object_with(is_relative ? "relative" : "absolute", *threshold);
    // KTT lets a difference this small pass, however large it is relatively.
    if (is_relative) tolerance.add("absolute", JsonNode::string_at(*threshold, "1e-4"));
    buffer.add("tolerance", std::move(tolerance));
  }

  const SpaceReader& space_;
  const ProblemFiles& files_;
  Findings& findings_;
  JsonNode buffers_;
  std::map<std::string, const JsonNode*> references_;
};

}  // namespace

Arguments translate_arguments(const JsonNode& kernel, const SpaceReader& space,
                              const ProblemFiles& files, Findings& findings) {
  return ArgumentReader(kernel, space, files, findings).read(kernel);
}

}  // namespace cltune::t1

#include <algorithm>

#include "tuner/space/problem_sections.hpp"
#include "tuner/support/error.hpp"
#include "tuner/support/text.hpp"

namespace cltune {
namespace {

constexpr auto kSameForEveryConfig = ProblemScope::Parameters::refused;

class BufferReader {
 public:
  BufferReader(const ProblemScope& scope, const ProblemFiles& files, Problem& problem)
      : scope_(scope), files_(files), problem_(problem) {}

  [[nodiscard]] BufferSpec buffer(const JsonNode& node) const {
    node.allow_only({"role", "type", "shape", "when", "complex", "data", "default",
                     "extra_dimensions", "expected", "used", "tolerance", "image", "normalised",
                     "column_of", "offsets_into", "rises"});
    BufferSpec buffer{.name = node.key(),
                      .role = static_cast<BufferRole>(
                          word_index(node.at("role"), {"input", "output", "scratch", "inout"}))};
    read_layout(node, buffer);
    read_image(node, buffer);
    if (const JsonNode* initial = node.find("data")) {
      if (!has_input_role(buffer.role)) {
        initial->fail(R"(only an input has data; an output that starts with some is an "inout")");
      }
      buffer.data = data(*initial, buffer);
    }
    read_run_keys(node, buffer);
    if (const JsonNode* expected = node.find("expected")) {
      if (!has_output_role(buffer.role)) expected->fail("only an output has expected contents");
      expected->allow_only({"constant", "expression", "file", "raw"});
      buffer.expected = data(*expected, buffer);
    }
    if (const JsonNode* tolerance = node.find("tolerance")) read_tolerance(*tolerance, buffer);
    return buffer;
  }

  [[nodiscard]] DataSpec data(const JsonNode& node, const BufferSpec& buffer) const {
    const std::vector<std::string> kinds{"uniform",    "normal", "choice", "constant",
                                         "expression", "file",   "raw"};
    node.allow_only(kinds);
    if (node.members().size() != 1) node.fail("expected one of " + join(kinds));
    const JsonNode& given = node.members().front();
    const std::string& kind = given.key();
    if (kind == "file" || kind == "raw") {
      (void)file(given);
      return {.kind = DataKind::file,
              .file = given.as_string(),
              .is_raw = kind == "raw",
              .where = given.where()};
    }
    if (kind == "constant" || kind == "expression") {
      // One more dimension, for a vector's lanes, an image's channels or a complex number's parts.
      return {DataKind::formula,
              {scope_.element_formula(given, buffer.shape.size() + 1)},
              scope_.names().size()};
    }
    DataSpec drawn{kind == "uniform"  ? DataKind::uniform
                   : kind == "normal" ? DataKind::normal
                                      : DataKind::choice,
                   scope_.expressions(given, kSameForEveryConfig)};
    if (drawn.kind != DataKind::choice && drawn.values.size() != 2) {
      given.fail(kind == "uniform" ? "expected [low, high]" : "expected [mean, deviation]");
    }
    if (drawn.values.empty()) given.fail("needs at least one value");
    return drawn;
  }

 private:
  [[nodiscard]] const DataFile& file(const JsonNode& node) const {
    const std::string& name = node.as_string();
    try {
      if (!problem_.data_files.contains(name)) {
        problem_.data_files.emplace(name, files_.data(name, node.key() == "raw"));
      }
    } catch (const InputError& error) {
      node.fail(error.what());
    }
    return problem_.data_files.at(name);
  }

  /// The file that may stand for the buffer's type and shape; null if it has none.
  [[nodiscard]] const DataFile* model_file(const JsonNode& node) const {
    for (const char* key : {"data", "expected"}) {
      const JsonNode* source = node.find(key);
      if (const JsonNode* name = source != nullptr ? source->find("file") : nullptr) {
        return &file(*name);
      }
    }
    return nullptr;
  }

  void read_layout(const JsonNode& node, BufferSpec& buffer) const {
    const auto parameters = buffer.role == BufferRole::scratch ? ProblemScope::Parameters::allowed
                                                               : kSameForEveryConfig;
    if (const JsonNode* when = node.find("when"))
      buffer.when = scope_.expression(*when, parameters);
    const JsonNode* complex = node.find("complex");
    if (complex != nullptr) buffer.complex = scope_.expression(*complex, parameters);
    const DataFile* model = model_file(node);
    buffer.type = model != nullptr && node.find("type") == nullptr
                      ? Expression(Value(name_of(model->type)), node.where())
                      : scope_.type(node.at("type").as_string(), node.at("type"), parameters);
    // Lanes and channels would be counted twice in the file's shape.
    const JsonNode* image = node.find("image");
    const auto type =
        parse_vector_type(node.find("type") != nullptr ? node.at("type").as_string() : "");
    const bool has_lanes =
        (type && type->lanes > 1) || (image != nullptr && image->as_string() != "r");
    if (model == nullptr || node.find("shape") != nullptr || complex != nullptr ||
        (has_lanes && model->shape.size() < 2)) {
      buffer.shape = scope_.expressions(node.at("shape"), parameters);
      return;
    }
    for (std::size_t i = 0; i + (has_lanes ? 1 : 0) < model->shape.size(); ++i) {
      buffer.shape.emplace_back(Value(static_cast<std::int64_t>(model->shape[i])), node.where());
    }
  }

  void read_run_keys(const JsonNode& node, BufferSpec& buffer) const {
    if (const JsonNode* fallback = node.find("default")) {
      if (!has_input_role(buffer.role)) fallback->fail("only an input has a default");
      fallback->allow_only({"constant", "expression"});
      buffer.default_data = data(*fallback, buffer);
    }
    if (const JsonNode* extra = node.find("extra_dimensions")) {
      if (!has_input_role(buffer.role)) extra->fail("only an input is given extra dimensions");
      buffer.folds = word_index(*extra, {"channels", "fold"}) == 1;
      if (buffer.folds && buffer.shape.empty()) extra->fail("there is no dimension to fold into");
    }
    if (const JsonNode* end = node.find("offsets_into")) {
      if (!has_input_role(buffer.role)) end->fail("only an input's data are checked");
      buffer.offsets_into = scope_.expression(*end, kSameForEveryConfig);
    }
    if (const JsonNode* rises = node.find("rises")) {
      if (!has_input_role(buffer.role)) rises->fail("only an input's data are checked");
      buffer.rises = rises->as_bool();
    }
    if (const JsonNode* row = node.find("column_of")) {
      buffer.column_of = row->as_string();
      const auto found = std::ranges::find(problem_.buffers, buffer.column_of, &BufferSpec::name);
      if (!has_input_role(buffer.role) || found == problem_.buffers.end() ||
          !has_input_role(found->role)) {
        row->fail("an input can be the column of an earlier input only");
      }
    }
  }

  static void read_image(const JsonNode& node, BufferSpec& buffer) {
    if (const JsonNode* image = node.find("image")) {
      buffer.image.channels = std::size_t{1} << word_index(*image, {"r", "rg", "rgba"});
      if (buffer.shape.empty() || buffer.shape.size() > 3) {
        image->fail("an image's shape has one to three dimensions, without the channels");
      }
    }
    if (const JsonNode* normalised = node.find("normalised")) {
      if (buffer.image.channels == 0) normalised->fail("only an image can be normalised");
      buffer.image.normalised = normalised->as_bool();
    }
  }

  void read_tolerance(const JsonNode& node, BufferSpec& buffer) const {
    if (!has_output_role(buffer.role)) node.fail("only an output has a tolerance");
    node.allow_only({"absolute", "relative", "scaled", "of_input"});
    for (const JsonNode& bound : node.members()) {
      (bound.key() == "absolute"   ? buffer.absolute_tolerance
       : bound.key() == "relative" ? buffer.relative_tolerance
       : bound.key() == "of_input" ? buffer.input_tolerance
                                   : buffer.scaled_tolerance) =
          scope_.expression(bound, kSameForEveryConfig);
    }
  }

  const ProblemScope& scope_;
  const ProblemFiles& files_;
  Problem& problem_;
};

void read_counter(const JsonNode& node, std::size_t place, std::vector<BufferSpec>& buffers) {
  BufferSpec& buffer = buffers[place];
  if (!has_output_role(buffer.role)) node.fail("only an output can be partly used");
  if (buffer.shape.empty()) node.fail("there is no dimension to count along");
  std::vector<std::string> others;
  for (std::size_t i = 0; i < buffers.size(); ++i) {
    if (i == place || !has_output_role(buffers[i].role)) continue;
    others.push_back(buffers[i].name);
    if (buffers[i].name == node.as_string()) buffer.counter = static_cast<int>(i);
  }
  if (buffer.counter >= 0) return;
  node.fail(fmt::format("there is no other output \"{}\"{}", node.as_string(),
                        others.empty() ? "" : suggest(node.as_string(), others)));
}

ExactCheck read_exact_check(const JsonNode& node, const ProblemScope& scope,
                            const Problem& problem) {
  std::vector<std::string> allowed;
  ExactCheck check;
  for (std::size_t slot = 0; slot < problem.first_parameter; ++slot) {
    const Variable& variable = problem.variables[slot];
    if (!variable.known_at_run_time) continue;
    allowed.push_back(variable.name);
    if (const JsonNode* value = node.find(variable.name)) {
      check.emplace(slot, scope.expression(*value, kSameForEveryConfig));
    }
  }
  node.allow_only(allowed);
  return check;
}

void read_exact(const JsonNode& node, const ProblemScope& scope, const BufferReader& reader,
                Problem& problem) {
  node.allow_only({"data", "at"});
  std::vector<std::string> inputs;
  for (BufferSpec& buffer : problem.buffers) {
    if (!has_input_role(buffer.role)) continue;
    inputs.push_back(buffer.name);
    if (const JsonNode* data = node.at("data").find(buffer.name)) {
      buffer.exact_data = reader.data(*data, buffer);
    }
  }
  node.at("data").allow_only(inputs);
  if (const JsonNode* places = node.find("at")) {
    for (const JsonNode* place : one_or_many(*places)) {
      problem.exact_checks.push_back(read_exact_check(*place, scope, problem));
    }
  } else {
    problem.exact_checks.emplace_back();
  }
}

}  // namespace

void read_buffers(const JsonNode& root, const ProblemScope& scope, const ProblemFiles& files,
                  Problem& problem) {
  const BufferReader reader(scope, files, problem);
  const JsonNode& buffers = root.at("buffers");
  for (const JsonNode& node : buffers.members()) problem.buffers.push_back(reader.buffer(node));
  for (std::size_t i = 0; i < problem.buffers.size(); ++i) {
    if (const JsonNode* used = buffers.members()[i].find("used")) {
      read_counter(*used, i, problem.buffers);
    }
  }
  if (std::ranges::none_of(problem.buffers, has_output_role, &BufferSpec::role)) {
    buffers.fail("no buffer is an output, so nothing could be checked");
  }
  if (const JsonNode* exact = root.find("exact")) {
    if (root.find("reference") == nullptr) exact->fail(R"(exact checks need a "reference")");
    read_exact(*exact, scope, reader, problem);
  }
}

}  // namespace cltune

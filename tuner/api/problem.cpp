#include "tuner/api/boundary.hpp"
#include "tuner/api/state.hpp"
#include "tuner/space/catalogue.hpp"
#include "tuner/space/problem_file.hpp"
#include "tuner/space/source.hpp"
#include "tuner/support/text.hpp"

namespace cltune::v1 {
namespace {

cltune::Problem parse_in_memory(const std::string& name, const std::string& json,
                                const std::map<std::string, std::string>& sources) {
  const FileReader read = [&](const std::filesystem::path& path) -> std::optional<std::string> {
    for (const auto& [file, text] : sources) {
      if (std::filesystem::path(file).lexically_normal() == path.lexically_normal())
        return normalise_text(text);
    }
    return std::nullopt;
  };
  const auto source = [&](const std::string& file, const std::vector<std::string>& folders) {
    if (!read(file)) throw cltune::InputError("{} is not among the sources given", file);
    return flatten_source(file, read, {folders.begin(), folders.end()});
  };
  const auto data = [](const std::string& file, bool) -> DataFile {
    throw cltune::InputError("a problem in memory cannot read {}; use SweepOptions::input", file);
  };
  return parse_problem(normalise_text(json), name + ".json", {source, data});
}

}  // namespace

std::string version() {
  return CLTUNE_VERSION;
}

Problem Problem::load(const std::string& name_or_path) {
  return detail::with_public_errors([&] {
    return detail::Access::make<Problem>(detail::ProblemState{load_problem(name_or_path)});
  });
}

Problem Problem::parse(const std::string& name, const std::string& json,
                       const std::map<std::string, std::string>& sources) {
  if (name.empty()) throw InputError("a problem needs a name, under which its results are stored");
  return detail::with_public_errors([&] {
    return detail::Access::make<Problem>(
        detail::ProblemState{parse_in_memory(name, json, sources)});
  });
}

std::vector<std::string> Problem::builtin_names() {
  return builtin_problem_names();
}

std::string Problem::name() const {
  return detail::Access::state(*this)->problem.name;
}

std::vector<std::string> Problem::inputs() const {
  const std::vector<const BufferSpec*> buffers = inputs_of(detail::Access::state(*this)->problem);
  std::vector<std::string> names;
  names.reserve(buffers.size());
  for (const BufferSpec* buffer : buffers) names.push_back(buffer->name);
  return names;
}

}  // namespace cltune::v1

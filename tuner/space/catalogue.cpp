#include "tuner/space/catalogue.hpp"

#include <algorithm>
#include <span>

#include "tuner/io/array_file.hpp"
#include "tuner/space/problem_file.hpp"
#include "tuner/space/source.hpp"
#include "tuner/support/embedded.hpp"
#include "tuner/support/error.hpp"
#include "tuner/support/files.hpp"
#include "tuner/support/text.hpp"

namespace cltune {
namespace {

constexpr std::size_t kMostProblemBytes = 1 << 20;

DataFile read_data_file(const std::filesystem::path& path, bool is_raw) {
  if (!is_raw) return DataFile::holding(path, read_array_file(path).array);
  const std::string bytes = read_file(path);
  Array array = Array::zeros(ElementType::u8, {bytes.size()});
  std::ranges::copy(std::as_bytes(std::span(bytes)), array.bytes.begin());
  return DataFile::holding(path, std::move(array));
}

Problem parse_beside(const std::string& text, const std::filesystem::path& path,
                     const FileReader& read) {
  const std::filesystem::path home = path.parent_path();
  const auto source = [&](const std::string& name, const std::vector<std::string>& folders) {
    std::vector<std::filesystem::path> places;
    places.reserve(folders.size());
    for (const std::string& folder : folders) places.push_back(home / folder);
    return flatten_source(home / name, read, places);
  };
  const auto data = [&](const std::string& name, bool is_raw) {
    return read_data_file(home / name, is_raw);
  };
  return parse_problem(text, path, {source, data});
}

}  // namespace

std::vector<std::string> builtin_problem_names() {
  std::vector<std::string> names;
  for (const auto& [name, text] : embedded_files()) {
    const std::filesystem::path path = name;
    if (path.parent_path() == "spaces") names.push_back(path.stem());
  }
  std::ranges::sort(names);
  return names;
}

Problem load_embedded_problem(const std::string& path) {
  return parse_beside(normalise_text(embedded_files().at(path)), path, read_embedded_source);
}

void protect_users_source(const std::filesystem::path& output) {
  std::error_code failure;
  if (std::filesystem::file_size(output, failure) > kMostProblemBytes || failure) return;
  if (output.extension() == ".cl") {
    throw InputError("{} is a kernel; give -o another file", output.string());
  }
  // A results file has these words only inside strings, where their quotes are escaped.
  const std::string text = output.extension() == ".json" ? normalise_text(read_file(output)) : "";
  for (const char* key : {R"("launches")", R"("ConfigurationSpace")"}) {
    if (text.find(key) == std::string::npos) continue;
    throw InputError("{} is a problem file; give -o another file", output.string());
  }
}

Problem load_problem(const std::string& name_or_path) {
  const std::vector<std::string> builtins = builtin_problem_names();
  if (std::ranges::find(builtins, name_or_path) != builtins.end()) {
    return load_embedded_problem("spaces/" + name_or_path + ".json");
  }
  const std::filesystem::path path = name_or_path;
  std::error_code ignored;
  if (!path.has_extension() && !path.has_parent_path() && !std::filesystem::exists(path, ignored)) {
    throw InputError("unknown problem \"{}\"{}", name_or_path, suggest(name_or_path, builtins));
  }
  if (path.extension() == ".cl") {
    throw InputError(
        "{0} is a kernel; give the problem file (.json) that describes it, or draft one with "
        "\"cltune init {0}\"",
        name_or_path);
  }
  Problem problem =
      parse_beside(read_text_file(path, kMostProblemBytes), path, read_source_from_disk);
  problem.origin = std::filesystem::absolute(path).lexically_normal();
  return problem;
}

}  // namespace cltune

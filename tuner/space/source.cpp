#include "tuner/space/source.hpp"

#include <algorithm>
#include <sstream>
#include <vector>

#include "tuner/support/embedded.hpp"
#include "tuner/support/error.hpp"
#include "tuner/support/files.hpp"
#include "tuner/support/hash.hpp"
#include "tuner/support/text.hpp"

namespace cltune {
namespace {

constexpr std::size_t kDeepestInclude = 64;
/// The made-up folder of the embedded headers, which is searched last.
constexpr std::string_view kEmbeddedFolder = "<embedded>/";

/// What follows `#word` on the line, if it is that directive.
std::optional<std::string_view> directive_argument(std::string_view line, std::string_view word) {
  line = trim(line);
  if (!line.starts_with('#')) return std::nullopt;
  line = trim(line.substr(1));
  if (!line.starts_with(word)) return std::nullopt;
  return trim(line.substr(word.size()));
}

struct Include {
  std::string name;
  bool is_quoted = false;
};

std::optional<Include> include_in(std::string_view line) {
  const auto rest = directive_argument(line, "include");
  if (!rest || !(rest->starts_with('"') || rest->starts_with('<'))) return std::nullopt;
  const bool is_quoted = rest->starts_with('"');
  const std::size_t end = rest->find(is_quoted ? '"' : '>', 1);
  if (end == std::string_view::npos) return std::nullopt;
  return Include{std::string(rest->substr(1, end - 1)), is_quoted};
}

bool ends_inside_comment(std::string_view line, bool inside) {
  for (std::size_t at = 0; at + 1 < line.size(); ++at) {
    const std::string_view pair = line.substr(at, 2);
    if (!inside && pair == "//") break;
    if (!inside && line[at] == '"') {
      at = std::min(line.find('"', at + 1), line.size());
    } else if (pair == (inside ? "*/" : "/*")) {
      inside = !inside;
      ++at;
    }
  }
  return inside;
}

std::string line_mark(std::size_t line, const std::filesystem::path& file) {
  std::string name = file.filename();
  std::ranges::replace_if(
      name, [](char c) { return c == '"' || c == '\\' || c == '\n'; }, '_');
  return fmt::format("#line {} \"{}\"\n", line, name);
}

class Flattener {
 public:
  Flattener(const FileReader& reader, const std::vector<std::filesystem::path>& folders)
      : read_(reader), folders_(folders) {}

  std::string flatten(const std::filesystem::path& path, const std::string& text) {
    if (open_files_.size() == kDeepestInclude) {
      throw InputError("{}: includes nest deeper than the limit of {}", path.string(),
                       kDeepestInclude);
    }
    constexpr std::size_t kMostPastes = 20'000;
    if (++pastes_ > kMostPastes) {
      throw InputError("{}: files are included more often than the limit of {} times",
                       open_files_.front().string(), kMostPastes);
    }
    open_files_.push_back(path);
    std::string result = line_mark(1, path);
    std::istringstream lines(text);
    bool in_comment = false;
    bool once = false;
    bool has_pasted = false;
    std::size_t number = 0;
    for (std::string line; std::getline(lines, line);) {
      ++number;
      const bool is_code = !in_comment;
      in_comment = ends_inside_comment(line, in_comment);
      if (const auto include = is_code ? include_in(line) : std::nullopt) {
        result += paste(*include, line) + line_mark(number + 1, path);
        if (in_comment) result += "/*";
        has_pasted = true;
      } else if (is_code && directive_argument(line, "pragma") == "once") {
        once = true;
        result += '\n';
      } else {
        result += line + '\n';
        // A branch that is switched off hides the marks inside it, but not its pasted lines.
        const bool ends_branch =
            directive_argument(line, "el") || directive_argument(line, "endif");
        if (has_pasted && is_code && ends_branch && !in_comment && !line.ends_with('\\')) {
          result += line_mark(number + 1, path);
        }
      }
      if (result.size() > kMostSourceBytes) {
        throw InputError("{} with its includes is larger than the limit of {}", path.string(),
                         format_bytes(kMostSourceBytes));
      }
    }
    open_files_.pop_back();
    if (!once) return result;
    return fmt::format("#ifndef ONCE_{0}\n#define ONCE_{0}\n{1}#endif\n", fingerprint(text),
                       result);
  }

 private:
  std::string paste(const Include& include, const std::string& line) {
    std::vector<std::filesystem::path> places = folders_;
    places.insert(include.is_quoted ? places.begin() : places.end(),
                  open_files_.back().parent_path());
    if (include.name.starts_with("cltune/")) places.emplace_back(kEmbeddedFolder);
    for (const std::filesystem::path& folder : places) {
      const std::filesystem::path path = (folder / include.name).lexically_normal();
      if (std::ranges::find(open_files_, path) != open_files_.end()) return {};
      if (const auto text = read(path)) return flatten(path, *text);
    }
    // The include may be in a branch that is switched off, so the compiler decides.
    return line + '\n';
  }

  [[nodiscard]] std::optional<std::string> read(const std::filesystem::path& path) const {
    if (!path.native().starts_with(kEmbeddedFolder)) return read_(path);
    return read_embedded_source("kernels/" + path.native().substr(kEmbeddedFolder.size()));
  }

  const FileReader& read_;
  const std::vector<std::filesystem::path>& folders_;
  std::vector<std::filesystem::path> open_files_;
  std::size_t pastes_ = 0;
};

/// The files that have a line of this number, each with that line's text.
std::vector<std::pair<std::string, std::string>> lines_numbered(const std::string& source,
                                                                std::int64_t wanted) {
  std::vector<std::pair<std::string, std::string>> found;
  std::string file;
  std::int64_t number = 0;
  for (const std::string& line : split(source, '\n')) {
    const std::vector<std::string> mark = split(directive_argument(line, "line").value_or(""), '"');
    if (mark.size() == 3) {
      number = parse_integer(mark[0]).value_or(0);
      file = mark[1];
    } else if (number++ == wanted && !file.empty()) {
      found.emplace_back(file, line);
    }
  }
  return found;
}

}  // namespace

std::string with_file_names(const std::string& log, const std::string& source) {
  constexpr std::string_view kNameless = "<kernel>:";
  constexpr std::size_t kMostNamed = 20;
  std::string named = log;
  for (std::size_t at = 0, count = 0;
       count < kMostNamed && (at = named.find(kNameless, at)) != std::string::npos; ++at, ++count) {
    const std::vector<std::string> lines = split(named.substr(at + kNameless.size(), 4096), '\n');
    auto files = lines_numbered(source, parse_integer(split(lines[0], ':')[0]).value_or(-1));
    // The log quotes the line below the message.
    if (files.size() > 1 && lines.size() > 1) {
      std::erase_if(files, [&](const auto& file) { return file.second != lines[1]; });
    }
    if (files.size() == 1) named.replace(at, kNameless.size() - 1, files[0].first);
  }
  return named;
}

std::optional<std::string> read_source_from_disk(const std::filesystem::path& path) {
  std::error_code ignored;
  if (!std::filesystem::exists(path, ignored)) return std::nullopt;
  return read_text_file(path, kMostSourceBytes);
}

std::optional<std::string> read_embedded_source(const std::filesystem::path& path) {
  const auto found = embedded_files().find(path.lexically_normal().generic_string());
  if (found == embedded_files().end()) return std::nullopt;
  return normalise_text(found->second);
}

std::string flatten_source(const std::filesystem::path& path, const FileReader& read,
                           const std::vector<std::filesystem::path>& folders) {
  const auto text = read(path);
  if (!text) throw InputError("there is no file {}", path.lexically_normal().string());
  return Flattener(read, folders).flatten(path.lexically_normal(), *text);
}

}  // namespace cltune

#include "tuner/cli/run_outputs.hpp"

#include <algorithm>
#include <set>

#include "tuner/io/array_file.hpp"
#include "tuner/space/planner.hpp"
#include "tuner/support/error.hpp"
#include "tuner/support/text.hpp"

namespace cltune::cli {

std::vector<OutputFile> output_files(const Problem& problem,
                                     const std::vector<std::string>& flags) {
  std::vector<OutputFile> files;
  files.reserve(flags.size());
  std::set<std::filesystem::path> places;
  for (const std::string& flag : flags) {
    OutputFile file{.path = flag};
    for (const BufferSpec& buffer : problem.buffers) {
      if (!has_output_role(buffer.role) || !flag.starts_with(buffer.name + "=")) continue;
      if (std::ranges::count(files, buffer.name, &OutputFile::buffer) > 0) {
        throw InputError("the output \"{}\" is given twice", buffer.name);
      }
      file = {buffer.name, flag.substr(buffer.name.size() + 1)};
    }
    check_output_path(file.path);
    std::error_code failure;
    const std::filesystem::path place =
        std::filesystem::weakly_canonical(std::filesystem::absolute(file.path), failure);
    if (!places.insert(failure ? std::filesystem::path(file.path) : place).second) {
      throw InputError("two outputs would go to {}; give each its own file", file.path);
    }
    files.push_back(std::move(file));
  }
  return files;
}

std::vector<std::string> name_outputs(const Space& space, std::vector<OutputFile>& files) {
  const Problem& problem = space.problem();
  const std::vector<BufferPlan> buffers = buffers_of(space);
  std::vector<std::string> notes;
  for (std::size_t i = 0; i < buffers.size(); ++i) {
    const std::string& name = buffers[i].name;
    if (std::ranges::count(files, name, &OutputFile::buffer) > 0) {
      if (buffers[i].is_output()) continue;
      throw InputError("{} has the output \"{}\" only where {}", problem.name, name,
                       problem.buffers[i].when.text());
    }
    if (!buffers[i].is_output()) continue;
    const auto free = std::ranges::find(files, "", &OutputFile::buffer);
    if (free != files.end()) {
      free->buffer = name;
    } else if (std::ranges::count(buffers, static_cast<int>(i), &BufferPlan::counter) == 0) {
      notes.push_back(
          fmt::format("the output \"{0}\" is not written; to keep it, add -o {0}=FILE", name));
    }
  }
  const auto spare = std::ranges::find(files, "", &OutputFile::buffer);
  if (spare == files.end()) return notes;
  throw InputError("{} has {} in this case, which leaves none for {}", problem.name,
                   count_of(std::ranges::count_if(buffers, &BufferPlan::is_output), "output"),
                   spare->path);
}

}  // namespace cltune::cli

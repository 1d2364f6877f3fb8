#include <algorithm>

#include "tuner/space/problem_sections.hpp"
#include "tuner/space/source.hpp"
#include "tuner/support/error.hpp"
#include "tuner/support/text.hpp"

namespace cltune {
namespace {

/// Takes each `-I folder` out of the options, since includes are pasted in before the build.
void take_include_options(std::string& options, std::vector<std::string>& folders) {
  for (std::size_t at = 0; (at = options.find("-I", at)) != std::string::npos;) {
    const std::size_t start = options.find_first_not_of(' ', at + 2);
    if ((at > 0 && options[at - 1] != ' ') || start == std::string::npos) {
      at += 2;
      continue;
    }
    const std::size_t quotes = options[start] == '"' ? 1 : 0;
    const std::size_t end =
        std::min(options.find(quotes > 0 ? '"' : ' ', start + quotes), options.size());
    folders.push_back(options.substr(start + quotes, end - start - quotes));
    options.erase(at, end + quotes - at);
  }
}

class KernelReader {
 public:
  KernelReader(const JsonNode& root, const ProblemScope& scope, const ProblemFiles& files,
               Problem& problem)
      : scope_(scope), files_(files), problem_(problem) {
    if (const JsonNode* include = root.find("include")) {
      for (const JsonNode* folder : one_or_many(*include)) folders_.push_back(folder->as_string());
    }
  }

  KernelSpec kernel(const JsonNode& node, ProblemScope::Parameters parameters) {
    KernelSpec kernel;
    if (const JsonNode* options = node.find("options")) read_options(*options, parameters, kernel);
    const bool shares_source =
        parameters == ProblemScope::Parameters::refused && node.find("source") == nullptr;
    if (shares_source && node.find("options") == nullptr)
      kernel.options = problem_.candidate.options;
    kernel.source = shares_source ? problem_.candidate.source : joined_source(node.at("source"));
    kernel.launches = read_launches(node.at("launches"), scope_, problem_, parameters);
    return kernel;
  }

 private:
  void read_options(const JsonNode& node, ProblemScope::Parameters parameters, KernelSpec& kernel) {
    std::vector<std::string> always;
    for (const JsonNode* item : one_or_many(node)) {
      if (!item->is(JsonNode::Kind::object)) {
        always.push_back(item->as_string());
        continue;
      }
      item->allow_only({"when", "add"});
      const Expression when = scope_.expression(item->at("when"), parameters);
      if (problem_.dependencies_of(when).known_at_run_time) {
        when.fail("build options cannot depend on a value known at run time");
      }
      kernel.conditional_options.push_back({when, item->at("add").as_string()});
      take_include_options(kernel.conditional_options.back().options, folders_);
    }
    kernel.options = join(always, " ");
    take_include_options(kernel.options, folders_);
  }

  std::string joined_source(const JsonNode& node) {
    std::string text;
    for (const JsonNode* file : one_or_many(node)) {
      const std::string& name = file->as_string();
      try {
        if (!problem_.sources.contains(name)) {
          problem_.sources.emplace(name, files_.source(name, folders_));
        }
      } catch (const InputError& error) {
        file->fail(error.what());
      }
      text += problem_.sources.at(name);
      if (text.size() > kMostSourceBytes) {
        file->fail("the sources are larger than the limit of " + format_bytes(kMostSourceBytes));
      }
    }
    if (one_or_many(node).empty()) node.fail("needs at least one file");
    return text;
  }

  const ProblemScope& scope_;
  const ProblemFiles& files_;
  Problem& problem_;
  std::vector<std::string> folders_;
};

}  // namespace

void read_kernels(const JsonNode& root, ProblemScope& scope, const ProblemFiles& files,
                  Problem& problem) {
  scope.open_launches();
  KernelReader reader(root, scope, files, problem);
  problem.candidate = reader.kernel(root, ProblemScope::Parameters::allowed);
  const JsonNode* reference = root.find("reference");
  if (reference != nullptr && reference->is(JsonNode::Kind::string)) {
    if (reference->as_string() != "baseline") {
      reference->fail(R"(expected "baseline", or an object with the "launches" of a kernel)");
    }
    problem.baseline_is_reference = true;
  } else if (reference != nullptr) {
    reference->allow_only({"source", "options", "launches"});
    problem.reference = reader.kernel(*reference, ProblemScope::Parameters::refused);
  }
  scope.close_launches();
}

}  // namespace cltune

#include "tuner/space/source.hpp"

#include <map>

#include "tests/helpers/errors.hpp"

namespace cltune {
namespace {

std::string flatten_files(const std::string& folder,
                          const std::map<std::string, std::string>& files) {
  return flatten_source(folder + "/main.cl", [&](const std::filesystem::path& path) {
    const auto found = files.find(path.lexically_relative(folder));
    return found != files.end() ? std::optional(found->second) : std::nullopt;
  });
}

}  // namespace

TEST_CASE("includes are pasted in with line marks, wherever the folder is") {
  const std::map<std::string, std::string> files{{"main.cl", "a\n#include \"sub/one.h\"\nb\n"},
                                                 {"sub/one.h", "# include \"../two.h\"\n"},
                                                 {"two.h", "c\n#include \"main.cl\""}};
  CHECK(flatten_files("/here", files) ==
        "#line 1 \"main.cl\"\na\n#line 1 \"one.h\"\n#line 1 \"two.h\"\nc\n#line 3 \"two.h\"\n"
        "#line 2 \"one.h\"\n#line 3 \"main.cl\"\nb\n");
  CHECK(flatten_files("/moved/there", files) == flatten_files("/here", files));
}

TEST_CASE("a log that names no file gets the one whose line it quotes") {
  const std::string source = flatten_files(
      "/x", {{"main.cl", "#include \"one.h\"\n  second;\nthird;"}, {"one.h", "first;\nother;"}});
  CHECK(with_file_names("<kernel>:2:3: error\n  second;\n<kernel>:2:1: note\nother;\n"
                        "<kernel>:3:1: error\n<kernel>:9:1: error",
                        source) ==
        "main.cl:2:3: error\n  second;\none.h:2:1: note\nother;\n"
        "main.cl:3:1: error\n<kernel>:9:1: error");
}

TEST_CASE("cltune's own headers are found anywhere, unless the user has one of that name") {
  const std::string main = "#include <cltune/collectives.h>\n";
  const std::string text = flatten_files("/x", {{"main.cl", main}});
  testing::check_contains(text, "#define CLTUNE_DEFINE_COLLECTIVES");
  CHECK(text.find("\n#include") == std::string::npos);
  testing::check_contains(
      flatten_files("/x", {{"main.cl", main}, {"cltune/collectives.h", "my own"}}), "my own");
}

TEST_CASE("an include in a comment, or of a missing file, is left to the compiler") {
  const std::string text = flatten_files(
      "/x",
      {{"main.cl", "/*\n#include \"one.h\"\n*/\n#include \"gone.h\"\n"}, {"one.h", "pasted"}});
  CHECK(text.find("pasted") == std::string::npos);
  testing::check_contains(text, "#include \"gone.h\"");
  testing::check_contains(testing::error_of([] { flatten_files("/x", {}); }), "/x/main.cl");
}

}  // namespace cltune

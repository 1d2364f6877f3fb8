# Run as a script: writes OUTPUT, a C++ source whose FUNCTION gives the text of PATHS by their NAMES.
# Both lists have "|" between their items.
string(REPLACE "|" ";" names "${NAMES}")
string(REPLACE "|" ";" paths "${PATHS}")
set(entries "")
foreach(file path IN ZIP_LISTS names paths)
  file(READ "${path}" hex HEX)
  string(REGEX REPLACE "(..)" "\\\\x\\1" escaped "${hex}")
  string(APPEND entries "      {\"${file}\", \"${escaped}\"},\n")
endforeach()
file(WRITE "${OUTPUT}" "#include \"tuner/support/embedded.hpp\"

namespace cltune {

const EmbeddedFiles& ${FUNCTION}() {
  static const EmbeddedFiles files{
${entries}  };
  return files;
}

}  // namespace cltune
")

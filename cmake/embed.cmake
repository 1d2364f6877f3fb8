# Run as a script: writes OUTPUT, a C++ source that holds FILES (relative to ROOT, "|" between them).
string(REPLACE "|" ";" files "${FILES}")
set(entries "")
foreach(file IN LISTS files)
  file(READ "${ROOT}/${file}" hex HEX)
  string(REGEX REPLACE "(..)" "\\\\x\\1" escaped "${hex}")
  string(APPEND entries "      {\"${file}\", \"${escaped}\"},\n")
endforeach()
file(WRITE "${OUTPUT}" "#include \"tuner/support/embedded.hpp\"

const cltune::EmbeddedFiles& cltune::embedded_files() {
  static const EmbeddedFiles files{
${entries}  };
  return files;
}
")

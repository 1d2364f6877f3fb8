# The parsers alone, without the folders' slowly compiled numerical code.
file(GLOB parsers CONFIGURE_DEPENDS
  ${PROJECT_SOURCE_DIR}/results/database.cpp
  ${PROJECT_SOURCE_DIR}/results/dates.cpp
  ${PROJECT_SOURCE_DIR}/results/energy.cpp
  ${PROJECT_SOURCE_DIR}/results/json_stream.cpp
  ${PROJECT_SOURCE_DIR}/results/records.cpp
  ${PROJECT_SOURCE_DIR}/results/result*.cpp
  ${PROJECT_SOURCE_DIR}/results/t4_*.cpp
  ${PROJECT_SOURCE_DIR}/tuner/estimate/board*.cpp
  ${PROJECT_SOURCE_DIR}/tuner/fpga/*report*.cpp
  ${PROJECT_SOURCE_DIR}/tuner/search/csv_rows.cpp
  ${PROJECT_SOURCE_DIR}/tuner/search/recorded_*.cpp)

# Every test build compiles the targets, so that they are linted and keep up with the code.
add_library(fuzz_targets OBJECT targets.cpp)
cltune_configure(fuzz_targets)
target_compile_options(fuzz_targets PRIVATE -O0)
target_link_libraries(fuzz_targets PUBLIC cltune_draft cltune_io)

# scripts/fuzz configures a build of its own, with Clang and the sanitisers.
if(CMAKE_CXX_FLAGS MATCHES "fuzzer-no-link")
  add_executable(fuzz ${parsers})
  cltune_configure(fuzz)
  target_link_libraries(fuzz PRIVATE fuzz_targets pugixml::pugixml SQLite::SQLite3)
  target_link_options(fuzz PRIVATE -fsanitize=fuzzer)
  set_target_properties(fuzz PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
endif()

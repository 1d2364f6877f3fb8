# Settings shared by every target. A target compiles as one translation unit, because parsing the
# libraries' headers costs more than our own code; -DCMAKE_UNITY_BUILD=OFF compiles file by file.
function(cltune_configure target)
  target_compile_features(${target} PUBLIC cxx_std_20)
  target_compile_options(${target} PRIVATE -Wall -Wextra -Wpedantic -Wshadow -Wconversion
    -Wno-sign-conversion -Wno-missing-field-initializers $<$<BOOL:${CLTUNE_WERROR}>:-Werror>)
  # GCC 12 sees an overlap in "text" + std::string where there is none (GCC bug 105329).
  target_compile_options(${target} PRIVATE $<$<CXX_COMPILER_ID:GNU>:-Wno-restrict>)
  # Fused multiply-adds would round generated inputs and seeded searches differently than on x86.
  if(NOT CMAKE_SYSTEM_PROCESSOR STREQUAL x86_64)
    target_compile_options(${target} PRIVATE -ffp-contract=off)
  endif()
  target_include_directories(${target} PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}>)
  set_target_properties(${target} PROPERTIES CXX_EXTENSIONS OFF UNITY_BUILD_BATCH_SIZE 0)
  if(NOT DEFINED CMAKE_UNITY_BUILD)
    set_target_properties(${target} PROPERTIES UNITY_BUILD ON)
  endif()
endfunction()

# cltune_library(NAME [PUBLIC libraries...] [PRIVATE libraries...]): the current folder's sources.
function(cltune_library name)
  cmake_parse_arguments(LINK "" "" "PUBLIC;PRIVATE" ${ARGN})
  file(GLOB sources CONFIGURE_DEPENDS *.cpp)
  add_library(cltune_${name} STATIC ${sources})
  cltune_configure(cltune_${name})
  # The same objects go into the programs and into libcltune.so, which hides their symbols.
  set_target_properties(cltune_${name} PROPERTIES POSITION_INDEPENDENT_CODE ON)
  target_compile_options(cltune_${name} PRIVATE -fno-semantic-interposition)
  target_link_libraries(cltune_${name} PUBLIC ${LINK_PUBLIC} PRIVATE ${LINK_PRIVATE})
endfunction()

# cltune_embed(NAME patterns... [NAMES names... PATHS paths...]): a library whose NAME_files() holds
# the matching files of the source tree, and files from elsewhere under the given names.
function(cltune_embed name)
  cmake_parse_arguments(OTHER "" "" "NAMES;PATHS" ${ARGN})
  list(TRANSFORM OTHER_UNPARSED_ARGUMENTS PREPEND ${PROJECT_SOURCE_DIR}/ OUTPUT_VARIABLE patterns)
  file(GLOB_RECURSE files CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR} ${patterns})
  list(TRANSFORM files PREPEND ${PROJECT_SOURCE_DIR}/ OUTPUT_VARIABLE paths)
  list(APPEND files ${OTHER_NAMES})
  list(APPEND paths ${OTHER_PATHS})
  list(JOIN files "|" joined_names)
  list(JOIN paths "|" joined_paths)
  set(script ${PROJECT_SOURCE_DIR}/cmake/embed.cmake)
  set(source ${CMAKE_CURRENT_BINARY_DIR}/${name}.cpp)
  add_custom_command(OUTPUT ${source}
    COMMAND ${CMAKE_COMMAND} -DFUNCTION=${name}_files -DNAMES=${joined_names}
      -DPATHS=${joined_paths} -DOUTPUT=${source} -P ${script}
    DEPENDS ${paths} ${script} COMMENT "Embedding the files of cltune_${name}" VERBATIM)
  add_library(cltune_${name} STATIC ${source})
  set_target_properties(cltune_${name} PROPERTIES POSITION_INDEPENDENT_CODE ON)
  target_compile_features(cltune_${name} PRIVATE cxx_std_20)
  target_include_directories(cltune_${name} PRIVATE ${PROJECT_SOURCE_DIR})
endfunction()

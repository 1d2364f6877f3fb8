# cltune_add_tuned_header(TARGET PROBLEM name-or-file RESULTS file.json
#                         [HEADER name.h] [PREFIX prefix] [REQUIRE devices...] [PARAMETERS_ONLY]
#                         [OBJECTIVE time|energy|edp])
#
# Exports a header at build time, and puts its folder on TARGET's include path. If there is no such
# target, it becomes an interface library that others link to. See docs/install.md.

# A function keeps the policies of the place where it is defined, and DEPFILE needs CMP0116.
cmake_policy(PUSH)
cmake_policy(VERSION 3.22)

function(cltune_add_tuned_header target)
  cmake_parse_arguments(PARSE_ARGV 1 arg "PARAMETERS_ONLY" "PROBLEM;RESULTS;HEADER;PREFIX;OBJECTIVE"
    "REQUIRE")
  if(arg_UNPARSED_ARGUMENTS OR arg_KEYWORDS_MISSING_VALUES)
    message(FATAL_ERROR "cltune_add_tuned_header: unknown arguments, or ones that lack a value: "
      "${arg_UNPARSED_ARGUMENTS} ${arg_KEYWORDS_MISSING_VALUES}")
  endif()
  if(NOT arg_PROBLEM OR NOT arg_RESULTS)
    message(FATAL_ERROR "cltune_add_tuned_header(${target}) needs PROBLEM and RESULTS")
  endif()
  cmake_path(ABSOLUTE_PATH arg_RESULTS NORMALIZE)
  if(NOT EXISTS "${arg_RESULTS}")
    message(FATAL_ERROR "cltune_add_tuned_header: there is no file ${arg_RESULTS}; make it with:\n"
      "  cltune export ${arg_PROBLEM} --format json -o ${arg_RESULTS}")
  endif()
  # Anything but a bare word is a file.
  if(arg_PROBLEM MATCHES "[./]")
    cmake_path(ABSOLUTE_PATH arg_PROBLEM NORMALIZE)
  endif()
  if(NOT arg_HEADER)
    cmake_path(GET arg_PROBLEM STEM stem)
    set(arg_HEADER ${stem}_tuned.h)
  endif()

  set(flags "")
  if(arg_PREFIX)
    list(APPEND flags --prefix ${arg_PREFIX})
  endif()
  if(arg_OBJECTIVE)
    list(APPEND flags --objective ${arg_OBJECTIVE})
  endif()
  if(arg_REQUIRE)
    list(JOIN arg_REQUIRE "," devices)
    list(APPEND flags --require ${devices})
  endif()
  if(arg_PARAMETERS_ONLY)
    list(APPEND flags --parameters-only)
  endif()

  set(folder ${CMAKE_CURRENT_BINARY_DIR}/${target}_tuned)
  set(header ${folder}/${arg_HEADER})
  cmake_path(GET header PARENT_PATH header_folder)
  add_custom_command(OUTPUT ${header}
    COMMAND ${CMAKE_COMMAND} -E make_directory ${header_folder}
    COMMAND cltune::cli depfile ${arg_PROBLEM} --target ${header} -o ${header}.d
    COMMAND cltune::cli export ${arg_PROBLEM} --db ${arg_RESULTS} --format header ${flags}
      -o ${header}
    # An export leaves an unchanged file alone, which Make would take for work still to do.
    COMMAND ${CMAKE_COMMAND} -E touch ${header}
    DEPENDS ${arg_RESULTS} cltune::cli $<TARGET_FILE:cltune::cli>
    DEPFILE ${header}.d COMMENT "Exporting ${arg_HEADER}" VERBATIM)
  # A target of its own, since TARGET may be of another folder, which cannot see the command.
  string(MAKE_C_IDENTIFIER "${target}_${arg_HEADER}" exporter)
  add_custom_target(${exporter} DEPENDS ${header})

  if(NOT TARGET ${target})
    add_library(${target} INTERFACE)
  endif()
  get_target_property(type ${target} TYPE)
  set(scope PUBLIC)
  if(type STREQUAL "INTERFACE_LIBRARY")
    set(scope INTERFACE)
  endif()
  target_include_directories(${target} ${scope} $<BUILD_INTERFACE:${folder}>)
  add_dependencies(${target} ${exporter})
endfunction()

cmake_policy(POP)

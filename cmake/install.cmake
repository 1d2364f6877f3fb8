include(CMakePackageConfigHelpers)

set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/cltune)
set(data_folder ${CMAKE_INSTALL_DATADIR}/cltune)
set(doc_folder ${CMAKE_INSTALL_DATAROOTDIR}/doc/cltune)

install(TARGETS cltune cltune_shared EXPORT cltune-targets
  INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(TARGETS cltune-worker)
if(TARGET cltune-mpi)
  install(TARGETS cltune-mpi DESTINATION ${CMAKE_INSTALL_LIBDIR}/cltune)
endif()
install(DIRECTORY include/cltune TYPE INCLUDE)

# Programs that are written against one release work with all later ones.
write_basic_package_version_file(${PROJECT_BINARY_DIR}/cltune-config-version.cmake
  COMPATIBILITY AnyNewerVersion)
install(EXPORT cltune-targets NAMESPACE cltune:: DESTINATION ${package_folder})
install(FILES cmake/cltune-config.cmake cmake/tuned_header.cmake
  ${PROJECT_BINARY_DIR}/cltune-config-version.cmake DESTINATION ${package_folder})

install(FILES spaces/schema/problem.schema.json DESTINATION ${data_folder})
install(DIRECTORY kernels/cltune DESTINATION ${data_folder}/kernels)
install(DIRECTORY examples DESTINATION ${data_folder} PATTERN build EXCLUDE)
install(DIRECTORY docs DESTINATION ${doc_folder})
install(FILES README.md LICENSE DESTINATION ${doc_folder})
file(REAL_PATH ${CLTUNE_D3_LICENCE} d3_licence)
install(FILES ${d3_licence} DESTINATION ${doc_folder} RENAME LICENSE.d3)

# cltune_install_output(FILE FOLDER arguments...): installs what `cltune arguments...` prints.
function(cltune_install_output file folder)
  set(output ${PROJECT_BINARY_DIR}/printed/${file})
  set(script ${PROJECT_SOURCE_DIR}/cmake/capture.cmake)
  list(JOIN ARGN " " arguments)
  add_custom_command(OUTPUT ${output}
    COMMAND ${CMAKE_COMMAND} -DPROGRAM=$<TARGET_FILE:cltune> "-DARGUMENTS=${arguments}"
      -DOUTPUT=${output} -P ${script}
    DEPENDS cltune ${script} VERBATIM)
  target_sources(cltune_printed PRIVATE ${output})
  install(FILES ${output} DESTINATION ${folder})
endfunction()

if(NOT CMAKE_CROSSCOMPILING)
  add_custom_target(cltune_printed ALL)
  set(shared ${CMAKE_INSTALL_DATAROOTDIR})
  cltune_install_output(cltune.1 ${CMAKE_INSTALL_MANDIR}/man1 manual)
  cltune_install_output(cltune ${shared}/bash-completion/completions completion bash)
  cltune_install_output(cltune.fish ${shared}/fish/vendor_completions.d completion fish)
  # Debian's zsh looks in the first under /usr, and every zsh in the second under /usr/local.
  cltune_install_output(_cltune ${shared}/zsh/vendor-completions completion zsh)
  install(FILES ${PROJECT_BINARY_DIR}/printed/_cltune DESTINATION ${shared}/zsh/site-functions)
endif()

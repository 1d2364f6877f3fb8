cltune_library(cluster PUBLIC cltune_measure PRIVATE ${CMAKE_DL_LIBS})
# How an installed cltune finds the module, wherever the prefix is.
file(RELATIVE_PATH to_module ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR}/cltune)
target_compile_definitions(cltune_cluster PRIVATE CLTUNE_PROGRAMS_TO_MODULE="${to_module}"
  CLTUNE_VERSION="${PROJECT_VERSION}")

# A module, so that cltune starts without MPI's libraries where it does not need them.
if(MPI_CXX_FOUND)
  add_library(cltune-mpi MODULE mpi/mpi_port.cpp)
  cltune_configure(cltune-mpi)
  target_link_libraries(cltune-mpi PRIVATE MPI::MPI_CXX)
  set_target_properties(cltune-mpi PROPERTIES PREFIX "" INSTALL_RPATH_USE_LINK_PATH ON
    LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
endif()

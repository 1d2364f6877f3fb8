cltune_library(measure PUBLIC cltune_device cltune_energy)
# How an installed libcltune.so finds cltune-worker, wherever the prefix is.
file(RELATIVE_PATH to_programs ${CMAKE_INSTALL_FULL_LIBDIR} ${CMAKE_INSTALL_FULL_BINDIR})
target_compile_definitions(cltune_measure PRIVATE CLTUNE_LIBRARY_TO_PROGRAMS="${to_programs}")

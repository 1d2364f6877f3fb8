# find_package(cltune) gives the library cltune::cltune, the program cltune::cli, and the function
# cltune_add_tuned_header().
include(${CMAKE_CURRENT_LIST_DIR}/cltune-targets.cmake)
include(${CMAKE_CURRENT_LIST_DIR}/tuned_header.cmake)

set(public_headers ${PROJECT_SOURCE_DIR}/include)

cltune_library(api PUBLIC cltune_sweep cltune_network)
target_include_directories(cltune_api PUBLIC ${public_headers})
target_compile_definitions(cltune_api PRIVATE CLTUNE_VERSION="${PROJECT_VERSION}")
# It only passes calls on.
target_compile_options(cltune_api PRIVATE $<$<CONFIG:Release>:-O1>)

# The same objects as a shared library, so that its users need none of our dependencies' headers.
# The programs link them statically, and so run from any folder.
add_library(cltune_shared SHARED $<TARGET_OBJECTS:cltune_api>)
add_library(cltune::cltune ALIAS cltune_shared)
set(exports ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
target_link_libraries(cltune_shared PRIVATE cltune_api)
target_link_options(cltune_shared PRIVATE "LINKER:--version-script=${exports}")
target_compile_features(cltune_shared INTERFACE cxx_std_20)
target_include_directories(cltune_shared INTERFACE $<BUILD_INTERFACE:${public_headers}>)
# Beside cltune-worker, where it looks first.
set_target_properties(cltune_shared PROPERTIES OUTPUT_NAME cltune EXPORT_NAME cltune SOVERSION 1
  LINKER_LANGUAGE CXX LINK_DEPENDS ${exports} LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
add_dependencies(cltune_shared cltune-worker)

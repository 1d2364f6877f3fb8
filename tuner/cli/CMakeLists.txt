file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(cltune ${sources})
cltune_configure(cltune)
target_compile_definitions(cltune PRIVATE CLTUNE_VERSION="${PROJECT_VERSION}")
# Parsing and printing gain nothing from the time that more optimisation takes.
target_compile_options(cltune PRIVATE $<$<CONFIG:Release>:-O1>)
target_link_libraries(cltune PRIVATE cltune_sweep cltune_draft cltune_io CLI11::CLI11 ZLIB::ZLIB)
set_target_properties(cltune PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
add_dependencies(cltune cltune-worker)

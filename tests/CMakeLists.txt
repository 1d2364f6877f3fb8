find_package(doctest REQUIRED)
find_package(rapidcheck REQUIRED)

add_library(cltune_test_main STATIC helpers/main.cpp)
cltune_configure(cltune_test_main)
target_link_libraries(cltune_test_main PUBLIC doctest::doctest rapidcheck cltune_support)

# cltune_test(FOLDER libraries...): one program per folder, linked to that folder's library alone,
# so that a dependency in the wrong direction fails to link.
function(cltune_test folder)
  file(GLOB sources CONFIGURE_DEPENDS ${folder}/*.cpp)
  if(NOT sources)
    return()
  endif()
  add_executable(test_${folder} ${sources})
  cltune_configure(test_${folder})
  # Tests compile faster than they would gain from optimisation.
  target_compile_options(test_${folder} PRIVATE -O0)
  target_compile_definitions(test_${folder} PRIVATE CLTUNE_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
  target_link_libraries(test_${folder} PRIVATE cltune_test_main ${ARGN})
  add_test(NAME ${folder} COMMAND test_${folder})
endfunction()

cltune_test(support cltune_support)
cltune_test(expr cltune_expr)
cltune_test(io cltune_io)

find_package(doctest REQUIRED)
find_package(rapidcheck REQUIRED)

add_library(cltune_test_main STATIC helpers/main.cpp)
cltune_configure(cltune_test_main)
target_link_libraries(cltune_test_main PUBLIC doctest::doctest rapidcheck cltune_support)

# cltune_test(FOLDER libraries...): one program per folder, linked to that folder's library alone,
# so that a dependency in the wrong direction fails to link.
function(cltune_test folder)
  file(GLOB sources CONFIGURE_DEPENDS ${folder}/*.cpp)
  add_executable(test_${folder} ${sources})
  cltune_configure(test_${folder})
  # Tests compile faster than they would gain from optimisation.
  target_compile_options(test_${folder} PRIVATE -O0)
  target_compile_definitions(test_${folder} PRIVATE CLTUNE_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
  target_link_libraries(test_${folder} PRIVATE cltune_test_main ${ARGN})
  # Beside cltune-worker, where the library looks for it.
  set_target_properties(test_${folder} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
  add_test(NAME ${folder} COMMAND test_${folder})
endfunction()

cltune_test(support cltune_support)
cltune_test(expr cltune_expr)
cltune_test(io cltune_io)
cltune_test(space cltune_space)
target_compile_definitions(test_space PRIVATE CLTUNE_CXX_COMPILER="${CMAKE_CXX_COMPILER}")
cltune_test(draft cltune_draft)
cltune_test(estimate cltune_estimate)
# NVIDIA's occupancy calculator is one header, and needs no GPU.
find_path(CUDA_OCCUPANCY_DIR cuda_occupancy.h HINTS ENV CUDA_PATH /usr/local/cuda PATH_SUFFIXES include)
if(CUDA_OCCUPANCY_DIR)
  # Searched last, so that the toolkit's OpenCL headers never stand in for the system's.
  target_compile_options(test_estimate PRIVATE -idirafter${CUDA_OCCUPANCY_DIR})
endif()
cltune_test(energy cltune_energy)
target_compile_definitions(test_energy PRIVATE CLTUNE_NVML_SHIM="$<TARGET_FILE:nvml_shim>")
add_dependencies(test_energy nvml_shim)
cltune_test(runtime cltune_runtime)
cltune_test(search cltune_search)
cltune_test(results cltune_results)
cltune_test(reports cltune_reports)
cltune_test(measure cltune_measure)
cltune_test(cluster cltune_cluster)
cltune_test(fpga cltune_fpga)
cltune_test(sweep cltune_sweep)
add_dependencies(test_sweep cltune-worker)
cltune_test(split cltune_split)
cltune_test(network cltune_network)
cltune_test(api cltune::cltune)

# cltune_benchmark(NAME libraries...): bench/NAME_bench.cpp, which is built but not run as a test.
function(cltune_benchmark name)
  add_executable(bench_${name} bench/${name}_bench.cpp)
  cltune_configure(bench_${name})
  target_link_libraries(bench_${name} PRIVATE ${ARGN})
  set_target_properties(bench_${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
endfunction()

cltune_benchmark(fpga_model cltune_estimate)
cltune_benchmark(fpga_correction cltune_estimate)
cltune_benchmark(proposal cltune_search)
# Named here only so that it is linted: primitives_boost.py builds it.
find_path(BOOST_COMPUTE_DIR boost/compute.hpp)
if(BOOST_COMPUTE_DIR)
  add_library(primitives_boost OBJECT EXCLUDE_FROM_ALL bench/primitives_boost.cpp)
  cltune_configure(primitives_boost)
  target_include_directories(primitives_boost SYSTEM PRIVATE ${BOOST_COMPUTE_DIR})
  target_link_libraries(primitives_boost PRIVATE OpenCL::Headers)
endif()

add_subdirectory(fuzz)

# cltune_shim(SOURCE): a library that tests preload to make a runtime behave as other drivers do.
function(cltune_shim source)
  get_filename_component(name ${source} NAME_WE)
  add_library(${name} MODULE ${source})
  cltune_configure(${name})
  target_link_libraries(${name} PRIVATE OpenCL::Headers ${CMAKE_DL_LIBS})
  set_target_properties(${name} PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
endfunction()

cltune_shim(fpga_sweep/card_shim.cpp)
cltune_shim(helpers/board_shim.cpp)
cltune_shim(helpers/clock_shim.cpp)
cltune_shim(helpers/fault_shim.cpp)
cltune_shim(helpers/nvml_shim.cpp)

# The commands, the kernels and the report's page are tested from outside. Each file is a test of
# its own, so that the cores stay equally busy.
file(GLOB scripts CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} */test_*.py)
foreach(script IN LISTS scripts)
  string(REGEX REPLACE "test_(.*)[.]py" "\\1" name ${script})
  set(beside "")
  if(name STREQUAL cluster/slurm)
    set(beside ${PROJECT_SOURCE_DIR}/scripts/local-slurm --if-possible)
  endif()
  add_test(NAME ${name} WORKING_DIRECTORY ${PROJECT_SOURCE_DIR}
    COMMAND ${beside} ${PROJECT_BINARY_DIR}/venv/bin/python -m pytest tests/${script})
  # NumPy's idle threads would spin.
  set_tests_properties(${name} PROPERTIES
    ENVIRONMENT "CLTUNE_BUILD_DIR=${PROJECT_BINARY_DIR};OPENBLAS_NUM_THREADS=1")
endforeach()
# The stand-in compilers are Python, which a version manager's shim is slow to start.
set_tests_properties(fpga PROPERTIES
  ENVIRONMENT_MODIFICATION PATH=path_list_prepend:${PROJECT_BINARY_DIR}/venv/bin)
# The longest start first, even in a new build, where CTest has no times yet.
set_tests_properties(kernels/conv2d cli/database cli/sweep fpga_sweep/fpga_compiler
  kernels/operators kernels/products kernels/sort kernels/reduce kernels/scan cli/header
  cluster/mpi cluster/slurm cli/split
  PROPERTIES COST 100)

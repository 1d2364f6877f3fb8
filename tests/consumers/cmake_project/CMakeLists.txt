# A project that uses cltune, for scripts/check-install: from CLTUNE_URL if that is set, else
# installed. The script puts the examples and saxpy_results.json beside this file.
cmake_minimum_required(VERSION 3.22)
project(consumer LANGUAGES C CXX)

if(CLTUNE_URL)
  set(before "${CMAKE_BUILD_TYPE}|${CMAKE_CXX_FLAGS}|${CMAKE_CXX_STANDARD}")
  # Names that a project may well have, and that are also those of our folders.
  foreach(name api cli results support test_support)
    add_custom_target(${name})
  endforeach()
  include(FetchContent)
  FetchContent_Declare(cltune GIT_REPOSITORY ${CLTUNE_URL} GIT_TAG main)
  FetchContent_MakeAvailable(cltune)
  if(NOT before STREQUAL "${CMAKE_BUILD_TYPE}|${CMAKE_CXX_FLAGS}|${CMAKE_CXX_STANDARD}")
    message(FATAL_ERROR "cltune changed its parent's settings")
  endif()
  if(TARGET cltune_test_main OR EXISTS ${CMAKE_BINARY_DIR}/CPackConfig.cmake)
    message(FATAL_ERROR "cltune brought its tests or its package")
  endif()
else()
  find_package(cltune 0.1 REQUIRED)
endif()

add_executable(tune_scale examples/api/main.cpp)
target_link_libraries(tune_scale PRIVATE cltune::cltune)

find_package(OpenCL REQUIRED)
add_executable(uses_header uses_header.c)
target_link_libraries(uses_header PRIVATE OpenCL::OpenCL)
cltune_add_tuned_header(uses_header PROBLEM examples/saxpy.json RESULTS saxpy_results.json)

cmake_minimum_required(VERSION 3.22)
project(cltune VERSION 0.1.0 DESCRIPTION "An auto-tuner for OpenCL kernels" LANGUAGES CXX)

option(CLTUNE_TESTS "Build the tests" OFF)
option(CLTUNE_WERROR "Treat compiler warnings as errors" OFF)
option(CLTUNE_INSTALL "Add the rules for cmake --install" ${PROJECT_IS_TOP_LEVEL})

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
if(PROJECT_IS_TOP_LEVEL)
  set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
endif()

include(GNUInstallDirs)
include(cmake/dependencies.cmake)
include(cmake/targets.cmake)
include(cmake/tuned_header.cmake)

add_subdirectory(tuner)
add_subdirectory(results)
add_subdirectory(reports)

if(CLTUNE_INSTALL)
  include(cmake/install.cmake)
  if(PROJECT_IS_TOP_LEVEL)
    include(cmake/package.cmake)
  endif()
endif()

if(CLTUNE_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()

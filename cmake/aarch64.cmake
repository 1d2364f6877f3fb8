# A toolchain file for 64-bit ARM Linux; see docs/arm.md.
#
#   cmake -B build-arm --toolchain cmake/aarch64.cmake -DCMAKE_SYSROOT=/path/to/the/boards/root
#
# Without CMAKE_SYSROOT, the libraries are Debian's multiarch packages (libfmt-dev:arm64).
set(CMAKE_SYSTEM_NAME Linux)
set(CMAKE_SYSTEM_PROCESSOR aarch64)
set(CMAKE_LIBRARY_ARCHITECTURE aarch64-linux-gnu)
if(NOT CMAKE_CXX_COMPILER)
  set(CMAKE_CXX_COMPILER aarch64-linux-gnu-g++)
endif()
set(CPACK_DEBIAN_PACKAGE_ARCHITECTURE arm64)

if(CMAKE_SYSROOT)
  set(CMAKE_FIND_ROOT_PATH_MODE_PROGRAM NEVER)
  set(CMAKE_FIND_ROOT_PATH_MODE_LIBRARY ONLY)
  set(CMAKE_FIND_ROOT_PATH_MODE_INCLUDE ONLY)
  set(CMAKE_FIND_ROOT_PATH_MODE_PACKAGE ONLY)
endif()

find_package(Threads REQUIRED)
find_package(OpenCL REQUIRED)
find_package(OpenCLHeaders REQUIRED)
find_package(OpenCLHeadersCpp REQUIRED)
find_package(nlohmann_json 3.10 REQUIRED)
find_package(SQLite3 REQUIRED)
find_package(fmt 8 REQUIRED)
find_package(CLI11 REQUIRED)
find_package(ZLIB REQUIRED)
find_package(PNG REQUIRED)
find_package(JPEG REQUIRED)
find_package(pugixml REQUIRED)
find_package(Eigen3 3.4 REQUIRED NO_MODULE)
find_path(XXHASH_INCLUDE_DIR xxhash.h REQUIRED)
find_path(MUSTACHE_INCLUDE_DIR kainjow/mustache.hpp REQUIRED)

# Only ONNX's protobuf classes are used. Its package file would ask for much more.
if(CLTUNE_ONNX)
  find_package(Protobuf QUIET)
  find_path(ONNX_INCLUDE_DIR onnx/onnx_pb.h)
  find_library(ONNX_PROTO_LIBRARY onnx_proto)
endif()

if(CLTUNE_MPI AND NOT CMAKE_CROSSCOMPILING)
  set(MPI_CXX_SKIP_MPICXX ON)
  find_package(MPI 3 QUIET COMPONENTS CXX)
endif()

# Each HTML report holds a copy of both.
find_file(CLTUNE_D3 NAMES d3.min.js d3.js PATH_SUFFIXES share/javascript/d3 REQUIRED
  DOC "The script of D3 3.5")
cmake_path(GET CLTUNE_D3 PARENT_PATH d3_folder)
find_file(CLTUNE_D3_LICENCE NAMES LICENSE copyright NO_DEFAULT_PATH REQUIRED
  PATHS ${d3_folder} ${d3_folder}/../../doc/libjs-d3 DOC "The licence of D3")
file(READ ${CLTUNE_D3} d3_start LIMIT 2000)
if(NOT d3_start MATCHES "version: ?\"3\\.5\\.")
  message(FATAL_ERROR "${CLTUNE_D3} is not D3 3.5; name a copy of that with -DCLTUNE_D3=FILE")
endif()

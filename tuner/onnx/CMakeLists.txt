cltune_library(onnx PUBLIC cltune_space)

# Protobuf's headers stay out of the rest of the folder.
set_source_files_properties(reader.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
if(CLTUNE_ONNX AND ONNX_INCLUDE_DIR AND ONNX_PROTO_LIBRARY AND Protobuf_FOUND)
  set_source_files_properties(reader.cpp PROPERTIES
    COMPILE_DEFINITIONS "CLTUNE_ONNX=1;ONNX_ML=1;ONNX_NAMESPACE=onnx")
  target_include_directories(cltune_onnx SYSTEM PRIVATE ${ONNX_INCLUDE_DIR})
  target_link_libraries(cltune_onnx PRIVATE ${ONNX_PROTO_LIBRARY} protobuf::libprotobuf)
elseif(CLTUNE_ONNX)
  message(STATUS "ONNX or protobuf was not found, so this build will not read models")
endif()

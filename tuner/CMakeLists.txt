foreach(folder support expr io space draft device energy runtime estimate search fpga measure worker cluster sweep split onnx network api cli)
  add_subdirectory(${folder})
endforeach()

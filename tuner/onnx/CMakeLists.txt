cltune_library(onnx PUBLIC cltune_space)

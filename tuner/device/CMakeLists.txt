cltune_library(device PUBLIC cltune_space OpenCL::OpenCL OpenCL::HeadersCpp)

cltune_library(fpga PUBLIC cltune_estimate PRIVATE pugixml::pugixml)

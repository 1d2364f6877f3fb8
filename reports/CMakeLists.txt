cltune_library(reports PUBLIC cltune_results PRIVATE cltune_fpga)

cltune_library(sweep PUBLIC cltune_results cltune_measure cltune_estimate cltune_search cltune_fpga
  PRIVATE cltune_runtime)

cltune_library(split PUBLIC cltune_sweep cltune_runtime)

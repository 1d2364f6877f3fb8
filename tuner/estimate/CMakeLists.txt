cltune_library(estimate PUBLIC cltune_space)

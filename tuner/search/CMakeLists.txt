cltune_library(search PUBLIC cltune_space)

cltune_library(runtime PUBLIC cltune_device)

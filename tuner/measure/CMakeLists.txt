cltune_library(measure PUBLIC cltune_device)

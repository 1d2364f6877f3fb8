cltune_library(expr PUBLIC cltune_support)

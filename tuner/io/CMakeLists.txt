cltune_library(io PUBLIC cltune_support PRIVATE PNG::PNG JPEG::JPEG)

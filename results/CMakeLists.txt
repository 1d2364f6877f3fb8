cltune_library(results PUBLIC cltune_space PRIVATE SQLite::SQLite3)

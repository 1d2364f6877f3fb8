cltune_library(support PUBLIC fmt::fmt nlohmann_json::nlohmann_json Threads::Threads)
target_include_directories(cltune_support SYSTEM PRIVATE ${XXHASH_INCLUDE_DIR})

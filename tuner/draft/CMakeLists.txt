cltune_library(draft PUBLIC cltune_space)
# A draft takes milliseconds, which more optimisation would not repay.
target_compile_options(cltune_draft PRIVATE $<$<CONFIG:Release>:-O1>)

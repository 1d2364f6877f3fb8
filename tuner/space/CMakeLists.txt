cltune_embed(embedded kernels/*.cl kernels/*.h spaces/*.json)
cltune_library(space PUBLIC cltune_expr cltune_embedded)

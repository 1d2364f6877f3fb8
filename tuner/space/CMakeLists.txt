cltune_embed(embedded kernels/*.cl kernels/*.h spaces/*.json reports/templates/*.h
  reports/templates/markdown/*.mustache results/shipped/*.json)
cltune_library(space PUBLIC cltune_expr cltune_embedded PRIVATE cltune_io)
# Without this GCC does not vectorise the choices in column_program.cpp.
target_compile_options(cltune_space PRIVATE -fno-trapping-math)

cltune_embed(page reports/templates/html/*.mustache reports/templates/html/*.css
  reports/templates/html/*.js NAMES d3 d3-licence PATHS ${CLTUNE_D3} ${CLTUNE_D3_LICENCE})
cltune_library(reports PUBLIC cltune_results PRIVATE cltune_fpga cltune_page)
target_include_directories(cltune_reports SYSTEM PRIVATE ${MUSTACHE_INCLUDE_DIR})

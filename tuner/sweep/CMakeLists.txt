cltune_library(sweep PUBLIC cltune_results cltune_measure cltune_estimate cltune_search
  PRIVATE cltune_runtime)

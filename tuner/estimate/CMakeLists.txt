cltune_library(estimate PUBLIC cltune_space PRIVATE Eigen3::Eigen)

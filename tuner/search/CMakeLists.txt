cltune_library(search PUBLIC cltune_space PRIVATE Eigen3::Eigen)

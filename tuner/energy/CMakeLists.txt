find_package(Threads REQUIRED)
cltune_library(energy PUBLIC cltune_device PRIVATE Threads::Threads ${CMAKE_DL_LIBS})

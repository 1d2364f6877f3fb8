cmake_minimum_required(VERSION 3.22)
project(tune_scale LANGUAGES CXX)

find_package(cltune 0.1 REQUIRED)

add_executable(tune_scale main.cpp)
target_link_libraries(tune_scale PRIVATE cltune::cltune)
